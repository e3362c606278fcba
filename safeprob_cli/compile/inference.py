"""A spec with `inference` in place of `outcomes`."""

from collections.abc import Mapping
from fractions import Fraction

from safeprob_cli.compile.gathering import read_entries, read_items
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.model import inference as declared
from safeprob_cli.model.inference import Binomial, Hypothesis, Inference, Kind, Method, Normal, Study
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
    NormalModel,
)

PATH = ("inference",)


def compile_inference(spec: InferenceSpec, name: str) -> Inference:
    """Raises InputError where a key does not fit the model."""
    section = spec.inference
    model = _model(section.model)
    with Faults() as faults:
        with faults.catch():
            hypothesis = None if section.hypothesis is None else _hypothesis(section.hypothesis, model)
        if section.loss is not None:
            with faults.catch():
                _check_fits(section.loss, model, declared.LOSSES_FOR[type(model)], (*PATH, "loss"))
        methods = _methods(section.methods, model)
        gates = _gates(spec.expect, methods, section.hypothesis is not None)
    return Inference(name, Study(model, methods, section.level, section.data, hypothesis, section.loss), gates)


def _model(entry: BinomialModel | NormalModel) -> Binomial | Normal:
    if isinstance(entry, BinomialModel):
        return Binomial(entry.binomial)
    return Normal(entry.normal.n, entry.normal.sd)


def _check_fits(name: str, model: Binomial | Normal, fitting: tuple[str, ...], path: KeyPath) -> None:
    if name not in fitting:
        kind = type(model).__name__.lower()
        raise refuse(f"{cite(name)} does not fit the {kind} model", path, f"use one of {', '.join(fitting)}")


def _hypothesis(entry: HypothesisEntry, model: Binomial | Normal) -> Hypothesis:
    side = entry.one_of("inside", "outside")
    ends = entry.inside or entry.outside
    assert ends is not None
    least, most = (0, 1) if isinstance(model, Binomial) else (-declared.MAX_MAGNITUDE, declared.MAX_MAGNITUDE)
    for index, end in enumerate(ends):
        if isinstance(end, Fraction) and not least <= end <= most:
            message = f"expected a number from {least:.13g} to {most:.13g}, found {short(end, 12)}"
            raise refuse(message, (*PATH, "hypothesis", side, index))
    return Hypothesis(side == "inside", *ends)


def _methods(entries: list[MethodEntry] | None, model: Binomial | Normal) -> tuple[Method, ...]:
    fitting = declared.KINDS_FOR[type(model)]
    if entries is None:
        return tuple(Method(kind.value, kind) for kind in fitting if kind is not Kind.BETA)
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


def _gated(name: str, names: Labels, path: KeyPath) -> str:
    is_a_method = fold(name) in tuple(Kind) or BETA_IN_WORDS.fullmatch(fold(name))
    if is_a_method and not names.matches(name):
        raise refuse(f"{cite(name)} is not under `methods`", path, suggest(name, names.names), on_key=True)
    return names[names.index(name, "method", path, on_key=True)]


def _gates(
    section: Mapping[str, MethodGate], methods: tuple[Method, ...], has_hypothesis: bool
) -> tuple[Expectation, ...]:
    names = Labels(method.name for method in methods)
    if not section:
        return tuple(
            Expectation(name, "coverage", Verdict.SAFE, (*PATH, "methods", index))
            for index, name in enumerate(names.names)
        )

    def read(name: str, gate: MethodGate, path: KeyPath) -> list[Expectation]:
        method = _gated(name, names, path)
        if not isinstance(gate, MethodGates):
            return [Expectation(method, None, gate, path)]
        if gate.hypothesis is not None and not has_hypothesis:
            raise refuse("there is no `hypothesis` under `inference`", (*path, "hypothesis"), on_key=True)
        return [Expectation(method, aspect, verdict, (*path, aspect)) for aspect, verdict in gate if verdict]

    return tuple(gate for part in read_entries(section, ("expect",), read) for gate in part)
