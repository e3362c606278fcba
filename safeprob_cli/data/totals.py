"""Rows that sum up other rows. To read one as a case would count those rows twice."""

import math

import numpy as np

from safeprob_cli.data.cells import is_blank
from safeprob_cli.data.keys import Key
from safeprob_cli.data.plan import MARKS, ReadPlan
from safeprob_cli.data.tally import Tally
from safeprob_cli.numerics.ratios import Mask

_MESSAGE = "this row looks like a total of other rows, which would count their cases twice"
_ROUNDING = 1e-3
"""By this share a total may miss the sum of rounded numbers."""


def refuse_totals(tally: Tally, plan: ReadPlan, among: Mask) -> None:
    """Raises InputError if the rows `among` which the cases are hold a total."""
    amounts = [key for key in (plan.count, plan.weight) if key is not None]
    variables = [key for keys in plan.variables.values() for key in keys]
    labelled = [key for key in variables if key.kind == "text"]
    measured = [key for key in variables if key.kind == "number"]

    for mark in MARKS:
        named = among & tally.where(mark, lambda cell: cell.text == "total")
        if not named.any() or named[among].all():
            continue
        has_no_labels = labelled and all(tally.where(key, is_blank)[named].all() for key in labelled)
        if has_no_labels or _is_last_row(tally, named) or any(_is_sum(tally, key, named, among) for key in amounts):
            hint = "delete it; if it is a case, declare this column as a variable, or list its values under `where`"
            raise tally.refusal(np.flatnonzero(named), mark, _MESSAGE, hint)

    # A nameless total is a last row that alone leaves some column empty. In a table of counts an empty variable
    # proves nothing: half of the cases may have a gap.
    witnesses = [(mark, amounts + measured) for mark in MARKS] + [(key, measured) for key in labelled if measured]
    for witness, summed in witnesses:
        lone = tally.where(witness, lambda cell: not cell.text)
        if tally.rows[lone].sum() != 1 or not among[lone].all() or tally.rows[among].sum() < 3:
            continue
        if any(_is_sum(tally, key, lone, among) for key in summed) and _is_last_row(tally, lone):
            hint = "delete it; if it is a case, write NA in this cell"
            raise tally.refusal(np.flatnonzero(lone), witness, _MESSAGE, hint)


def _is_last_row(tally: Tally, groups: Mask) -> bool:
    """Whether these groups are one row of a table, and its last."""
    count, row = tally.locate(np.flatnonzero(groups))
    return bool(row == count.first_rows.max() and row >= count.rows.sum())


def _is_sum(tally: Tally, key: Key, groups: Mask, among: Mask) -> bool:
    """Whether these groups' numbers add up to what all the others' do."""
    totals = tally.approximate_totals(key)
    own = totals[groups].sum()
    return bool(own) and math.isclose(own, totals[among & ~groups].sum(), rel_tol=_ROUNDING)
