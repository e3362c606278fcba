"""A spec with `inference` in place of `outcomes`."""

from fractions import Fraction

from safeprob_cli.compile.gathering import read_items
from safeprob_cli.compile.inference_gates import method_gates
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.inference import MAX_INFERENCE_MAGNITUDE
from safeprob_cli.model.inference import (
    APPROXIMATE_INTERVALS,
    BETA_PRIORS,
    KINDS_FOR,
    LOSSES_FOR,
    ON_REQUEST,
    Binomial,
    EstimationLoss,
    Hypothesis,
    Inference,
    Kind,
    Method,
    Normal,
    Payoff,
    Study,
)
from safeprob_cli.numerals import short
from safeprob_cli.spec.sections.inference import (
    BetaPrior,
    BinomialModel,
    HypothesisEntry,
    InferenceSpec,
    MethodEntry,
    NormalModel,
    PayoffEntry,
)

PATH = ("inference",)


def compile_inference(spec: InferenceSpec, name: str) -> Inference:
    """Raises InputError where a key does not fit the model."""
    section = spec.inference
    model = _model(section.model)
    with Faults() as faults:
        with faults.catch():
            hypothesis = None if section.hypothesis is None else _hypothesis(section.hypothesis, model)
        methods = _methods(section.methods, model)
        if section.loss is not None:
            with faults.catch():
                _check_loss(section.loss, model, methods)
        with faults.catch():
            bet = () if section.bet is None else _bet(section.bet, model, methods)
        gates = method_gates(spec, model, methods)
    requested = frozenset(ON_REQUEST).intersection(gate.aspect for gate in gates)
    study = Study(model, methods, section.level, section.data, hypothesis, section.loss, bet, requested)
    return Inference(name, study, gates)


def _model(entry: BinomialModel | NormalModel) -> Binomial | Normal:
    if isinstance(entry, BinomialModel):
        return Binomial(entry.binomial)
    return Normal(entry.normal.n, entry.normal.sd)


def _check_fits(name: str, model: Binomial | Normal, fitting: tuple[str, ...], path: KeyPath) -> None:
    if name not in fitting:
        kind = type(model).__name__.lower()
        raise refuse(f"{cite(name)} does not fit the {kind} model", path, f"use one of {', '.join(fitting)}")


def _check_loss(loss: EstimationLoss, model: Binomial | Normal, methods: tuple[Method, ...]) -> None:
    path = (*PATH, "loss")
    _check_fits(loss, model, LOSSES_FOR[type(model)], path)
    if all(method.kind in APPROXIMATE_INTERVALS for method in methods):
        raise refuse("none of these methods takes an action", path, "each gives only an interval", on_key=True)


def _bet(entries: list[PayoffEntry], model: Binomial | Normal, methods: tuple[Method, ...]) -> tuple[Payoff, ...]:
    path = (*PATH, "bet")
    if not isinstance(model, Binomial):
        raise refuse("a bet on the frequency of successes does not fit the normal model", path, on_key=True)
    if not any(method.kind in BETA_PRIORS for method in methods):
        raise refuse("a bet needs a beta prior to price it", path, "list jeffreys under `methods`", on_key=True)

    def read(entry: PayoffEntry, where: KeyPath) -> Payoff:
        payoff = Payoff(*entry.frequency, entry.gain)
        if not payoff.counts(model.n):
            raise refuse(f"no count of {model.n:,} trials has a frequency in this range", (*where, "frequency"))
        return payoff

    return tuple(read_items(entries, path, read))


def _hypothesis(entry: HypothesisEntry, model: Binomial | Normal) -> Hypothesis:
    side = entry.one_of("inside", "outside")
    ends = entry.inside or entry.outside
    assert ends is not None
    least, most = (0, 1) if isinstance(model, Binomial) else (-MAX_INFERENCE_MAGNITUDE, MAX_INFERENCE_MAGNITUDE)
    for index, end in enumerate(ends):
        if isinstance(end, Fraction) and not least <= end <= most:
            message = f"expected a number from {least:.13g} to {most:.13g}, found {short(end, 12)}"
            raise refuse(message, (*PATH, "hypothesis", side, index))
    return Hypothesis(side == "inside", *ends)


def _methods(entries: list[MethodEntry] | None, model: Binomial | Normal) -> tuple[Method, ...]:
    fitting = KINDS_FOR[type(model)]
    if entries is None:
        only_if_listed = (Kind.BETA, *APPROXIMATE_INTERVALS)
        return tuple(Method(kind.value, kind) for kind in fitting if kind not in only_if_listed)
    methods: dict[str, Method] = {}

    def add(entry: MethodEntry, path: KeyPath) -> None:
        if isinstance(entry, BetaPrior):
            (a_as_typed, a), (b_as_typed, b) = entry.beta
            method = Method(f"beta({a_as_typed}, {b_as_typed})", Kind.BETA, (a, b))
        else:
            method = Method(entry.value, entry)
        _check_fits(method.kind, model, fitting, path)
        if method.name in methods:
            raise refuse(f"{cite(method.name)} is listed twice", path)
        methods[method.name] = method

    read_items(entries, (*PATH, "methods"), add)
    return tuple(methods.values())
