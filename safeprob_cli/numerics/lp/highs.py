"""A linear program in floats, handed to HiGHS."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from typing import Any

import highspy
import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MIN_WATCHED_PROGRAM, pivots_allowed, pivots_until_circling
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Floats, Indices

_SECONDS_BETWEEN_NEWS = 0.2
_DUAL_SIMPLEX = 1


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
    highs.setOptionValue("simplex_iteration_limit", min(pivots_until_circling(size), pivots_allowed(size)))
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0
    matrix = starts.astype(np.int32), row.astype(np.int32), entries
    highs.passModel(columns, rows, len(entries), *form, *vectors, *matrix, np.zeros(columns, np.int32))
    return highs


def final_basis(highs: Any) -> Any:
    """Run the simplex method, and give the basis at which it ends. Raises UndecidedError past the limit on pivots."""
    size = highs.getNumRow() + highs.getNumCol()
    if size < MIN_WATCHED_PROGRAM:
        _run(highs)
    else:
        _run_watched(highs)
    require_few_pivots(highs.getInfo().simplex_iteration_count, size)
    return highs.getBasis()


def require_few_pivots(pivots: int, size: int) -> None:
    """Raises UndecidedError if a program with `size` rows and columns together may not take so many pivots."""
    allowed = pivots_allowed(size)
    if pivots >= allowed:
        raise UndecidedError(f"a linear program needs more than the {allowed:,} pivots allowed at its size")


def _run(highs: Any) -> None:
    if highs.run() == highspy.HighsStatus.kError and not highs.getInfo().valid:
        # HiGHS refuses a thread count other than that of the first solve in the process. 0 accepts any.
        highs.setOptionValue("threads", 0)
        highs.run()


def _run_watched(highs: Any) -> None:
    """Run in another thread, while this one announces progress and can take Ctrl-C.

    HiGHS can crash on an exception inside its callback, and Python raises KeyboardInterrupt only in the main thread.
    """
    pivots, given_up = 0, threading.Event()
    program = f"a linear program of {highs.getNumCol():,} variables"

    def after_pivots(event: Any) -> None:
        nonlocal pivots
        pivots = event.data_out.simplex_iteration_count
        event.interrupt(given_up.is_set())

    # On large programs the primal method can be ten times slower than the dual, and it does not call back.
    highs.setOptionValue("simplex_strategy", _DUAL_SIMPLEX)
    highs.cbSimplexInterrupt.subscribe(after_pivots)
    with ThreadPoolExecutor(1) as worker:
        try:
            running = worker.submit(_run, highs)
            while not wait([running], _SECONDS_BETWEEN_NEWS).done:
                announce(f"{program}, pivot {pivots:,}")
        finally:
            given_up.set()
    highs.cbSimplexInterrupt.unsubscribe(after_pivots)
    running.result()
