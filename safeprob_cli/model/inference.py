"""A statistical model and the methods to be judged on it, as declared, with the limits on each part."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.model.verdicts import Expectation
from safeprob_cli.numerals import Number

# Every range includes its ends. The numerics are tested up to these limits and assume them.
MAX_TRIALS = 100_000
MAX_SAMPLE_SIZE = 10**15
MAX_METHODS = 20
LEVEL_RANGE = (Fraction(1, 10**6), 1 - Fraction(1, 10**12))
PRIOR_RANGE = (Fraction(1, 10**9), Fraction(10**6))
SD_RANGE = (Fraction(1, 10**50), Fraction(10**50))
MAX_MAGNITUDE = 10**50
"""Of a sample mean, and of a finite end of a hypothesis."""


class Binomial(NamedTuple):
    n: int


class Normal(NamedTuple):
    """The mean of `n` draws, each with the known standard deviation `sd`."""

    n: int
    sd: Fraction


class Kind(StrEnum):
    JEFFREYS = "jeffreys"
    LAPLACE = "laplace"
    BETA = "beta"
    FIDUCIAL = "fiducial"
    CLOPPER_PEARSON = "clopper-pearson"
    POSSIBILITY = "possibility"


class Loss(StrEnum):
    SQUARED = "squared"
    ABSOLUTE = "absolute"
    WEIGHTED_SQUARED = "weighted-squared"


KINDS_FOR: dict[type, tuple[Kind, ...]] = {
    Binomial: tuple(Kind),
    Normal: (Kind.JEFFREYS, Kind.FIDUCIAL, Kind.POSSIBILITY),
}
LOSSES_FOR: dict[type, tuple[Loss, ...]] = {Binomial: tuple(Loss), Normal: (Loss.SQUARED, Loss.ABSOLUTE)}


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


class Study(NamedTuple):
    model: Binomial | Normal
    methods: tuple[Method, ...]
    level: Fraction
    data: Fraction | None = None
    """A whole number of successes from 0 to n, or the sample mean."""
    hypothesis: Hypothesis | None = None
    loss: Loss | None = None


class Inference(NamedTuple):
    """A compiled spec with `inference` in place of `outcomes`."""

    name: str
    study: Study
    expectations: tuple[Expectation, ...]
