"""`bias` beside assumptions by name: a box on the odds of what each kind of gap would have shown."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.assumptions.recording import Recording
from safeprob_cli.credal.constraints import cells_by
from safeprob_cli.credal.tilt import bias_rows
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.events import AnyVariable, Numeric
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import float_sums, pairs
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Floats, sums


class StatedBias(NamedTuple):
    bias: Fraction
    given: tuple[AnyVariable, ...]
    """The variables with a column that "at random" conditions on."""
    binds_unseen: bool


class OddsBox:
    """A *kind* is what a row shows of the conditioned columns, and a *part* is a kind with one way to fill it.

    Raises UndecidedError unless each gap's baseline is the complete cases that fit it.
    """

    def __init__(self, recording: Recording, stated: StatedBias) -> None:
        table, self._stated = recording.table, stated
        assert table.patterns is not None
        if any(isinstance(own, Numeric) or own not in recording.columns for own in stated.given):
            raise UndecidedError("it conditions on a number, or on a variable that they leave out")
        axes = [recording.columns[variable] for variable in stated.given]
        kind = row_numbers((table.patterns.axes[axis].choice for axis in axes), table.reports)
        self._kind, outcome, self._part = pairs(kind[table.cell_report], recording.joint(recording.codes(axes)))
        is_complete = np.bincount(self._kind)[self._kind] == 1
        if np.bincount(outcome[~is_complete]).max(initial=0) > 1:
            raise UndecidedError("it conditions on more than one variable with gaps")
        complete_part = np.full(int(outcome.max()) + 1, -1)
        complete_part[outcome[is_complete]] = np.flatnonzero(is_complete)
        self._donor = complete_part[outcome]
        self._odds = np.append(sums(table.weight, kind, int(kind.max()) + 1)[self._kind], 0)[self._donor].tolist()
        self.gaps: Sequence[list[int]] = [parts for parts in cells_by(self._kind).values() if len(parts) > 1]

    def rows(self, first_scale: int) -> Iterator[Row]:
        """At the table's own weights. Each gap takes one more column, from `first_scale` on."""
        cells = cells_by(self._part)
        for scale, parts in enumerate(self.gaps, first_scale):
            bound = [part for part in parts if self._odds[part] or self._stated.binds_unseen]
            if any(self._odds[part] for part in parts):
                yield from bias_rows(
                    [(cells[part], Fraction(self._odds[part])) for part in bound], scale, self._stated.bias
                )

    def breach(self, mass: Floats) -> tuple[float, Floats]:
        """How far a population's odds lie outside the box, as a sum of squares, and its slope in each cell's mass.

        With g and c the shares of two outcomes among a gap's cases and its donors, g c' - bias g' c must not pass 0.
        """
        of_part, bias = float_sums(mass, self._part), float(self._stated.bias)
        squares, slope = 0.0, np.zeros(len(of_part))
        for parts in self.gaps:
            donors = self._donor[parts]
            sizes = [max(of_part[own].sum(), 1e-100) for own in (parts, donors)]
            hidden, seen = of_part[parts] / sizes[0], of_part[donors] / sizes[1]
            excess = np.maximum(np.outer(hidden, seen) - bias * np.outer(seen, hidden), 0)
            pull, own_squares = 2 * (excess - bias * excess.T), float((excess**2).sum())
            slope[parts] += pull @ seen - own_squares
            slope[donors] += (hidden @ pull - 2 * own_squares) * sizes[0] / sizes[1]
            squares += sizes[0] * own_squares
        return squares, slope[self._part]
