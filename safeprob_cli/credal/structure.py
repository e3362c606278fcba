"""How the reports overlap, which decides whether one selector is worst for every loss (van Ommen et al. 2016)."""

import random
from itertools import pairwise

import numpy as np

from safeprob_cli.model.structure import ReportStructure
from safeprob_cli.numerics.indexing import distinct, first_of, marks, numbered, pairs, spans, starts_of
from safeprob_cli.numerics.ratios import Indices


def structure_of(cell_report: Indices, cell_outcome: Indices) -> ReportStructure:
    """The first structure that applies to reports with these cells, which are sorted by report."""
    report, outcome = distinct(cell_report)[1], distinct(cell_outcome)[1]
    sizes = np.bincount(report)
    if np.bincount(outcome).max() == 1:
        return ReportStructure.PARTITION
    if (sizes == 2).all():
        return ReportStructure.GRAPH
    if (sizes == sizes[0]).all() and _has_basis_exchange(report, outcome):
        return ReportStructure.MATROID
    return ReportStructure.GENERAL


def _has_basis_exchange(report: Indices, outcome: Indices) -> bool:
    """Whether, for every report with one outcome taken out, the outcomes that complete it meet every report.

    Sets are compared by sums of 128 random bits an outcome, so that no pair of reports need be compared.
    """
    degree, reports = np.bincount(outcome), int(report.max()) + 1
    generator = random.Random(0)
    tag = np.array([generator.getrandbits(128) for _ in degree], dtype=object)
    report_tag = np.add.reduceat(tag[outcome], first_of(report, reports))
    remainder_of_cell = numbered((report_tag[report] - tag[outcome]).tolist())
    remainder, completer, _ = pairs(remainder_of_cell, outcome)
    reports_by_outcome = report[np.argsort(outcome, kind="stable")]
    first_report = np.cumsum(degree) - degree
    passed: set[bytes] = set()
    for start, stop in pairwise(starts_of(remainder, int(remainder.max()) + 1).tolist()):
        completers = completer[start:stop]
        if completers.tobytes() in passed:
            continue
        met = reports_by_outcome[spans(first_report[completers], degree[completers])]
        if not marks(met, reports).all():
            return False
        passed.add(completers.tobytes())
    return True
