"""A linear program in floats, handed to HiGHS."""

from collections.abc import Mapping, Sequence
from typing import Any

import highspy
import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MIN_WATCHED_PROGRAM, pivots_allowed, pivots_expected_at_most
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats, Indices


def maximizing(
    options: Mapping[str, object], starts: Indices, row: Indices, entries: Floats, vectors: Sequence[Floats]
) -> Any:
    """A HiGHS solver that holds a program, not yet run.

    The matrix is compressed by column. `vectors` are the costs, the columns' two bounds and the rows' two bounds.
    """
    highs = highspy.Highs()
    columns, rows = len(vectors[0]), len(vectors[-1])
    for name, value in options.items():
        highs.setOptionValue(name, value)
    size = rows + columns
    highs.setOptionValue("simplex_iteration_limit", min(pivots_expected_at_most(size), pivots_allowed(size)))
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0
    matrix = starts.astype(np.int32), row.astype(np.int32), entries
    highs.passModel(columns, rows, len(entries), *form, *vectors, *matrix, np.zeros(columns, np.int32))
    if size >= MIN_WATCHED_PROGRAM:
        # Each call back into Python also lets Ctrl-C through.
        phrase = f"a linear program of {columns:,} variables"
        highs.cbSimplexInterrupt += lambda event: announce(
            f"{phrase}, pivot {event.data_out.simplex_iteration_count:,}"
        )
    return highs


def final_basis(highs: Any) -> Any:
    """Run the simplex method, and give the basis at which it ends. Raises UndecidedError past the limit on pivots."""
    if highs.run() == highspy.HighsStatus.kError and not highs.getInfo().valid:
        # HiGHS refuses a thread count other than that of the first solve in the process. 0 accepts any.
        highs.setOptionValue("threads", 0)
        highs.run()
    require_few_pivots(highs.getInfo().simplex_iteration_count, highs.getNumRow() + highs.getNumCol())
    return highs.getBasis()


def require_few_pivots(pivots: int, size: int) -> None:
    """Raises UndecidedError if a program with `size` rows and columns together may not take so many pivots."""
    allowed = pivots_allowed(size)
    if pivots >= allowed:
        raise UndecidedError(f"a linear program needs more than the {allowed:,} pivots allowed at its size")
