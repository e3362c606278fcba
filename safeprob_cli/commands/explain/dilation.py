"""Precise probabilities that every report makes imprecise (Seidenfeld and Wasserman, 1993)."""

from fractions import Fraction

import numpy as np

from safeprob_cli.commands.explain.result import Dilation
from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.numerics.indexing import distinct, marks, pairs
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.updates.chances import bounds_asked_or_not


def find_dilations(solver: ProblemSolver, task: int) -> list[Dilation]:
    """The strict ones come first."""
    reports, possible = solver.problem.reports, solver.credal.engine.possible
    report, value, _ = pairs(reports.cell_report[possible], solver.values(task)[possible])
    values, place = distinct(value)
    count = len(distinct(report)[0])
    in_every_report = np.bincount(place) == count
    if count == 1 or not in_every_report.any():
        return []
    alone = np.arange(len(reports.labels))
    before = bounds_asked_or_not(solver, task, np.zeros_like(alone))
    precise = (before.upper - before.lower).num == 0
    if not (precise & in_every_report).any():
        return []
    after = bounds_asked_or_not(solver, task, alone)
    row = np.searchsorted(values, after.value)
    below, above = (before.lower[row] - after.lower).num, (after.upper - before.lower[row]).num
    widens = precise[row] & (below >= 0) & (above >= 0) & ((below > 0) | (above > 0))
    dilated = np.flatnonzero(np.bincount(row[widens], minlength=len(values)) == count)
    weak = marks(row[(below == 0) | (above == 0)], len(values))
    rows = np.argsort(row, kind="stable")
    starts = np.searchsorted(row[rows], dilated).tolist()
    found = (
        _dilation(after, rows[start : start + count], before.lower.at(index), not weak[index])
        for index, start in zip(dilated.tolist(), starts, strict=True)
    )
    return sorted(found, key=lambda dilation: not dilation.strict)


def _dilation(after: Bounds, rows: Indices, before: Fraction, strict: bool) -> Dilation:
    return Dilation(after.value.item(rows[0]), before, after.group[rows], after.lower[rows], after.upper[rows], strict)
