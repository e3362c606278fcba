"""A linear program in floats, handed to HiGHS."""

from collections.abc import Mapping, Sequence
from typing import Any

import highspy
import numpy as np

from safeprob_cli.numerics.ratios import Floats, Indices


def maximizing(
    options: Mapping[str, object], starts: Indices, row: Indices, entries: Floats, vectors: Sequence[Floats]
) -> Any:
    """The matrix is by column. `vectors` are the costs, the columns' two bounds and the rows' two bounds."""
    highs = highspy.Highs()
    columns, rows = len(vectors[0]), len(vectors[-1])
    for name, value in options.items():
        highs.setOptionValue(name, value)
    highs.setOptionValue("simplex_iteration_limit", 1000 + 20 * (rows + columns))
    form = int(highspy.MatrixFormat.kColwise), int(highspy.ObjSense.kMaximize), 0.0
    matrix = starts.astype(np.int32), row.astype(np.int32), entries
    highs.passModel(columns, rows, len(entries), *form, *vectors, *matrix, np.zeros(columns, np.int32))
    return highs
