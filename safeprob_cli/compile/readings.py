"""The keys about a data file, as a request to its reader. Import this lazily, as it loads DuckDB."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from safeprob_cli.compile.gathering import read_entries, read_keyed
from safeprob_cli.compile.label_sets import label_codes
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.data.cells import Cell, GapMarks, Words
from safeprob_cli.data.reader import read_cases
from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import cite, fold
from safeprob_cli.model.cases import Cases, column_of_gaps
from safeprob_cli.model.data import (
    Bin,
    EndColumns,
    FileForm,
    FileSource,
    Reading,
    ReplicateColumns,
    Request,
    TableSource,
    TickBox,
)
from safeprob_cli.model.events import AnyVariable, Declared, Derived, Labelled, Numeric
from safeprob_cli.numerals import Number, short
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.data_file import Column, DataFile, NoColumn
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.validation import Section

_DECLARING = ("name", "outcomes", "marginal", "file", "columns", "missing", "unordered")
_OF_NAMED_ENTRIES = ("claims", "tasks", "updates", "decisions")
_TICKED_AND_UNTICKED = (("yes", "no"), ("true", "false"), ("1", "0"))


def read_observed_cases(spec: Spec, variables: VariableTable, folder: Path, replacement: TableSource | None) -> Cases:
    """The rows of `observed.file`, which is relative to `folder`, or else those of its `replacement`."""
    section = spec.observed
    assert isinstance(section, ObservedFile)
    _check_order(spec, section.unordered)
    listed = read_keyed(section.columns, ("observed", "columns"), variables.find, _reading)
    every = {variable: Reading(variable, variable.name) for variable in variables.declared} | listed
    readings = [reading for reading in every.values() if reading is not None]
    unobserved = [variable for variable in variables.declared if every[variable] is None]
    if not readings:
        raise refuse("every variable is unobserved, so there is nothing to read", ("observed", "columns"), on_key=True)
    _check_ranges(section.missing, ("observed", "missing"))
    for reading in readings:
        if section.missing and reading.missing is None:
            _check_no_clash(GapMarks(section.missing), reading)
    source = FileSource(folder, section.file) if replacement is None else replacement
    stated = section.replicates
    request = replace(
        _request(section, source, readings, "observed"),
        cluster=section.cluster,
        strata=section.strata,
        case=section.case,
        roster=FileSource(folder, section.roster) if section.roster else None,
        replicates=ReplicateColumns(stated.columns, stated.method, stated.scale) if stated else None,
        where=section.where,
        unsure=section.unsure,
        missing=section.missing,
        only_declared=_only_declared(spec, variables.declared),
        sampled=spec.confidence is not None,
    )
    cases = read_cases(request)
    gaps_only = {variable.name: column_of_gaps(variable, len(cases.size)) for variable in unobserved}
    return cases._replace(columns={**cases.columns, **gaps_only})


def read_marginal_cases(section: DataFile, variables: VariableTable, folder: Path) -> Cases:
    """The rows of `marginal.file`, each of which has one label for every variable.

    A marginal counts as known, so a question about its rows is an error.
    """
    readings = [Reading(variable, variable.name) for variable in variables.declared]
    request = _request(section, FileSource(folder, section.file), readings, "marginal")
    cases = read_cases(replace(request, complete=True))
    if cases.questions:
        raise InputError(Fault(question, ("marginal", "file")) for question in cases.questions)
    return cases


def _request(section: DataFile, source: TableSource, readings: Sequence[Reading], key: str) -> Request:
    skip = None if section.skip is None else int(section.skip)
    form = FileForm(section.encoding, section.decimal, section.sheet, skip)
    return Request(source, readings, (key,), form, section.count, section.weight, section.empty_rows, section.ignore)


def _check_ranges(missing: Sequence[str], path: KeyPath) -> None:
    for entry in missing:
        ends = Cell(entry).interval()
        if ends is not None and ends[0] > ends[1]:
            raise refuse(f"{cite(entry)} runs backwards", path, "write the lower number first")


def _check_no_clash(gaps: GapMarks, reading: Reading) -> None:
    """A cell that is both an answer and a gap could be meant either way, so the column must say which."""
    variable = reading.variable
    kinds: dict[str, Iterable[str]] = {"code": [*reading.codes, *reading.number_codes]}
    if isinstance(variable, Labelled) and reading.bins:  # A number in a cell is then a measurement, and no label.
        kinds["label"] = [label for label in variable.labels.names if Cell(label).number is None]
    elif isinstance(variable, Labelled) and reading.tick_box is None:
        kinds["label"] = variable.labels.names
    for kind, names in kinds.items():
        for word in (name for name in names if gaps.listed(Cell(name))):
            message = f"{cite(word)} is listed as missing, but is a {kind} of {variable.name}"
            hint = (
                f"give {variable.name} a `missing` of its own under `columns`: with {cite(word)} if it is a gap "
                "there, and without if it is an answer"
            )
            raise refuse(message, ("observed", "missing"), hint)


def _reading(variable: AnyVariable, column: Column, path: KeyPath) -> Reading | None:
    """None for a variable that is unobserved."""
    if isinstance(column, NoColumn):
        if isinstance(variable, Derived):
            message = f"{cite(variable.name)} is derived, so it has no column anyway"
            raise refuse(message, path, "delete this", on_key=True)
        return None
    if isinstance(variable, Derived):
        variable = Labelled(variable.name, variable.labels)
    name = column.name or variable.name
    reading = Reading(variable, name, missing=column.missing, at=column.at, censored=column.censored)
    if column.missing is not None:
        _check_ranges(column.missing, (*path, "missing"))
        for code in column.codes:
            if GapMarks(column.missing).listed(Cell(code)):
                raise refuse(f"{cite(code)} is also listed as missing", (*path, "codes", code), on_key=True)
    if column.from_ and column.to and column.closed:
        return reading._replace(ends=EndColumns(column.from_, column.to, column.closed))
    if isinstance(variable, Numeric):
        return reading._replace(number_codes=_number_codes(variable, column, path))
    if column.censored and not column.bins and not Words(variable.labels).by_value:
        message = f"`censored` needs numbers, and no label of {cite(variable.name)} is one"
        raise refuse(message, (*path, "censored"), "give it to the variable that holds the time", on_key=True)
    if column.contains is not None:
        return reading._replace(tick_box=_tick_box(variable, column.contains, column.separator, (*path, "contains")))
    if column.otherwise is not None:
        reading = reading._replace(otherwise=_some_labels(variable, column.otherwise, (*path, "otherwise")))
    return reading._replace(codes=_codes(variable, column, path), bins=_bins(variable, column, path))


def _number_codes(variable: Numeric, column: Column, path: KeyPath) -> dict[str, str]:
    for key in ("bins", "otherwise", "contains"):
        if column.has(key):
            raise refuse(f"`{key}` gives labels, but {cite(variable.name)} is a number", (*path, key), on_key=True)

    def read(cell: str, meaning: Node, where: KeyPath) -> tuple[str, str]:
        if not isinstance(meaning, str) or (Cell(meaning).number is None and Cell(meaning).interval() is None):
            message = 'a code of a numeric variable stands for a number, or an interval such as 0..5 or "[0, 5)"'
            raise refuse(message, where)
        return cell, meaning

    codes = dict(read_entries(column.codes, (*path, "codes"), read))
    _check_no_shared_end(codes, (*path, "codes"))
    return codes


def _check_no_shared_end(codes: dict[str, str], path: KeyPath) -> None:
    """Brackets such as 0..5 and 5..10 nearly always mean that 5 belongs to one of them alone."""
    intervals = {
        cell: own for cell, meaning in codes.items() if (own := Cell(meaning).interval()) and own.low < own.high
    }
    starts = {interval.low: cell for cell, interval in intervals.items() if not interval.low_excluded}
    for cell, interval in intervals.items():
        if interval.high in starts and not interval.high_excluded:
            low, high = short(interval.low, 17), short(interval.high, 17)
            message = f"{cite(cell)} and {cite(starts[interval.high])} both hold {high}"
            hint = f'exclude it from one of them with a round bracket, in quotes: "[{low}, {high})"'
            raise refuse(message, (*path, cell), hint)


def _tick_box(variable: Labelled, item: str, separator: str | None, path: KeyPath) -> TickBox:
    for yes, no in _TICKED_AND_UNTICKED:
        ticked, unticked = variable.labels.find(yes), variable.labels.find(no)
        if ticked is not None and unticked is not None:
            return TickBox(item, ticked, unticked, separator)
    raise refuse(f"`contains` needs {cite(variable.name)} to have the labels yes and no", path, on_key=True)


def _some_labels(variable: Labelled, labels: Node, path: KeyPath) -> frozenset[int]:
    codes = frozenset(label_codes(variable.labels, labels, path, variable.name))
    if not codes:
        raise refuse("a code must stand for at least one label", path)
    return codes


def _codes(variable: Labelled, column: Column, path: KeyPath) -> dict[str, frozenset[int]]:
    def read(cell: str, labels: Node, where: KeyPath) -> tuple[str, frozenset[int]]:
        codes = _some_labels(variable, labels, where)
        if cell in variable.labels.exact and codes != {variable.labels.exact[cell]}:
            hint = "a label wins over a code, so rename the label"
            raise refuse(f"{cite(cell)} is a label of {variable.name}", where, hint, on_key=True)
        return cell, codes

    return dict(read_entries(column.codes, (*path, "codes"), read))


def _bins(variable: Labelled, column: Column, path: KeyPath) -> tuple[Bin, ...]:
    def read(label: str, ends: tuple[Number, Number], where: KeyPath) -> tuple[Number, Number, int, KeyPath]:
        return *ends, variable.labels.index(label, variable.name, where, on_key=True), where

    bins = sorted(read_entries(column.bins, (*path, "bins"), read))
    for (low, high, label, where), (next_low, _, _, next_where) in itertools.pairwise(bins):
        if next_low < high:
            raise refuse(f"this bin overlaps {cite(variable.labels[label])}", next_where)
        if low == high:
            raise refuse("this bin holds no number", where, "a bin holds low <= value < high")
    return tuple(Bin(label, low, high) for low, high, label, _ in bins)


def _only_declared(spec: Spec, variables: Sequence[Declared]) -> frozenset[str]:
    """The variables that no claim or key names. A name that is also a label does not count, as it may be the label.

    The columns of these may still raise a question about the rows.
    """
    if len(variables) == 1:
        return frozenset()
    labels = {fold(label) for own in variables if isinstance(own, Labelled) for label in own.labels.names}
    named = set(map(fold, _texts(spec))) - labels
    return frozenset(variable.name for variable in variables if fold(variable.name) not in named)


def _check_order(spec: Spec, unordered: Sequence[str]) -> None:
    """Raises InputError for a quantile of a variable whose labels are in an order that means nothing."""
    names = set(map(fold, unordered))
    for title, claim in spec.claims.items():
        ranked = claim.quantile.of if claim.quantile else claim.median
        if ranked is not None and fold(ranked) in names:
            hint = "list its labels from the lowest to the highest, then delete it from `observed.unordered`"
            message = f"the labels of {cite(ranked)} are in no order, so it has no quantiles"
            raise refuse(message, ("claims", title), hint)


def _texts(node: object) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Section):
        for key in node.model_fields_set.difference(_DECLARING):
            value = getattr(node, key)
            yield from _texts(list(value.values()) if key in _OF_NAMED_ENTRIES and isinstance(value, dict) else value)
    elif isinstance(node, dict | list | tuple):
        for item in node.items() if isinstance(node, dict) else node:
            yield from _texts(item)
