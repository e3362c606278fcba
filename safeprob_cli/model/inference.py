"""A statistical model and the methods to be judged on it, as declared."""

import math
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.model.verdicts import Expectation
from safeprob_cli.numerals import Number


class Binomial(NamedTuple):
    """The number of successes in `n` independent trials."""

    n: int


class Normal(NamedTuple):
    """The mean of `n` draws, each with the known standard deviation `sd`."""

    n: int
    sd: Fraction

    @property
    def standard_error(self) -> float:
        return float(self.sd) / math.sqrt(self.n)


class Kind(StrEnum):
    JEFFREYS = "jeffreys"
    LAPLACE = "laplace"
    BETA = "beta"
    FIDUCIAL = "fiducial"
    CLOPPER_PEARSON = "clopper-pearson"
    POSSIBILITY = "possibility"
    WILSON = "wilson"
    WALD = "wald"
    AGRESTI_COULL = "agresti-coull"


BETA_PRIORS = (Kind.JEFFREYS, Kind.LAPLACE, Kind.BETA)
"""For the binomial, these predict the trials before any is seen."""
POSTERIORS = (*BETA_PRIORS, Kind.FIDUCIAL)
"""These give a distribution of the parameter."""
CONTOURS = (Kind.CLOPPER_PEARSON, Kind.POSSIBILITY)
"""These give a possibility contour, the p-value of an exact test at each parameter value."""
APPROXIMATE_INTERVALS = (Kind.WILSON, Kind.WALD, Kind.AGRESTI_COULL)
"""These give an interval and nothing else. They are judged only where a spec lists them."""


class Aspect(StrEnum):
    """A use of a method that gets a verdict."""

    COVERAGE = "coverage"
    HYPOTHESIS = "hypothesis"
    BET = "bet"
    PIVOT = "pivot"
    OVERRUN = "overrun"


ON_REQUEST = (Aspect.PIVOT, Aspect.OVERRUN)
"""These are judged only where a gate names them, and are no part of a method's overall verdict."""
KINDS_WITH = {
    Aspect.COVERAGE: tuple(Kind),
    Aspect.HYPOTHESIS: tuple(Kind),
    Aspect.BET: BETA_PRIORS,
    Aspect.PIVOT: POSTERIORS,
    Aspect.OVERRUN: (*POSTERIORS, *CONTOURS),
}
"""The methods that can be judged for each use."""


class EstimationLoss(StrEnum):
    SQUARED = "squared"
    ABSOLUTE = "absolute"
    WEIGHTED_SQUARED = "weighted-squared"


KINDS_FOR: dict[type, tuple[Kind, ...]] = {
    Binomial: tuple(Kind),
    Normal: (Kind.JEFFREYS, Kind.FIDUCIAL, Kind.POSSIBILITY),
}
LOSSES_FOR: dict[type, tuple[EstimationLoss, ...]] = {
    Binomial: tuple(EstimationLoss),
    Normal: (EstimationLoss.SQUARED, EstimationLoss.ABSOLUTE),
}


class Method(NamedTuple):
    name: str
    """As shown, and as `expect` names it."""
    kind: Kind
    prior: tuple[Fraction, Fraction] | None = None
    """Given for `Kind.BETA` alone."""


class Hypothesis(NamedTuple):
    """The parameter is in the closed range from `low` to `high`, or else strictly outside it.

    An end is a Fraction or an infinite float, with `low <= high`, `low < inf` and `high > -inf`.
    """

    inside: bool
    low: Number
    high: Number


class Payoff(NamedTuple):
    """A part of a bet: what is gained if the frequency of successes is from `low` to `high`, ends included."""

    low: Fraction
    high: Fraction
    gain: Fraction

    def counts(self, n: int) -> range:
        """The numbers of successes in `n` trials at which it is paid."""
        return range(math.ceil(self.low * n), math.floor(self.high * n) + 1)


class Study(NamedTuple):
    """A model, the methods to judge on it, and the uses to judge them for."""

    model: Binomial | Normal
    methods: tuple[Method, ...]
    level: Fraction
    data: Fraction | None = None
    """A whole number of successes from 0 to n, or the sample mean."""
    hypothesis: Hypothesis | None = None
    loss: EstimationLoss | None = None
    bet: tuple[Payoff, ...] = ()
    """Where several payoffs apply, they add up."""
    requested: frozenset[Aspect] = frozenset()
    """Which of `ON_REQUEST` to judge."""


class Inference(NamedTuple):
    """A compiled spec with `inference` in place of `outcomes`."""

    name: str
    study: Study
    expectations: tuple[Expectation, ...]
