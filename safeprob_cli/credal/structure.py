"""How the reports overlap, which decides whether one selector is worst for every loss (van Ommen et al. 2016)."""

import random
from enum import StrEnum

import numpy as np

from safeprob_cli.numerics.indexing import distinct, first_of, marks, numbered, pairs, spans, starts_of
from safeprob_cli.numerics.ratios import Indices


class Structure(StrEnum):
    PARTITION = "partition"
    GRAPH = "graph"
    MATROID = "matroid"
    GENERAL = "general"


def structure_of(cell_report: Indices, cell_outcome: Indices) -> Structure:
    """The first that applies."""
    report, outcome = distinct(cell_report)[1], distinct(cell_outcome)[1]
    sizes = np.bincount(report)
    if np.bincount(outcome).max() == 1:
        return Structure.PARTITION
    if (sizes == 2).all():
        return Structure.GRAPH
    return Structure.MATROID if (sizes == sizes[0]).all() and _exchanges(report, outcome) else Structure.GENERAL


def _exchanges(report: Indices, outcome: Indices) -> bool:
    """Basis exchange: the outcomes that complete a report with one taken out must meet every report.

    Sets are compared by sums of 128 random bits an outcome, so the first test needs no comparison of pairs.
    """
    degree, reports = np.bincount(outcome), int(report.max()) + 1
    draw = random.Random(0).getrandbits
    tag = np.array([draw(128) for _ in degree], dtype=object)
    whole = np.add.reduceat(tag[outcome], first_of(report, reports))
    rest, filler, _ = pairs(numbered((whole[report] - tag[outcome]).tolist()), outcome)
    holders, starts = report[np.argsort(outcome, kind="stable")], np.cumsum(degree) - degree
    passed: set[bytes] = set()
    ends = starts_of(rest, int(rest.max()) + 1).tolist()
    for fillers in (filler[own] for own in map(slice, ends, ends[1:])):
        if fillers.tobytes() not in passed:
            if not marks(holders[spans(starts[fillers], degree[fillers])], reports).all():
                return False
            passed.add(fillers.tobytes())
    return True
