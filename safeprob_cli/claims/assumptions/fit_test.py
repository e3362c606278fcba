"""The p-value of the likelihood-ratio test of assumptions by name."""

import numpy as np
from scipy import special

from safeprob_cli.claims.assumptions.likelihood import Likelihood, LocalMinimum
from safeprob_cli.claims.design.simple import Design
from safeprob_cli.errors import UndecidedError

_BOOTSTRAP_DF = 800
"""Draws times degrees of freedom. This gives a mean deviance to about 5%."""
_BOOTSTRAPS = (10, 100)
"""The fewest and the most draws."""


def p_value(likelihood: Likelihood, best: LocalMinimum, df: int, design: Design) -> float:
    """Raises UndecidedError where the test could not keep its level."""
    expected = likelihood.expected(likelihood.model.terms(best.shares))
    is_sparse = (expected[expected > 1e-100] < 5).mean() > 1 / 5  # Cochran's rule (1954).
    if not design.is_complex:
        inflation = _bartlett_factor(likelihood, best, max(df, 1)) if is_sparse else 1.0
        return float(special.chdtrc(max(df, 1), best.loss / inflation))
    if is_sparse or not df:
        raise UndecidedError(
            "under this design, the table has too few cases in its cells for the test to keep its level"
        )
    return _rao_scott(likelihood, best, design)


def _bartlett_factor(likelihood: Likelihood, best: LocalMinimum, df: int) -> float:
    """Bartlett's correction, by a parametric bootstrap (Rocke 1989): the mean G² of samples, over their df."""
    chances = likelihood.expected(likelihood.model.terms(best.shares))
    draws = min(max(_BOOTSTRAP_DF // df, _BOOTSTRAPS[0]), _BOOTSTRAPS[1])
    deviance, dfs = 0.0, 0
    for counts in np.random.default_rng(0).multinomial(round(likelihood.cases), chances / chances.sum(), size=draws):
        sample = Likelihood(likelihood.model, counts.astype(np.float64))
        refit = sample.minimise(sample.deviance, best.shares)
        deviance += refit.loss
        dfs += max(sample.constraints_at(refit.shares), 1)  # A sample has more empty cells, and so fewer.
    return max(1.0, deviance / dfs)


def _rao_scott(likelihood: Likelihood, best: LocalMinimum, design: Design) -> float:
    """Rao and Scott's (1984) second-order F test: G² over the sum of the constraints' design effects."""
    effects = (
        design.covariance(likelihood.constraint_influence(best.shares)) * likelihood.cases / design.weight.sum() ** 2
    )
    trace, freedom = float(np.trace(effects)), design.domain(design.weight > 0).degrees_of_freedom
    if trace <= 0 or freedom < 1:
        raise UndecidedError("the design leaves no degree of freedom for the test")
    df = trace**2 / float((effects * effects).sum())
    return float(special.fdtrc(df, df * freedom, best.loss / trace))
