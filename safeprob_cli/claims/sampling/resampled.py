"""The greatest value of a statement in many resamples at once. Arrays have one column a resample."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from safeprob_cli.claims.sampling.sample import Sample, Term
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats

MAX_STEPS = 100
_CLOSE = 1e-12

Maximize = Callable[[Floats], Floats]
"""From the cells' gains to their masses, in cases, under the members that gain most."""


def greatest(sample: Sample, terms: Sequence[Term], weights: Floats, extras: Floats, maximize: Maximize) -> Floats:
    """The sum of the terms, once each has been given an extra case of value 1, with the weight in its row of `extras`.

    Where the reports leave open what is given, each term goes to its own extreme, which errs on the wide side.
    """
    both = list(zip(terms, extras, strict=True))
    if not all(map(sample.fixes, terms)):
        return sum((term.weight * _greatest_mean(term, extra, maximize) for term, extra in both), 0 * extras[0])
    shares = np.array([term.weight / (sample.size(term, weights) + extra) for term, extra in both])
    gains = np.array([term.value for term in terms]).T @ shares
    mass = maximize(gains / shares.max(axis=0))
    return np.asarray((gains * mass).sum(axis=0) + (shares * extras).sum(axis=0))


def _greatest_mean(term: Term, extra: Floats, maximize: Maximize) -> Floats:
    """Dinkelbach (1967)."""
    best = np.zeros(len(extra))
    for _ in range(MAX_STEPS):
        mass = maximize(term.value[:, None] - term.given[:, None] * best)
        found = (term.value @ mass + extra) / (term.given @ mass + extra)
        if (found <= best + _CLOSE).all():
            return np.asarray(np.maximum(best, found))
        best = np.maximum(best, found)
    raise UndecidedError("the bound in a resample did not settle")


def spreading(sample: Sample, weights: Floats, odds: Floats | None, slant: float) -> Maximize:
    """Each report spreads its weight as in `Spread`. `odds` are 0 at the free cells, and `slant` is 1 / bias."""
    add_up = partial(np.add.reduceat, indices=sample.starts)
    report = sample.report

    def tilt(gains: Floats, odds: Floats) -> tuple[Floats, Floats]:
        raised = odds > 0
        while True:
            tilted = np.where(raised, odds, slant * odds)
            size = add_up(tilted)
            mean = np.divide(add_up(tilted * gains), size, out=np.full(size.shape, -np.inf), where=size > 0)
            if not (lowered := raised & (gains < mean[report] - _CLOSE)).any():
                return tilted, mean
            raised &= ~lowered

    def maximize(gains: Floats) -> Floats:
        free = gains if odds is None else np.where(odds > 0, -np.inf, gains)
        top = np.maximum.reduceat(free, sample.starts)
        part = (free == top[report]).astype(np.float64)
        if odds is not None:
            tilted, mean = tilt(gains, odds)
            part = np.where((mean >= top)[report], tilted, part)
        return np.asarray(part * (weights / add_up(part))[report])

    return maximize
