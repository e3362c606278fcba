"""What a spec assumes of its gaps: `missingness`, `depends_on` beside a data file, `independent`, the `errors` of
columns, and `observed.dropouts`. Like `standardise`, that last needs some variables to be seen in every case.
"""

import graphlib
from collections.abc import Collection, Mapping
from fractions import Fraction
from functools import partial

from safeprob_cli.compile.gathering import read_entries, read_items, read_keyed
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import AnyVariable, Derived, Labelled, Numeric, declared_behind, variables_of
from safeprob_cli.model.missingness import (
    Dropouts,
    ErrorRates,
    GapCauses,
    Independence,
    NamedAssumptions,
    PatternCauses,
)
from safeprob_cli.model.projection import has_gaps, has_intervals, open_rows
from safeprob_cli.model.space import Interval
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerals import short
from safeprob_cli.numerics.ratios import total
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


def read_dropouts(spec: Spec, variables: VariableTable, cases: Cases | None) -> Dropouts | None:
    if not isinstance(spec.observed, ObservedFile) or spec.observed.dropouts is None or cases is None:
        return None
    entry, path = spec.observed.dropouts, ("observed", "dropouts")
    if not entry.visits:
        raise refuse("`visits` must name at least one number", (*path, "visits"))
    visits = []
    for index, visit in enumerate(variables.find_all(entry.visits, (*path, "visits"))):
        if not isinstance(visit, Numeric):
            hint = "declare it as {range: [low, high]}"
            raise refuse(f"a visit must be a number, and {cite(visit.name)} has labels", (*path, "visits", index), hint)
        visits.append(visit)
    first, last = (total(cases.size[open_rows(visit, cases.columns)]) for visit in (visits[0], visits[-1]))
    if first > 2 * last:
        message = f"the first visit, {cite(visits[0].name)}, is missed far more often than the last"
        raise refuse(message, (*path, "visits"), "list the visits in order of time")
    for number in variables.declared:
        if isinstance(number, Numeric) and has_intervals(number, cases.columns):
            raise refuse(f"`dropouts` needs exact numbers, and {cite(number.name)} has intervals", path, on_key=True)
    reference = []
    for name, label in entry.reference.items():
        where = (*path, "reference", name)
        arm = variables.find(name, where, on_key=True)
        if not isinstance(arm, Labelled):
            raise refuse("the reference arm needs a variable of `outcomes` that has labels", where, on_key=True)
        reference.append((arm, arm.labels.index(label, arm.name, where)))
    return Dropouts(entry.method, tuple(reference), tuple(visits))


def check_follows_dropouts(claim: Statement, dropouts: Dropouts, cases: Cases) -> None:
    """A gap that is no visit would be filled at random, in a report that names the reference-based method."""
    behind = dict.fromkeys(own for variable in claim.variables for own in declared_behind(variable))
    with_gaps = [variable for variable in behind if has_gaps(variable, cases.columns)]
    wanted = [variable for variable in with_gaps if isinstance(variable, Numeric)] or with_gaps
    for variable in (own for own in wanted if own not in dropouts.visits):
        message = f"`dropouts` would not fill the gaps in {cite(variable.name)}, which is not among its `visits`"
        raise refuse(message, claim.path, "list it there, or move this claim to a spec of its own", on_key=True)


def check_standardised(claim: Statement, cases: Cases | None) -> None:
    """`cases` is None unless the claim is answered from a data file alone."""
    path = (*claim.path, "standardise")
    if claim.versus is None or claim.quantity.kind not in ("probability", "mean", "paired", "brier", "log_loss"):
        raise refuse("`standardise` needs `versus`, and a `mean` or an `event`", path, on_key=True)
    if cases is None:
        raise refuse("`standardise` needs a data file and an unknown marginal", path, on_key=True)
    for variable in (*claim.standardise, *claim.by, *(own for side in claim.sides for own in variables_of(side))):
        if has_gaps(variable, cases.columns):
            hint = "give its gaps a label of their own under `codes`, or leave those cases out with `where`"
            raise refuse(f"`standardise` needs {cite(variable.name)} to be seen in every case", path, hint, on_key=True)
