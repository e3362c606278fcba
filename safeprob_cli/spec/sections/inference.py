"""A spec with `inference` in place of `outcomes`: a statistical model, and the methods to judge on it."""

import re
from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from safeprob_cli.errors import refuse
from safeprob_cli.labels import fold
from safeprob_cli.limits import inference as limits
from safeprob_cli.model.inference import EstimationLoss, Kind
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node, unexpected
from safeprob_cli.spec.validation import (
    MayBeEmpty,
    ReadBy,
    Section,
    ShownAs,
    Word,
    as_validator,
    by_one_key,
    by_shape,
    prepared,
)
from safeprob_cli.spec.values import Named, Number, NumberShape, RangeShape, Stretch, Text

BETA_IN_WORDS = re.compile(r"beta\s*(\(.*)?")
"""How people write a beta prior, which YAML cuts at its comma inside brackets."""


def within(node: Node, low: Fraction | int, high: Fraction | int) -> Fraction:
    value = numbers.number(node)
    if not low <= value <= high:
        raise unexpected(node, f"a number from {float(low):.13g} to {float(high):.13g}")
    return value


def whole_number(node: Node, what: str, low: int, high: int) -> int:
    """`18/18` and `100%` equal 1, but nobody who types them means that."""
    value = numbers.number(node)
    wanted = f"a whole number from {low} to {high:.13g}"
    if "/" in node or "%" in node:
        raise unexpected(node, wanted, (), f"write the number of {what} alone, with no / or %")
    if not low <= value <= high or value.denominator != 1:
        raise unexpected(node, wanted)
    return int(value)


def _bounded_number(node: Node) -> Fraction:
    return within(node, -limits.MAX_INFERENCE_MAGNITUDE, limits.MAX_INFERENCE_MAGNITUDE)


def _level(node: Node) -> Fraction:
    numbers.level(node)
    return within(node, *limits.INFERENCE_LEVEL_RANGE)


def _prior_parameter(node: Node) -> tuple[str, Fraction]:
    """As typed, for the method's name, and as a number."""
    return str(node), within(node, *limits.PRIOR_RANGE)


def _two_parameters(node: Node) -> Node:
    if not isinstance(node, list) or len(node) != 2:
        raise refuse("a beta prior is two numbers, [a, b]")
    return node


def _without_beta_in_words(node: Node) -> Node:
    for index, item in enumerate(node if isinstance(node, list) else ()):
        if isinstance(item, str) and BETA_IN_WORDS.fullmatch(fold(item)):
            raise refuse("a beta prior is listed as {beta: [a, b]}", (index,), "for beta(2, 3), write {beta: [2, 3]}")
    return node


def _without_cut_names(node: Node) -> Node:
    for name in node if isinstance(node, dict) else ():
        if BETA_IN_WORDS.fullmatch(fold(name)) and name.count("(") > name.count(")"):
            hint = 'put quotes around it, as in "beta(2, 3)"'
            raise refuse("this method's name is cut short at its comma", (name,), hint, on_key=True)
    return node


class BinomialModel(Section):
    binomial: Annotated[int, ReadBy(NumberShape, lambda node: whole_number(node, "trials", 1, limits.MAX_TRIALS))]
    """The number of trials."""


class NormalSample(Section):
    n: Annotated[int, ReadBy(NumberShape, lambda node: whole_number(node, "draws", 1, limits.MAX_SAMPLE_SIZE))]
    """The number of draws."""
    sd: Annotated[Fraction, ReadBy(NumberShape, lambda node: within(node, *limits.SD_RANGE))]
    """The standard deviation of one draw."""


class NormalModel(Section):
    normal: NormalSample
    """The mean of n draws with known standard deviation."""


_MODEL_FORMS = by_one_key({"binomial": BinomialModel, "normal": NormalModel}, "{binomial: N} or {normal: ...}")
PriorParameter = Annotated[tuple[str, Fraction], ReadBy(NumberShape, _prior_parameter)]


