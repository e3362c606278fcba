"""`observed`: counts by report, or a data file whose distinct rows are the reports."""

import itertools
import math
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.compile.events import label_codes
from safeprob_cli.compile.marginal import file_request
from safeprob_cli.compile.messages import MAX_CELLS, too_many_cells
from safeprob_cli.compile.report_names import find_report
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import Faults, KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.data import Bin, Cases, Ends, Reading, Request
from safeprob_cli.model.problem import Observed, Reports
from safeprob_cli.model.space import Variable, row_part
from safeprob_cli.numerics.indexing import spans
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, text

PATH = ("observed",)


def read_counts(scope: Scope, node: Node) -> Observed:
    shapes.one_key(shapes.mapping(node, PATH, "`counts` or `file`"), ("counts", "file"), PATH)
    found, path = fields(node, PATH, models.ObservedCounts), (*PATH, "counts")
    counts: dict[int, Fraction] = {}

    def entry(name: str, item: Node, where: KeyPath) -> None:
        count, report = shapes.number(item, where, least=0), find_report(scope, name, where, on_key=True)
        if report in counts:
            raise refuse(f"{cite(name)} is counted twice", where, on_key=True)
        if report is not None:
            counts[report] = count
        elif count:
            raise refuse(f"{cite(name)} was seen, but it is true of no possible outcome", where, on_key=True)

    each(entry, entries(found["counts"], path, "a mapping of reports to counts"))
    if not any(counts.values()):
        raise refuse("the counts are all 0", path)
    listed = [counts.get(report, Fraction(0)) for report in range(len(scope.need_reports().labels))]
    return _observed(found, listed, whole=all(count.denominator == 1 for count in listed))


def _observed(found: dict[str, Node], counts: list[Fraction], *, whole: bool) -> Observed:
    smoothing = shapes.number(found.get("smoothing", "0"), (*PATH, "smoothing"), least=0)
    confidence = shapes.level(found["confidence"], (*PATH, "confidence")) if "confidence" in found else None
    if confidence is not None and not whole:
        hint = "weights do not say how many cases there were; give whole counts, or drop `confidence`"
        raise refuse("`confidence` needs counts, and these are not whole", (*PATH, "confidence"), hint)
    return Observed(*common_scale([count.as_integer_ratio() for count in counts], PATH), smoothing, confidence)


def read_file(scope: Scope, node: Node) -> tuple[Reports, Observed]:
    from safeprob_cli.data.tables import read_cases

    found, faults = fields(node, PATH, models.ObservedFile), Faults()
    readings = {v.name: Reading(v.name, v.labels, v.name) for v in scope.outcomes.variables}
    where: dict[str, tuple[str, ...]] = {}
    missing: tuple[str, ...] = ()
    with faults.catch():
        columns = entries(found.get("columns", {}), (*PATH, "columns"), "a mapping of variables to columns")
        readings |= {r.variable: r for r in each(lambda *entry: _reading(scope, *entry), columns)}
    with faults.catch():
        filters = entries(found.get("where", {}), (*PATH, "where"), "a mapping of columns to values")
        where = dict(each(lambda column, values, path: (column, _cells(values, path)), filters))
    with faults.catch():
        missing = _cells(found.get("missing", []), (*PATH, "missing"))
    with faults.catch():
        _observed(found, [], whole=True)
    faults.settle()
    request = file_request(scope, found, "observed", list(readings.values()))
    cases = read_cases(request._replace(where=where, missing=missing))
    remarks = tuple(_remarks(request, missing))
    observed = _observed(found, cases.weights, whole=cases.counts)
    return _reports(scope, cases), observed._replace(accounting=cases.accounting, remarks=remarks)


def _remarks(request: Request, missing: tuple[str, ...]) -> Iterator[str]:
    if request.weight is None:
        yield "Each row is one case, as no `weight` is given."
    for reading in request.readings:
        for cell in missing:
            if not reading.bins and reading.ends is None and reading.labels.matches(cell):
                yield f"{cite(cell)} is a label of {reading.variable}, so there it is not read as missing."
            elif Labels(reading.codes).matches(cell):
                yield f"{cite(cell)} is a code of {reading.variable}, so there it is not read as missing."


def _cells(node: Node, path: KeyPath) -> tuple[str, ...]:
    """Texts that cells may hold, among which is the empty one."""
    listed = shapes.items(node, path, "values") if isinstance(node, list) else [(node, path)]
    return tuple("" if item == "" else text(item, where, "a value") for item, where in listed)


