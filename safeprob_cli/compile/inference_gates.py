"""The gates on a statistical model's methods: those under `expect`, and those that hold without being written."""

from collections.abc import Iterator

from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.errors import Faults, KeyPath, refuse, too_large
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.limits.inference import MAX_OVERRUN_TRIALS
from safeprob_cli.model.inference import KINDS_WITH, Aspect, Binomial, Kind, Method, Normal
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.spec.sections.inference import BETA_IN_WORDS, InferenceSpec, MethodGate, MethodGates

_KEY_NEEDED = {Aspect.HYPOTHESIS: "hypothesis", Aspect.BET: "bet", Aspect.OVERRUN: "loss"}
"""The key under `inference` without which there is nothing to judge."""
_LACKS = {
    Aspect.BET: "has no beta prior to price a bet with",
    Aspect.PIVOT: "gives no distribution of the parameter",
    Aspect.OVERRUN: "gives only an interval, and takes no action",
}


def method_gates(spec: InferenceSpec, model: Binomial | Normal, methods: tuple[Method, ...]) -> tuple[Expectation, ...]:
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
        raise too_large(f"`overrun` takes at most {MAX_OVERRUN_TRIALS} trials", path, on_key=True)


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
