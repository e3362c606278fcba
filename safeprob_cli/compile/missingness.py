"""Assumptions by name: `missingness`, `depends_on` beside a data file, `independent`, and what columns add to them."""

import graphlib
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import partial

from safeprob_cli.compile.gathering import read_entries, read_items, read_keyed
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.events import AnyVariable, Derived, Numeric
from safeprob_cli.model.missingness import ErrorRates, GapCauses, Independence, NamedAssumptions, PatternCauses
from safeprob_cli.model.space import Interval
from safeprob_cli.numerals import short
from safeprob_cli.spec.sections.data_file import Column, NoColumn
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.statements import IndependenceEntry
from safeprob_cli.spec.sections.top import Spec

_DEPENDS_ON = ("message_selector", "depends_on")


def read_named_assumptions(spec: Spec, variables: VariableTable) -> NamedAssumptions | None:
    """None if the spec has none. A variable that is merely unobserved is a column of gaps, and assumes nothing."""
    section = spec.observed.columns if isinstance(spec.observed, ObservedFile) else {}
    rates = read_keyed(section, ("observed", "columns"), variables.find, _error_rates)
    columns = dict(zip(rates, section.values(), strict=True))
    errors = tuple(filter(None, rates.values()))
    unobserved = tuple(variable for variable, column in columns.items() if isinstance(column, NoColumn))
    derived_columns = tuple(own for own in columns if isinstance(own, Derived) and own not in unobserved)
    stated = {index: entry for index, entry in enumerate(spec.assume) if isinstance(entry, IndependenceEntry)}
    with_column = {*variables.declared, *derived_columns} - set(unobserved)
    with Faults() as faults:
        with faults.catch():
            graph = _graph(spec.missingness, variables, with_column)
        with faults.catch():
            pattern = _pattern(spec, variables)
        independences = tuple(read_entries(stated, ("assume",), lambda _, own, at: _independence(own, at, variables)))
    places: list[KeyPath] = [("missingness",)] if graph else []
    places += [part.path for part in (pattern, *independences, *errors) if part is not None]
    places += [("observed", "columns", variable.name) for variable in derived_columns]
    if not places:
        return None
    return NamedAssumptions(places[0], graph, pattern, independences, errors, derived_columns, unobserved)


def _error_rates(variable: AnyVariable, column: Column, column_path: KeyPath) -> ErrorRates | None:
    path = (*column_path, "errors")
    if not column.errors:
        return None
    if isinstance(variable, Numeric):
        raise refuse(f"`errors` needs labels, but {cite(variable.name)} is a number", path, on_key=True)
    labels, find_label = variable.labels, partial(variable.labels.index, kind=variable.name)

    def read_row(true: int, row: Mapping[str, Interval], where: KeyPath) -> dict[int, Interval]:
        chances = read_keyed(row, where, find_label, lambda _, chance, where: chance)
        ranges = [chances.get(recorded, (Fraction(0), Fraction(1))) for recorded in range(len(labels))]
        least, most = (sum(ends, Fraction(0)) for ends in zip(*ranges, strict=True))
        if not least <= 1 <= most:
            reach = f"at least {short(least)}" if least > 1 else f"at most {short(most)}"
            message = f"the chances for a true {cite(labels[true])} cannot sum to 1: they sum to {reach}"
            raise refuse(message, where, on_key=True)
        return chances

    rows = read_keyed(column.errors, path, find_label, read_row)
    return ErrorRates(variable, {(true, seen): row[seen] for true, row in rows.items() for seen in row}, path)


def _graph(
    section: Mapping[str, list[str]], variables: VariableTable, with_column: Collection[AnyVariable]
) -> tuple[GapCauses, ...]:
    def gap_of(name: str, path: KeyPath, *, on_key: bool = False) -> AnyVariable:
        variable = variables.find(name, path, on_key=on_key)
        if variable not in with_column:
            hint = "name a variable that is read from the data"
            raise refuse(f"{cite(variable.name)} has no column, so it has no gaps", path, hint, on_key=on_key)
        return variable

    def read(variable: AnyVariable, causes: list[str], path: KeyPath) -> GapCauses:
        values: list[AnyVariable] = []
        gaps: list[AnyVariable] = []

        def add(cause: str, where: KeyPath) -> None:
            gap_name = _name_after_missing(cause, variables)
            found, same_kind = (gap_of(gap_name, where), gaps) if gap_name else (variables.find(cause, where), values)
            if found in same_kind:
                raise refuse(f"{cite(cause)} is listed twice", where)
            same_kind.append(found)

        read_items(causes, path, add)
        return GapCauses(variable, tuple(values), tuple(gaps), path)

    entries = read_keyed(section, ("missingness",), gap_of, read)
    _check_no_cycle(entries)
    return tuple(entries.values())


def _name_after_missing(cause: str, variables: VariableTable) -> str | None:
    """The `b` of `missing b`. A variable whose own name starts with that word wins."""
    first_word, _, rest = cause.strip().partition(" ")
    if fold(first_word) != "missing" or Labels(variables.by_name).matches(cause):
        return None
    return rest.strip() or None


def _check_no_cycle(entries: Mapping[AnyVariable, GapCauses]) -> None:
    try:
        graphlib.TopologicalSorter({variable: entry.gaps for variable, entry in entries.items()}).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]  # Each gap now depends on the next, and the last is the first.
        chain = ", which depends on ".join(f"missing {variable.name}" for variable in cycle[1:])
        message = f"these lists have a cycle: missing {cycle[0].name} depends on {chain}"
        hint = "remove one of these; a gap that depends on its own value lists the variable without `missing`"
        raise refuse(message, entries[cycle[0]].path, hint) from None


def _pattern(spec: Spec, variables: VariableTable) -> PatternCauses | None:
    selector = spec.message_selector
    if isinstance(selector, str) or not isinstance(selector.depends_on, list):
        return None
    if spec.missingness:
        hint = "both say why values are missing, so keep one"
        raise refuse("`depends_on` cannot stand beside `missingness`", _DEPENDS_ON, hint, on_key=True)
    if not isinstance(spec.observed, ObservedFile):
        return None
    return PatternCauses(tuple(variables.find_all(selector.depends_on, _DEPENDS_ON)), _DEPENDS_ON)


def _independence(entry: IndependenceEntry, path: KeyPath, variables: VariableTable) -> Independence:
    first_names, second_names = entry.independent
    lists = {
        (*path, "independent", 0): first_names,
        (*path, "independent", 1): second_names,
        (*path, "given"): entry.given,
    }
    parts: list[tuple[AnyVariable, ...]] = []
    for where, names in lists.items():
        part = tuple(variables.find_all(names, where))
        for index, variable in enumerate(part):
            if any(variable in earlier for earlier in parts):
                hint = "a variable is on one side, or else given"
                raise refuse(f"{cite(variable.name)} stands in two places", (*where, index), hint)
        parts.append(part)
    first, second, given = parts
    return Independence(first, second, given, path)
