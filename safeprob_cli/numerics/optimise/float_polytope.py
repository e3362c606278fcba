"""A polytope in floats, for the interior-point methods. Callers certify what comes back."""

from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Floats

_FAR = 10**12
"""A bound this far out never binds a distribution, and would only spoil the scaling."""


class FloatRows(NamedTuple):
    """`matrix @ x` equals `right`, or is at most that."""

    matrix: Any
    right: Floats


def polytope_blocks(polytope: Polytope) -> tuple[FloatRows, FloatRows]:
    """The equalities and the inequalities. Each row is scaled to a largest coefficient of 1."""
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

    def block(sides: list[tuple[int, int, float]]) -> FloatRows:
        rows, signs, right = np.array(sides).reshape(-1, 3).T
        signed = matrix[rows.astype(int)].multiply(signs[:, None]).tocsr()
        return FloatRows(signed, right)

    return block(equal), block(unequal)
