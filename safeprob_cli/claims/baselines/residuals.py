"""The pools of residuals that a regression adds to its gaps' conditional means."""

import numpy as np

from safeprob_cli.claims.baselines.pools import Pieces, cut_into_pieces
from safeprob_cli.model.number_line import NumberLine
from safeprob_cli.model.points import KEY_STEP
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, integers, quotients, times


class Residuals:
    """An atom is a case's residual, centred within its pool. A case without one has NaN."""

    def __init__(self, pool: Indices, residual: Floats, mass: Exact, weight: Floats) -> None:
        """`mass` and `weight` are each case's weight, exactly and in the design's units."""
        cases = np.flatnonzero(~np.isnan(residual))
        self._case, self._cases = cases[np.lexsort((residual[cases].round(9), pool[cases]))], len(residual)
        self._pool, self.mass, self._weight = pool[self._case], mass[self._case], weight[self._case]
        self._size = float_sums(self._weight, self._pool, int(pool.max(initial=0)) + 2)
        mean = quotients(float_sums(self._weight * residual[self._case], self._pool, len(self._size)), self._size)
        self._value = residual[self._case] - mean[self._pool]

    def pieces(
        self,
        gaps: Indices,
        pool: Indices,
        centre: Floats,
        spread: Floats,
        line: NumberLine,
        is_measured: bool,
        room: int,
    ) -> tuple[Pieces, Exact, Floats]:
        """For gaps whose values are centre + spread * residual, in the line's numerators: the pieces, the key of each,
        and its mean residual. A value may lie outside the number's range, as cutting it off would move the mean.
        """
        runs = Pieces(gaps, np.searchsorted(self._pool, pool), np.searchsorted(self._pool, pool, side="right"))
        reach = float(np.abs(self._value).max(initial=0)) + 1
        order = self._pool * 3 * reach + self._value  # One number that sorts by pool, and then by value.
        thresholds = (quotients(start - centre, spread) for start in Ratios(line.class_low[1:], KEY_STEP).floats())
        cuts = [np.searchsorted(order, pool * 3 * reach + np.clip(own, -reach, reach)) for own in thresholds]
        pieces = cut_into_pieces(runs, cuts, is_measured=is_measured, room=room)
        offset, gap = (
            pieces.totals(self._weight * self._value) / pieces.totals(self._weight),
            np.searchsorted(gaps, pieces.cell),
        )

        code = sum((cut[gap] <= pieces.start for cut in cuts), np.zeros(len(gap), dtype=np.int64))
        nearest = np.round(centre[gap] + spread[gap] * offset)
        keys = times(integers(list(map(int, nearest.tolist()))), KEY_STEP)
        finite = integers([line.beyond - KEY_STEP])
        least, most = np.concatenate([-finite, line.class_low[1:]]), np.concatenate([line.class_high[:-1], finite])
        return pieces, np.clip(keys, least[code], most[code]), offset

    def influence(
        self, pieces: Pieces, offset: Floats, slope: Floats, pool: Indices, is_measured: bool
    ) -> tuple[Floats, Floats]:
        """Splits an estimate's slope in the log chances of the pieces in two. `pool` is that of each cell.

        By Stein's lemma, its regression on the residual is the slope in a shift of each cell's residuals. That is
        returned second, and goes through the model. What is left is the influence of each case through its residual.
        """
        pool = np.minimum(pool, len(self._size) - 1)
        piece_weight, size = pieces.totals(self._weight), self._size[pool]
        variance = float_sums(self._weight * self._value**2, self._pool, len(self._size))[pool]
        if is_measured:
            variance = float_sums(piece_weight * offset**2, pieces.cell, len(pool))
        by_shift = quotients(
            float_sums(slope * offset, pieces.cell, len(pool)) * size, variance * (variance > 1e-12 * size)
        )
        centring = quotients(float_sums(by_shift, pool, len(self._size)), self._size)[self._pool] * self._value
        of_atoms = pieces.at_atoms(slope / piece_weight, len(self._pool)) - centring
        return float_sums(of_atoms, self._case, self._cases), by_shift
