"""The chance with which one confidence limit may err."""

import math

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MIN_TAIL
from safeprob_cli.model.compiled import CompiledSpec

_MIXTURE_VARIANCE = 0.00821
"""Of Robbins' mixture. At 95%, the limits are then 1.55 to 2 times the usual width from 100 to a million cases."""


def tail_of(spec: CompiledSpec, shares: int, cases: float) -> float:
    """Half of what the level leaves, which `shares` claims split. Raises UndecidedError.

    Under `looks: any` it is the normal tail beyond the boundary of Robbins' (1970) mixture at so many cases, which a
    growing sample crosses at any size at all with no more than that chance.
    """
    assert spec.confidence is not None
    tail = (1 - spec.confidence) / 2 / shares
    if tail < MIN_TAIL:
        raise UndecidedError(f"confidence limits take no level within {float(2 * MIN_TAIL * shares):g} of 1")
    if not spec.any_looks:
        return float(tail)
    information = max(cases, 1) * _MIXTURE_VARIANCE
    squared_boundary = (1 + 1 / information) * (math.log1p(information) - 2 * math.log(2 * tail))
    return max(math.erfc(math.sqrt(squared_boundary / 2)) / 2, float(MIN_TAIL))
