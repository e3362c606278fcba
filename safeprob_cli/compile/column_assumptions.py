"""What `observed.columns` assumes: rates of recording errors, and which variables have a column."""

from collections.abc import Mapping
from fractions import Fraction

from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.events import AnyVariable, Derived, Numeric
from safeprob_cli.model.missingness import ErrorRates
from safeprob_cli.numerals import short
from safeprob_cli.spec.sections.data_file import Column, NoColumn, ObservedRows

ChanceRange = tuple[Fraction, Fraction]


def column_assumptions(
    section: ObservedRows, variables: VariableTable
) -> tuple[tuple[ErrorRates, ...], tuple[Derived, ...], tuple[AnyVariable, ...]]:
    """The error rates, the derived variables that have a column, and the declared ones that have none."""
    errors: list[ErrorRates] = []
    derived: list[Derived] = []
    unobserved: list[AnyVariable] = []

    def read(name: str, column: Column, path: KeyPath) -> None:
        variable = variables.find(name, path, on_key=True)
        if isinstance(column, NoColumn):
            unobserved.append(variable)
        elif isinstance(variable, Derived):
            derived.append(variable)
        if column.errors:
            errors.append(_error_rates(variable, column, (*path, "errors")))

    read_entries(section.columns, ("observed", "columns"), read)
    return tuple(errors), tuple(derived), tuple(unobserved)


def _error_rates(variable: AnyVariable, column: Column, path: KeyPath) -> ErrorRates:
    if isinstance(variable, Numeric):
        raise refuse(f"`errors` needs labels, but {cite(variable.name)} is a number", path, on_key=True)
    labels = variable.labels
    chances: dict[tuple[int, int], ChanceRange] = {}

    def read_row(true_label: str, row: Mapping[str, ChanceRange], row_path: KeyPath) -> None:
        true = labels.index(true_label, variable.name, row_path, on_key=True)

        def read_chance(recorded_label: str, chance: ChanceRange, where: KeyPath) -> None:
            pair = true, labels.index(recorded_label, variable.name, where, on_key=True)
            if pair in chances:
                raise refuse(f"{cite(recorded_label)} is listed twice", where, on_key=True)
            chances[pair] = chance

        read_entries(row, row_path, read_chance)
        ranges = [chances.get((true, recorded), (Fraction(0), Fraction(1))) for recorded in range(len(labels))]
        least, most = (sum(ends, Fraction(0)) for ends in zip(*ranges, strict=True))
        if not least <= 1 <= most:
            reach = f"at least {short(least)}" if least > 1 else f"at most {short(most)}"
            message = f"the chances for a true {cite(true_label)} cannot sum to 1: they sum to {reach}"
            raise refuse(message, row_path, on_key=True)

    read_entries(column.errors, path, read_row)
    return ErrorRates(variable, chances, path)
