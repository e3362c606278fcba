"""Assumptions by name: `missingness`, `depends_on` beside a data file, `independent`, and what columns add to them."""

import graphlib
from collections.abc import Collection, Mapping, Sequence

from safeprob_cli.compile.column_assumptions import column_assumptions
from safeprob_cli.compile.gathering import read_entries, read_items
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.events import AnyVariable, Derived
from safeprob_cli.model.missingness import ErrorRates, GapCauses, Independence, NamedAssumptions, PatternCauses
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.statements import IndependenceEntry
from safeprob_cli.spec.sections.top import Spec

_DEPENDS_ON = ("message_selector", "depends_on")


def read_named_assumptions(spec: Spec, variables: VariableTable) -> NamedAssumptions | None:
    """None if the spec has none. A variable that is merely unobserved is a column of gaps, and assumes nothing."""
    errors, derived_columns, unobserved = _of_columns(spec, variables)
    with_column = {*variables.declared, *derived_columns} - set(unobserved)
    with Faults() as faults:
        with faults.catch():
            graph = _graph(spec.missingness, variables, with_column)
        with faults.catch():
            pattern = _pattern(spec, variables)
        independences = _independences(spec, variables)
    places: list[KeyPath] = [("missingness",)] if graph else []
    places += [part.path for part in (pattern, *independences, *errors) if part is not None]
    places += [("observed", "columns", variable.name) for variable in derived_columns]
    if not places:
        return None
    return NamedAssumptions(places[0], graph, pattern, independences, errors, derived_columns, unobserved)


def _of_columns(
    spec: Spec, variables: VariableTable
) -> tuple[tuple[ErrorRates, ...], tuple[Derived, ...], tuple[AnyVariable, ...]]:
    """The error rates, the derived variables that have a column, and the declared ones that have none."""
    if not isinstance(spec.observed, ObservedFile):
        return (), (), ()
    return column_assumptions(spec.observed, variables)


def _graph(
    section: Mapping[str, list[str]], variables: VariableTable, with_column: Collection[AnyVariable]
) -> tuple[GapCauses, ...]:
    listed: set[AnyVariable] = set()

    def gap_of(name: str, path: KeyPath, *, on_key: bool = False) -> AnyVariable:
        variable = variables.find(name, path, on_key=on_key)
        if variable not in with_column:
            hint = "name a variable that is read from the data"
            raise refuse(f"{cite(variable.name)} has no column, so it has no gaps", path, hint, on_key=on_key)
        return variable

    def read(name: str, causes: list[str], path: KeyPath) -> GapCauses:
        values: list[AnyVariable] = []
        gaps: list[AnyVariable] = []

        def add(cause: str, where: KeyPath) -> None:
            gap_name = _name_after_missing(cause, variables)
            found, same_kind = (gap_of(gap_name, where), gaps) if gap_name else (variables.find(cause, where), values)
            if found in same_kind:
                raise refuse(f"{cite(cause)} is listed twice", where)
            same_kind.append(found)

        variable = gap_of(name, path, on_key=True)
        if variable in listed:
            raise refuse(f"{cite(variable.name)} is listed twice", path, on_key=True)
        listed.add(variable)
        read_items(causes, path, add)
        return GapCauses(variable, tuple(values), tuple(gaps), path)

    graph = tuple(read_entries(section, ("missingness",), read))
    _check_no_cycle(graph)
    return graph


def _name_after_missing(cause: str, variables: VariableTable) -> str | None:
    """The `b` of `missing b`. A variable whose own name starts with that word wins."""
    first_word, _, rest = cause.strip().partition(" ")
    if fold(first_word) != "missing" or Labels(variables.by_name).matches(cause):
        return None
    return rest.strip() or None


def _check_no_cycle(graph: Sequence[GapCauses]) -> None:
    entries = {entry.variable: entry for entry in graph}
    try:
        graphlib.TopologicalSorter({entry.variable: entry.gaps for entry in graph}).prepare()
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


def _independences(spec: Spec, variables: VariableTable) -> tuple[Independence, ...]:
    found = []
    with Faults() as faults:
        for index, entry in enumerate(spec.assume):
            if isinstance(entry, IndependenceEntry):
                with faults.catch():
                    found.append(_independence(entry, ("assume", index), variables))
    return tuple(found)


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
