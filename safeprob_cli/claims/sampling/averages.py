"""One side of a statement, as a ratio of two functions in floats."""

import math
from enum import Enum, auto
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.sampling.gaps import Gaps
from safeprob_cli.claims.values import finite_span, has_open_end, with_infinity
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_MAGNITUDE
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.statements import F1, Probability, Statement, measured_in
from safeprob_cli.numerics.ratios import Floats, as_float

_FAR = 1000
"""An infinite end is put at this multiple of the finite values' size. The exact bounds say whether it is reached."""


class Averaged(Enum):
    """What an average is of."""

    EVENT = auto()
    F1 = auto()
    LABELS = auto()
    NUMBER = auto()


class Average(NamedTuple):
    numerator: Floats
    denominator: Floats
    """1 at the cases that are given, and else 0. For F1, a true positive has 2."""
    least: float
    most: float
    of: Averaged

    def end(self, sign: int) -> float:
        return self.most if sign > 0 else self.least


def averaged_in(statement: Statement) -> Averaged:
    if isinstance(statement.quantity, Probability):
        return Averaged.EVENT
    if isinstance(statement.quantity, F1):
        return Averaged.F1
    has_number = any(isinstance(variable, Numeric) for variable in measured_in(statement.quantity))
    return Averaged.NUMBER if has_number else Averaged.LABELS


def average_of(statement: Statement, side: LinearRatio, gaps: Gaps) -> Average:
    """For any quantity but a quantile. Raises UndecidedError where floats cannot hold its values."""
    of, size = averaged_in(statement), side.denominator[ANY_TASK]
    scale = 1 if of is Averaged.F1 else int(size.max()) or 1
    least, most = (as_float(with_infinity(statement, side, end)) for end in (side.least, side.most))
    span = finite_span(statement, side)
    too_large = any(abs(end) > MAX_MAGNITUDE for end in (side.least, side.most)) and not has_open_end(statement)
    if too_large or (span and not Fraction(1 / MAX_MAGNITUDE) < span < MAX_MAGNITUDE):
        raise UndecidedError(
            f"confidence limits take values between {1 / MAX_MAGNITUDE:g} and {MAX_MAGNITUDE:g} in size"
        )
    numerator = gaps.function(side.numerator[ANY_TASK], scale)
    if math.isinf(most - least):
        numerator = np.clip(numerator, -_FAR * float(span), _FAR * float(span))
    return Average(numerator, gaps.function(size, scale), least, most, of)
