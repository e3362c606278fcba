"""Cuts the numbers that a saturated fit conditions on into classes.

The cuts lie at quantiles of the complete cases, at as many of the cases with gaps, at those cases' two ends, and at
the claim's own cuts. Quantiles of either kind alone leave one wide class where the other kind is common.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.cases import LabelColumn
from safeprob_cli.model.events import Labelled, Numeric
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.numerics.indexing import distinct, marks, pairs, weighted_quantiles
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

_FEWEST_QUANTILES = 5
_CASES_IN_A_TAIL = 30
_CASES_A_STRATUM = 10
"""With several numbers, the strata average at least so many complete cases."""


class Classes(NamedTuple):
    variables: Mapping[Numeric, Labelled]
    """For each number, a variable whose labels are its classes."""
    columns: Mapping[str, LabelColumn]
    is_beyond: Mask
    """The rows with a gap whose number lies outside those of all complete cases with the same labels."""


def cut_into_classes(lines: Mapping[Numeric, NumberLine], labels: Indices, is_gap: Mask, cases: Floats) -> Classes:
    """`labels` numbers each row's labels that are always seen. The rows without a gap are the complete cases."""
    complete = float(cases @ ~is_gap)
    count = max(round(complete ** (1 / 3)), _FEWEST_QUANTILES)
    if len(lines) > 1:
        strata = complete / _CASES_A_STRATUM / (int(labels.max()) + 1)
        count = max(min(count, int((strata ** (1 / len(lines)) + 1) / 2)), 1)

    variables, columns, stratum, is_beyond = {}, {}, labels, np.zeros(len(labels), dtype=np.bool_)
    for number, line in lines.items():
        is_seen = ~line.inexact
        starts = _starts(line, [is_seen & ~is_gap, is_seen & is_gap], cases, count)
        code = np.searchsorted(starts[1:], line.low, side="right")
        if is_seen.all():
            code = _joined(stratum, code, ~is_gap, line.class_of(starts))
            column = LabelColumn(tuple(1 << own for own in range(len(starts))), code)
            stratum = pairs(stratum, code)[2]
        else:
            has_complete = marks(code[is_seen & ~is_gap], len(starts))
            column = line._replace(class_low=np.append(starts[:1], starts[has_complete][1:])).classes()
        variables[number] = Labelled(f"\0{number.name}", Labels(range(len(starts))))
        columns[variables[number].name] = column
        is_beyond |= is_seen & is_gap & _lies_beyond(distinct(line.low)[1], labels, is_seen & ~is_gap)
    return Classes(variables, columns, is_beyond)


def _starts(line: NumberLine, kinds: Sequence[Mask], cases: Floats, count: int) -> Indices:
    """The least key of each class, for the complete cases and those with gaps."""
    starts = [line.class_low]
    for rows in filter(np.any, kinds):
        starts.append(weighted_quantiles(line.low[rows], cases[rows], np.arange(1, count) / count) + 1)
    # A rare event gathers in a tail of its score, so the outermost classes are halved while they keep enough cases.
    tails = 1 / count / 2.0 ** np.arange(1, 20)
    tails = tails[tails * cases[kinds[0]].sum() >= _CASES_IN_A_TAIL]
    if len(tails):
        starts.append(weighted_quantiles(line.low[kinds[0]], cases[kinds[0]], np.append(tails, 1 - tails)) + 1)
    if kinds[1].any():
        starts.append(weighted_quantiles(line.low[kinds[1]], cases[kinds[1]], np.array([0, 1])) + np.array([0, 1]))
    return distinct(np.concatenate(starts))[0]


def _joined(stratum: Indices, code: Indices, is_complete: Mask, claimed: Indices) -> Indices:
    """Within each stratum, a class with no complete case joins the nearest that has one.

    `claimed` is the claim's own class of each. One on the same side of its cuts is nearer than any other.
    """
    of_stratum, of_code, place = pairs(stratum, code)
    donors = np.flatnonzero(marks(place[is_complete], len(of_code)))
    if not len(donors):
        return code
    after = np.searchsorted(donors, np.arange(len(of_code)))
    neighbours = donors[np.clip([after - 1, after], 0, len(donors) - 1)]
    steps = np.abs(of_code[neighbours] - of_code) + len(claimed) * (claimed[of_code[neighbours]] != claimed[of_code])
    steps = np.where(of_stratum[neighbours] == of_stratum, steps, np.inf)
    nearest = np.where(steps[0] <= steps[1], neighbours[0], neighbours[1])
    return np.where(np.isfinite(steps.min(axis=0)), of_code[nearest], of_code)[place]


def _lies_beyond(rank: Indices, stratum: Indices, is_complete: Mask) -> Mask:
    least, most = np.full(int(stratum.max()) + 1, len(rank)), np.full(int(stratum.max()) + 1, -1)
    np.minimum.at(least, stratum[is_complete], rank[is_complete])
    np.maximum.at(most, stratum[is_complete], rank[is_complete])
    return np.asarray((rank < least[stratum]) | (rank > most[stratum]))
