"""A few assumptions on top of a large set that has a closed form, by decomposition (Dantzig and Wolfe, 1960).

A member is a mixture of the larger set's vertices. A small exact program finds the best mixture of those found so far
that meets the assumptions. Its multipliers put a price on each assumption, and the closed form finds the vertex that
is best at those prices. Once that vertex is no better than the mixture, the mixture is proved optimal.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import EmptyError, Engine
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.credal import MAX_PRICING_ROUNDS, decomposition_cost
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, masses
from safeprob_cli.numerics.lp.program import LinearProgram, Optimum
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Exact, Mask, Ratios, over_common, plus, times


class _PricedVertex(NamedTuple):
    mass: Ratios
    sums: list[Fraction]
    """What each assumption's row sums to."""


class FewAssumptionsEngine(Engine):
    def __init__(self, unassuming: Engine, rows: Sequence[Row], general: Callable[[], Engine]) -> None:
        """The members of `unassuming` that meet the rows, whose bounds are all 0. Raises EmptyError.

        `general` makes an engine for the same set from one whole linear program.
        """
        self._unassuming, self._rows, self._general = unassuming, rows, general
        self.block = np.zeros_like(unassuming.block)
        self.cost = decomposition_cost(unassuming.cost, len(rows))
        self._functions = [masses(row.terms, 0, len(self.block)).num for row in rows]
        nothing = np.zeros_like(self.block)
        self._vertices = [self._vertex(unassuming.maximize(nothing))]
        """Those of the last mixture, from which the next search starts."""
        self._mix(nothing, may_violate=True)

    @cached_property
    def possible(self) -> Mask:
        return self._general().possible

    def maximize(self, gains: Exact) -> Ratios:
        weights = self._mix(gains, may_violate=False)
        parts = [vertex.mass * weight for vertex, weight in zip(self._vertices, weights, strict=True)]
        return sum(parts[1:], parts[0])

    def _vertex(self, mass: Ratios) -> _PricedVertex:
        return _PricedVertex(mass, [mass.dot(function) for function in self._functions])

    def _mix(self, gains: Exact, may_violate: bool) -> list[Fraction]:
        """Keep the vertices of the best mixture, and give their weights.

        With `may_violate`, it seeks the least violation of the assumptions, and raises EmptyError if that is not 0.
        """
        vertices = list(self._vertices)
        values = [vertex.mass.dot(gains) for vertex in vertices]
        for rounds in range(MAX_PRICING_ROUNDS):
            announce(f"pricing the assumptions, round {rounds + 1}")
            best = self._best_mixture(vertices, values, may_violate)
            prices, scale = over_common(best.duals.get(row, Fraction(0)) for row in range(len(self._rows)))
            net_gains = times(gains, scale)
            for function, price in zip(self._functions, prices.tolist(), strict=True):
                net_gains = plus(net_gains, times(function, -price))
            mass = self._unassuming.maximize(net_gains)
            if mass.dot(net_gains) > best.value * scale:
                vertices.append(self._vertex(mass))
                values.append(mass.dot(gains))
                continue
            if may_violate and best.value < 0:
                raise EmptyError
            used = [column for column in best.point if column < len(vertices)]
            self._vertices = [vertices[column] for column in used]
            return [best.point[column] for column in used]
        raise UndecidedError(f"the assumptions need more than {MAX_PRICING_ROUNDS} rounds of pricing, the limit")

    def _best_mixture(self, vertices: list[_PricedVertex], values: list[Fraction], may_violate: bool) -> Optimum:
        """The master program. Its columns are the vertices' weights, then each row's violations either way."""
        objective: dict[int, Rational] = dict(enumerate(values))
        rows = []
        for index, row in enumerate(self._rows):
            terms: dict[int, Rational] = {column: vertex.sums[index] for column, vertex in enumerate(vertices)}
            if may_violate:
                under, over = len(objective), len(objective) + 1
                terms |= {under: 1, over: -1}
                objective |= {under: -1, over: -1}
            rows.append(row._replace(terms=terms))
        rows.append(Row(dict.fromkeys(range(len(vertices)), 1), 1, 1))
        return LinearProgram(Polytope(len(objective), rows)).maximize(objective)