def _reading(scope: Scope, name: str, node: Node, path: KeyPath) -> Reading:
    variable = scope.variable(name, path, on_key=True)
    if variable.derived is not None:
        hint = "read a declared variable, with `codes` for cells that stand for several of its labels"
        raise refuse(f"{cite(name)} is derived, so it has no column", path, hint, on_key=True)
    found = fields(node, path, models.Column)
    column = text(found.get("name", variable.name), (*path, "name"))
    reading = Reading(variable.name, variable.labels, column)
    if found.keys() & {"from", "to", "closed"}:
        return reading._replace(ends=_ends(found, path))

    def code(cell: str, labels: Node, where: KeyPath) -> tuple[str, frozenset[int]]:
        if not (codes := frozenset(label_codes(variable.labels, labels, where, variable.name))):
            raise refuse("a code must stand for at least one label", where)
        if cell in variable.labels.exact and codes != {variable.labels.exact[cell]}:
            hint = "a label wins over a code, so rename the label"
            raise refuse(f"{cite(cell)} is a label of {variable.name}", where, hint, on_key=True)
        return cell, codes

    codes = dict(each(code, entries(found.get("codes", {}), (*path, "codes"), "a mapping of cells to labels")))
    return reading._replace(codes=codes, bins=_bins(variable, found.get("bins", {}), (*path, "bins")))


def _ends(found: dict[str, Node], path: KeyPath) -> Ends:
    for key in ("name", "codes", "bins"):
        if key in found:
            raise refuse(f"'{key}' cannot stand beside `from` and `to`", (*path, key), on_key=True)
    for key in ("from", "to", "closed"):
        if key not in found:
            hint = "`closed` says which ends belong to the interval: left, right or both"
            raise refuse(f"the key '{key}' is missing", path, hint if key == "closed" else None, on_key=True)
    closed = shapes.word(found["closed"], (*path, "closed"), "kind of interval", ("left", "right", "both"))
    left, right = (text(found[key], (*path, key), "a column") for key in ("from", "to"))
    return Ends(left, right, closed)  # type: ignore[arg-type]


def _bins(variable: Variable, node: Node, path: KeyPath) -> tuple[Bin, ...]:
    def read(label: str, limits: Node, where: KeyPath) -> tuple[Fraction | float, Fraction | float, int, KeyPath]:
        low, high = shapes.ends(limits, where, shapes.number_or_infinity)
        if low == math.inf or high == -math.inf:
            raise refuse("this bin holds no number", where)
        return low, high, variable.labels.index(label, variable.name, where, on_key=True), where

    bins = sorted(each(read, entries(node, path, "a mapping of labels to ranges")))
    for (low, high, label, where), (next_low, _, _, next_where) in itertools.pairwise(bins):
        if next_low < high:
            raise refuse(f"this bin overlaps {cite(variable.labels[label])}", next_where)
        if low == high:
            raise refuse("this bin holds no number", where, "a bin holds low <= value < high")
    return tuple(
        Bin(label, low if isinstance(low, Fraction) else None, high if isinstance(high, Fraction) else None)
        for low, high, label, _ in bins
    )


def _reports(scope: Scope, cases: Cases) -> Reports:
    if sum(math.prod(map(int.bit_count, row)) for row in cases.masks) > MAX_CELLS:
        raise too_many_cells((*PATH, "file"))
    count = len(cases.masks)
    report, outcome, name_parts = np.arange(count), np.zeros(count, dtype=np.int64), []
    for variable, masks in zip(scope.outcomes.variables, zip(*cases.masks, strict=True), strict=True):
        kinds = {mask: kind for kind, mask in enumerate(dict.fromkeys(masks))}
        codes = [_set_bits(mask) for mask in kinds]
        parts = [row_part(variable, choice) for choice in codes]
        name_parts.append([parts[kinds[mask]] for mask in masks])
        kind, sizes = np.array([kinds[mask] for mask in masks])[report], np.array(list(map(len, codes)))
        chosen = np.concatenate(codes)[spans((np.cumsum(sizes) - sizes)[kind], sizes[kind])]
        report, outcome = (
            np.repeat(report, sizes[kind]),
            np.repeat(outcome, sizes[kind]) + chosen * variable.stride,
        )
    labels = Labels(map(", ".join, zip(*name_parts, strict=True)))
    if scope.live is not None:
        report, outcome = report[scope.live[outcome]], outcome[scope.live[outcome]]
    reports = Reports(labels, labels, np.arange(count), report, outcome)
    if not reports.sizes.all():
        row = labels[int(reports.sizes.argmin())]
        raise refuse(f"the file has the row {cite(row)}, which the marginal rules out", (*PATH, "file"))
    return reports


def _set_bits(mask: int) -> list[int]:
    low = (mask & -mask).bit_length() - 1
    return [low + place for place, bit in enumerate(reversed(f"{mask >> low:b}")) if bit == "1"]
