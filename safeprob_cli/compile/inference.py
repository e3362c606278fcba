"""A spec with `inference` in place of `outcomes`: its study, and the gates on its methods."""

from collections.abc import Iterator
from fractions import Fraction

from safeprob_cli.compile.gathering import read_entries, read_items
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.limits.inference import MAX_INFERENCE_MAGNITUDE, MAX_OVERRUN_TRIALS
from safeprob_cli.model.inference import (
    APPROXIMATE_INTERVALS,
    BETA_PRIORS,
    KINDS_FOR,
    KINDS_WITH,
    LOSSES_FOR,
    ON_REQUEST,
    Aspect,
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
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerals import short
from safeprob_cli.spec.sections.inference import (
    BETA_IN_WORDS,
    BetaPrior,
    BinomialModel,
    HypothesisEntry,
    InferenceSpec,
    MethodEntry,
    MethodGate,
    MethodGates,
    PayoffEntry,
)

PATH = ("inference",)
_KEY_NEEDED = {Aspect.HYPOTHESIS: "hypothesis", Aspect.BET: "bet", Aspect.OVERRUN: "loss"}
"""The key under `inference` without which there is nothing to judge."""
_LACKS = {
    Aspect.BET: "has no beta prior to price a bet with",
    Aspect.PIVOT: "gives no distribution of the parameter",
    Aspect.OVERRUN: "gives only an interval, and takes no action",
}


def compile_inference(spec: InferenceSpec, name: str) -> Inference:
    """Raises InputError where a key does not fit the model."""
    section = spec.inference
    entry = section.model
    model = Binomial(entry.binomial) if isinstance(entry, BinomialModel) else Normal(entry.normal.n, entry.normal.sd)
    with Faults() as faults:
        with faults.catch():
            hypothesis = None if section.hypothesis is None else _hypothesis(section.hypothesis, model)
        methods = _methods(section.methods, model)
        if section.loss is not None:
            with faults.catch():
                _check_loss(section.loss, model, methods)
        with faults.catch():
            bet = () if section.bet is None else _bet(section.bet, model, methods)
        gates = _method_gates(spec, model, methods)
    requested = frozenset(ON_REQUEST).intersection(gate.aspect for gate in gates)
    study = Study(model, methods, section.level, section.data, hypothesis, section.loss, bet, requested)
    return Inference(name, study, gates)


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


def _method_gates(
    spec: InferenceSpec, model: Binomial | Normal, methods: tuple[Method, ...]
) -> tuple[Expectation, ...]:
    """Every gate of the spec. Raises InputError for one that names nothing to judge."""

    def read(name: str, entry: MethodGate, path: KeyPath) -> list[Expectation]:
        method = _method_named(name, methods, path)
        if not isinstance(entry, MethodGates):
            return [Expectation(method.name, None, entry, path)]
        verdicts = {aspect: verdict for aspect, verdict in entry if verdict is not None}
        with Faults() as faults:
            for aspect in verdicts:
                with faults.catch():
                    _check_aspect(Aspect(aspect), method, spec, model, (*path, aspect))
        return [Expectation(method.name, aspect, verdict, (*path, aspect)) for aspect, verdict in verdicts.items()]

    written = [gate for gates in read_entries(spec.expect, ("expect",), read) for gate in gates]
    return (*written, *_implied_gates(written, spec, methods))


def _method_named(name: str, methods: tuple[Method, ...], path: KeyPath) -> Method:
    names = Labels(method.name for method in methods)
    is_a_method = fold(name) in tuple(Kind) or BETA_IN_WORDS.fullmatch(fold(name))
    if is_a_method and not names.matches(name):
        raise refuse(f"{cite(name)} is not under `methods`", path, suggest(name, names.names), on_key=True)
    return methods[names.index(name, "method", path, on_key=True)]


def _check_aspect(aspect: Aspect, method: Method, spec: InferenceSpec, model: Binomial | Normal, path: KeyPath) -> None:
    if aspect in _KEY_NEEDED and not spec.inference.has(_KEY_NEEDED[aspect]):
        raise refuse(f"there is no `{_KEY_NEEDED[aspect]}` under `inference`", path, on_key=True)
    if method.kind not in KINDS_WITH[aspect]:
        raise refuse(f"{cite(method.name)} {_LACKS[aspect]}", path, on_key=True)
    if aspect is Aspect.OVERRUN and isinstance(model, Binomial) and model.n > MAX_OVERRUN_TRIALS:
        raise refuse(f"`overrun` takes at most {MAX_OVERRUN_TRIALS} trials", path, on_key=True)


def _implied_gates(
    written: list[Expectation], spec: InferenceSpec, methods: tuple[Method, ...]
) -> Iterator[Expectation]:
    """Without `expect`, coverage must be safe. A given hypothesis or bet must be, unless `expect` has a verdict for it.

    A default method that `expect` leaves out is there only for comparison, so the hypothesis is not gated for it.
    """
    section = spec.inference
    for index, method in enumerate(methods):
        gated = {gate.aspect for gate in written if gate.subject == method.name}
        gated_as_a_whole = None in gated
        if gated_as_a_whole:
            continue
        if not written:
            yield Expectation(method.name, "coverage", Verdict.SAFE, ("inference", "methods", index))
        for_comparison = bool(written) and not gated and section.methods is None
        if section.hypothesis is not None and "hypothesis" not in gated and not for_comparison:
            yield Expectation(method.name, "hypothesis", Verdict.SAFE, ("inference", "hypothesis"))
        if section.bet is not None and "bet" not in gated and method.kind in KINDS_WITH[Aspect.BET]:
            yield Expectation(method.name, "bet", Verdict.SAFE, ("inference", "bet"))
