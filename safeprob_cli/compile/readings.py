"""The keys about a data file, as a request to its reader; and the cases that come back."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path

import numpy as np

from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.compile.label_sets import label_codes
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import KeyPath, UndecidedError, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.cases import Cases, Design, LabelColumn
from safeprob_cli.model.data import Bin, Ends, FileSource, Reading, Request, TableSource
from safeprob_cli.model.events import Declared, Derived, Labelled, Numeric
from safeprob_cli.numerals import Number
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.data_file import Column, DataFile, MarginalFile, ObservedRows


def read_observed_cases(
    section: ObservedRows, variables: VariableTable, folder: Path, replacement: TableSource | None
) -> Cases:
    """The rows of `observed.file`, which is relative to `folder`, or else those of its `replacement`."""
    readings = {variable.name: _reading(variable, Column.model_validate({}), ()) for variable in variables.declared}

    def read_column(name: str, column: Column, path: KeyPath) -> None:
        variable = variables.find(name, path, on_key=True)
        if isinstance(variable, Derived):
            hint = "read a declared variable, with `codes` for cells that stand for several of its labels"
            raise refuse(f"{cite(name)} is derived, so it has no column", path, hint, on_key=True)
        readings[variable.name] = _reading(variable, column, path)

    read_entries(section.columns, ("observed", "columns"), read_column)
    source = FileSource(folder, section.file) if replacement is None else replacement
    where = {column: tuple(values) for column, values in section.where.items()}
    request = _request(section, source, list(readings.values()), "observed")
    request = request._replace(where=where, missing=tuple(section.missing))
    return _cases(request)._replace(remarks=tuple(_remarks(request)))


def read_marginal_cases(section: MarginalFile, variables: VariableTable, folder: Path) -> Cases:
    """The rows of `marginal.file`, each of which has one label for every variable."""
    readings = [_reading(variable, Column.model_validate({}), ()) for variable in variables.declared]
    request = _request(section, FileSource(folder, section.file), readings, "marginal")
    return _cases(request._replace(complete=True))


def _request(section: DataFile, source: TableSource, readings: list[Reading], key: str) -> Request:
    if not isinstance(source, FileSource):
        raise UndecidedError("only files can be read")
    return Request(source.folder, source.pattern, tuple(readings), (key,), section.weight, encoding=section.encoding)


def _cases(request: Request) -> Cases:
    from safeprob_cli.data.tables import read_cases

    rows = read_cases(request)
    columns = {}
    for reading, masks in zip(request.readings, zip(*rows.masks, strict=True), strict=True):
        places = {mask: place for place, mask in enumerate(sorted(set(masks)))}
        columns[reading.variable] = LabelColumn(tuple(places), np.array([places[mask] for mask in masks]))
    weight, scale = common_scale([weight.as_integer_ratio() for weight in rows.weights], request.path)
    if rows.counts:
        return Cases(columns, weight, scale, weight, None, {}, rows.accounting)
    ones = np.ones(len(weight), dtype=np.int64)
    squares = np.array([float(own) ** 2 for own in rows.weights])
    design = Design(squares, 0 * ones, None, np.array([len(ones)]), weighted=True, whole_weights=False)
    return Cases(columns, weight, scale, ones, design, {}, rows.accounting)


def _remarks(request: Request) -> Iterator[str]:
    if request.weight is None:
        yield "Each row is one case, as no `weight` is given."
    for reading in request.readings:
        for cell in request.missing:
            if not reading.bins and reading.ends is None and reading.labels.matches(cell):
                yield f"{cite(cell)} is a label of {reading.variable}, so there it is not read as missing."
            elif Labels(reading.codes).matches(cell):
                yield f"{cite(cell)} is a code of {reading.variable}, so there it is not read as missing."


def _reading(variable: Declared, column: Column, path: KeyPath) -> Reading:
    if isinstance(variable, Numeric):
        raise UndecidedError("only variables with labels can be read")
    reading = Reading(variable.name, variable.labels, column.name or variable.name)
    if column.from_ and column.to and column.closed:
        return reading._replace(ends=Ends(column.from_, column.to, column.closed))
    return reading._replace(codes=_codes(variable, column, path), bins=_bins(variable, column, path))


def _codes(variable: Labelled, column: Column, path: KeyPath) -> dict[str, frozenset[int]]:
    def read(cell: str, labels: Node, where: KeyPath) -> tuple[str, frozenset[int]]:
        codes = frozenset(label_codes(variable.labels, labels, where, variable.name))
        if not codes:
            raise refuse("a code must stand for at least one label", where)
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
    return tuple(Bin(label, _finite(low), _finite(high)) for low, high, label, _ in bins)


def _finite(end: Number) -> Fraction | None:
    return end if isinstance(end, Fraction) else None
