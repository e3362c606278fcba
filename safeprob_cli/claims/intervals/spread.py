"""What the design does to the variance of an estimate."""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from safeprob_cli.claims.design.simple import Design, Domain
from safeprob_cli.numerics.ratios import Floats

_FEW_UNITS = 10
"""With fewer units than this that lean outwards, the sample says too little on their design effect."""


def t_quantile(degrees_of_freedom: float, tail: float) -> float:
    """What Student's t passes with this chance."""
    return -float(stdtrit(max(degrees_of_freedom, 1.0), tail))


class Spread(NamedTuple):
    variance: float
    """Under the design."""
    independent: float
    """The variance for independent cases with the same weights."""
    freedom_factor: float
    """How much a variance counts for more because few units estimate it (Korn and Graubard 1998, equation 2.2)."""
    is_sparse: bool
    """Whether too few units lean outwards to show the design effect."""
    design_effect: float
    """What limits multiply `independent` by. Where the sample is sparse, each cluster counts as one case."""


def spread_of(design: Design, influence: Floats, domain: Domain, tail: float) -> Spread:
    """For an estimate whose influence is measured outwards."""
    independent = float(design.squared_weight @ (influence * influence))
    if not design.is_complex:
        return Spread(independent, independent, freedom_factor=1.0, is_sparse=False, design_effect=1.0)
    variance = max(design.covariance(influence[None]).item(), 0.0) * domain.inflation
    freedom_factor = (t_quantile(domain.degrees_of_freedom, tail) / t_quantile(domain.cases - 1, tail)) ** 2
    leaning = design.units_in(influence > 1e-9 * np.abs(influence).max())
    is_sparse = leaning < min(_FEW_UNITS, domain.units / 2) or domain.degrees_of_freedom < 1
    effect = freedom_factor * (variance / independent if independent else 1.0)
    if is_sparse:
        effect = max(effect, domain.effective_cases / domain.effective_units)
    return Spread(variance, independent, freedom_factor, is_sparse, design_effect=effect)
