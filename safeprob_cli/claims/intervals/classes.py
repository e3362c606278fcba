"""What a baseline misses by giving all gaps in a class of scores the same odds. It makes a score look less sharp."""

import math

import numpy as np
from scipy.special import ndtri

from safeprob_cli.claims.estimands.side import Side
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.claims.intervals.limit import Limit
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, quotients


def allowing_for_classes(limit: Limit, side: Side, gaps: Gaps, slope: Floats, tail: float) -> Limit:
    """Widens a limit by the covariance, within classes, that the labelled cases show between the event and `slope`.

    That is what the event adds to the side's mean if all its cases are like those of each report. The covariance's
    own sampling error counts too.
    """
    table, event, bound = gaps.table, side.quantity.shifted_event, limit.bound
    if table.baseline is None or event is None or bound is None or not gaps.is_bound.any():
        return limit
    of_cell, first = table.baseline.stratum, table.starts_report
    joined = np.arange(of_cell.max() + 1)  # A class has a stratum for each label, and its gaps span them.
    joined[of_cell[gaps.cells]] = gaps.at_cells(of_cell[gaps.cells[gaps.starts]])
    stratum, label = joined[of_cell[first]], holds(event, table.points)[first].astype(np.float64)
    weight = gaps.design.weight * (side.ratio.denominator[ANY_TASK][first] > 0)
    labelled, filled = weight * (table.sizes == 1), gaps.reports[gaps.total(gaps.odds) > 0]

    def class_mean(values: Floats) -> Floats:
        return quotients(float_sums(labelled * values, stratum), float_sums(labelled, stratum))[stratum]

    product = (label - class_mean(label)) * (slope - class_mean(slope))
    gaps_in_class = float_sums(weight[filled], stratum[filled], int(stratum.max()) + 1)
    carried = quotients(gaps_in_class, float_sums(labelled, stratum))[stratum] / (weight.sum() or 1)
    variance = float((gaps.design.squared_weight * (labelled > 0)) @ (carried * (product - class_mean(product))) ** 2)
    margin = abs(float(limit.value) - bound.value)
    for_error = math.hypot(margin, ndtri(tail) * math.sqrt(variance)) - margin if margin < math.inf else 0.0
    missed = max(bound.sign * float(labelled @ (carried * product)) + for_error, 0.0)
    bound = bound._replace(finite_sample_bias=bound.finite_sample_bias + missed)
    return limit._replace(value=limit.value + bound.sign * missed, bound=bound)