class BetaPrior(Section):
    beta: Annotated[list[PriorParameter], prepared(_two_parameters), ShownAs(RangeShape)]
    """The two parameters of a beta prior."""


MethodWord = Annotated[Kind, Word("method", unlisted=[Kind.BETA])]


MethodEntry = Annotated[MethodWord | BetaPrior, by_shape({dict: BetaPrior}, MethodWord)]


class HypothesisEntry(Section):
    inside: Stretch | None = None
    """The parameter lies in [low, high]."""
    outside: Stretch | None = None
    """The parameter lies outside [low, high]."""

    def check(self) -> None:
        self.one_of("inside", "outside")


class PayoffEntry(Section):
    frequency: Annotated[
        tuple[Fraction, Fraction], ReadBy(RangeShape, lambda node: numbers.ends(node, (), numbers.probability))
    ]
    """It applies if the share of successes lies in [low, high]."""
    gain: Annotated[Fraction, ReadBy(NumberShape, _bounded_number)]
    """What is then gained; a loss is negative."""


class InferenceSection(Section):
    model: Annotated[BinomialModel | NormalModel, _MODEL_FORMS]
    """How the data arise."""
    data: Number | None = None
    """The number of successes, or the sample mean."""
    methods: Annotated[list[MethodEntry], prepared(_without_beta_in_words)] | None = None
    """The methods to judge; if left out, every named posterior and contour that fits the model."""
    level: Annotated[Fraction, ReadBy(NumberShape, _level)] = Fraction(95, 100)
    """The level of intervals and of belief; 0.95 if left out."""
    hypothesis: HypothesisEntry | None = None
    """A set of parameter values, to test for false confidence."""
    loss: Annotated[EstimationLoss, Word("loss")] | None = None
    """The loss that each method's action minimises."""
    bet: list[PayoffEntry] | None = None
    """The payoffs of a bet on the frequency of successes, for each beta prior to price."""

    @field_validator("data", mode="before")
    @classmethod
    def _data_fit_the_model(cls, node: Node, info: ValidationInfo) -> Node:
        model = info.data.get("model")
        if isinstance(model, BinomialModel):
            as_validator(lambda text: whole_number(text, "successes", 0, model.binomial))(node)
        elif isinstance(model, NormalModel):
            as_validator(_bounded_number)(node)
        return node

    def check(self) -> None:
        if self.methods is not None and not 0 < len(self.methods) <= limits.MAX_METHODS:
            raise refuse(f"there must be between 1 and {limits.MAX_METHODS} methods", ("methods",))
        if self.bet is not None and not 0 < len(self.bet) <= limits.MAX_PAYOFFS:
            raise refuse(f"there must be between 1 and {limits.MAX_PAYOFFS} payoffs", ("bet",))


MethodVerdict = Annotated[Literal[Verdict.SAFE, Verdict.UNSAFE], Word("verdict")]


class MethodGates(Section):
    coverage: MethodVerdict | None = None
    """Safe if intervals reach their level at every parameter value."""
    hypothesis: MethodVerdict | None = None
    """Safe if the chance of false confidence is at most 1 - `level`."""
    bet: MethodVerdict | None = None
    """Safe if at every parameter value the bet gains on average what the prior promises."""
    pivot: MethodVerdict | None = None
    """Safe if the posterior chance below the true parameter is uniform."""
    overrun: MethodVerdict | None = None
    """Safe if, with chance at least `level`, the action's loss is within its expected loss over 1 - `level`."""

    def check(self) -> None:
        if not self.model_fields_set:
            raise refuse("a key such as `coverage` is needed here", (), "write {coverage: safe}, or just safe")


MethodGate = Annotated[MethodVerdict | MethodGates, by_shape({dict: MethodGates}, MethodVerdict)]


class InferenceSpec(Section):
    name: Text | None = None
    """The title of the report; the file's stem if left out."""
    inference: InferenceSection
    """A statistical model, and the methods to judge on it."""
    expect: Annotated[Named[MethodGate], prepared(_without_cut_names), MayBeEmpty(dict)] = Field(default_factory=dict)
    """Gates for each method."""
