"""Convex programs over a polytope, in floats, by Clarabel. Callers certify what comes back."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import clarabel
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from safeprob_cli.solve.polytope import Polytope

_TOLERANCE = 1e-12
_FAR = 10**12

Floats = NDArray[np.float64]


class Block(NamedTuple):
    """`right - matrix @ x` lies in the product of `cones`. Columns past the matrix's width count as zero."""

    matrix: Any
    right: Floats
    cones: list[Any]


class Solution(NamedTuple):
    """The last iterate, which may be poor or not finite, and the multipliers of each block."""

    x: Floats
    duals: list[Floats]


def polytope_blocks(polytope: Polytope) -> list[Block]:
    """The equalities, the inequalities and x >= 0. Each row is scaled to a largest coefficient of 1."""
    entries: list[float] = []
    columns: list[int] = []
    starts = [0]
    equal: list[tuple[int, int, float]] = []
    unequal: list[tuple[int, int, float]] = []
    for row in polytope.rows:
        terms = {j: a for j, a in row.terms.items() if a}
        if not terms:
            continue
        scale = Fraction(max(max(terms.values()), -min(terms.values())))
        top, bottom = scale.as_integer_ratio()
        entries += [a.numerator * bottom / (a.denominator * top) for a in terms.values()]
        columns += terms
        sides = [(1, row.high)] if row.low == row.high else [(1, row.high), (-1, row.low)]
        for sign, bound in sides:
            if bound is not None and sign * bound < _FAR * scale:
                right = float(max(sign * bound / scale, Fraction(-_FAR)))
                (equal if row.low == row.high else unequal).append((len(starts) - 1, sign, right))
        starts.append(len(entries))
    matrix = sparse.csr_array((entries, columns, starts), (len(starts) - 1, polytope.columns), dtype=float)

    def block(sides: list[tuple[int, int, float]], cone: Any) -> Block:
        rows, signs, right = np.array(sides).reshape(-1, 3).T
        signed = matrix[rows.astype(int)].multiply(signs[:, None]).tocsr()
        return Block(signed, right, [cone(len(sides))])

    count = polytope.columns
    positive = Block(-sparse.eye_array(count, format="csr"), np.zeros(count), [clarabel.NonnegativeConeT(count)])
    return [block(equal, clarabel.ZeroConeT), block(unequal, clarabel.NonnegativeConeT), positive]


def minimize(linear: Floats, blocks: Sequence[Block], quadratic: Any = None) -> Solution:
    """Minimize `x @ quadratic @ x / 2 + linear @ x` subject to `blocks`."""
    width = len(linear)
    parts = [sparse.csr_array(block.matrix) for block in blocks]
    wide = [sparse.csr_array((p.data, p.indices, p.indptr), (p.shape[0], width)) for p in parts]
    settings = clarabel.DefaultSettings()
    settings.verbose = False
    settings.max_threads = 1
    settings.tol_gap_abs = settings.tol_gap_rel = settings.tol_feas = _TOLERANCE
    solution = clarabel.DefaultSolver(
        sparse.csc_matrix((width, width) if quadratic is None else sparse.triu(quadratic)),
        linear,
        sparse.csc_matrix(sparse.vstack(wide)),
        np.concatenate([block.right for block in blocks]),
        [cone for block in blocks for cone in block.cones],
        settings,
    ).solve()
    ends = np.cumsum([len(block.right) for block in blocks])
    return Solution(np.array(solution.x), np.split(np.array(solution.z), ends[:-1]))
