"""A spec with `inference` in place of `outcomes`."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction

from safeprob_cli.errors import Faults, KeyPath, each, refuse, skip
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.model import inference as declared
from safeprob_cli.model.inference import Binomial, Hypothesis, Inference, Kind, Loss, Method, Normal, Study
from safeprob_cli.model.verdicts import Expectation, Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, items, one_key, word

PATH = ("inference",)
_VERDICTS = (Verdict.SAFE, Verdict.UNSAFE)
_BETA = re.compile(r"beta\s*(\(.*)?")


def compile_inference(root: dict[str, Node], name: str, faults: Faults) -> Inference:
    found = fields(root["inference"], PATH, models.Inference, faults)
    model = faults.attempt(lambda: _model(found["model"]), None) if "model" in found else None
    with faults.catch():
        where = (*PATH, "level")
        shapes.level(found.get("level", "0.95"), where)
        level = _within(found.get("level", "0.95"), where, *declared.LEVEL_RANGE)
    if model is None:
        faults.settle()
    assert model is not None
    data = faults.attempt(lambda: _data(found["data"], model), None) if "data" in found else None
    loss = faults.attempt(lambda: _loss(found["loss"], model), None) if "loss" in found else None
    with faults.catch():
        hypothesis = _hypothesis(found["hypothesis"], model) if "hypothesis" in found else None
    with faults.catch():
        methods = _methods(found.get("methods"), model)
        gates = _gates(root.get("expect") or {}, methods, "hypothesis" in found)
    faults.settle()
    return Inference(name, Study(model, methods, level, data, hypothesis, loss), gates)


def _within(node: Node, path: KeyPath, low: Fraction | int, high: Fraction | int) -> Fraction:
    value = shapes.number(node, path)
    if not low <= value <= high:
        raise shapes.unexpected(node, f"a number from {float(low):.13g} to {float(high):.13g}", path)
    return value


def _count(node: Node, path: KeyPath, what: str, low: int, high: int) -> int:
    """`18/18` and `100%` equal 1, but nobody who types them means that."""
    value, wanted = shapes.number(node, path), f"a whole number from {low} to {high:.13g}"
    if "/" in node or "%" in node:
        raise shapes.unexpected(node, wanted, path, f"write the number of {what} alone, with no / or %")
    if not low <= value <= high or value.denominator != 1:
        raise shapes.unexpected(node, wanted, path)
    return int(value)


def _model(node: Node) -> Binomial | Normal:
    path = (*PATH, "model")
    kind = one_key(shapes.mapping(node, path, "{binomial: N} or {normal: ...}"), ("binomial", "normal"), path)
    if kind == "binomial":
        trials = fields(node, path, models.BinomialModel)[kind]
        return Binomial(_count(trials, (*path, kind), "trials", 1, declared.MAX_TRIALS))
    sample = fields(fields(node, path, models.NormalModel)[kind], (*path, kind), models.Sample)
    size = _count(sample["n"], (*path, kind, "n"), "draws", 1, declared.MAX_SAMPLE_SIZE)
    return Normal(size, _within(sample["sd"], (*path, kind, "sd"), *declared.SD_RANGE))


def _data(node: Node, model: Binomial | Normal) -> Fraction:
    if isinstance(model, Binomial):
        return Fraction(_count(node, (*PATH, "data"), "successes", 0, model.n))
    return _within(node, (*PATH, "data"), -declared.MAX_MAGNITUDE, declared.MAX_MAGNITUDE)


def _misfit(name: str, model: Binomial | Normal, fitting: tuple[str, ...], path: KeyPath) -> None:
    if name not in fitting:
        kind = type(model).__name__.lower()
        raise refuse(f"{cite(name)} does not fit the {kind} model", path, f"use one of {', '.join(fitting)}")


def _loss(node: Node, model: Binomial | Normal) -> Loss:
    loss = word(node, (*PATH, "loss"), "loss", Loss)
    _misfit(loss, model, declared.LOSSES_FOR[type(model)], (*PATH, "loss"))
    return loss


def _hypothesis(node: Node, model: Binomial | Normal) -> Hypothesis:
    path = (*PATH, "hypothesis")
    found = fields(node, path, models.Hypothesis)
    side = one_key(found, ("inside", "outside"), path)
    most = 1 if isinstance(model, Binomial) else declared.MAX_MAGNITUDE

    def end(item: Node, where: KeyPath) -> Number:
        value = shapes.number_or_infinity(item, where)
        return value if isinstance(value, float) else _within(item, where, 0 if most == 1 else -most, most)

    low, high = shapes.ends(found[side], (*path, side), end)
    if low == math.inf or high == -math.inf:
        raise refuse("this range holds no number", (*path, side))
    return Hypothesis(side == "inside", low, high)


def _is_rest(node: Node, siblings: Iterable[Node]) -> bool:
    """Whether this is the end of a `beta(a, b)` that YAML split at its comma. The start reports the fault."""
    return isinstance(node, str) and node.endswith(")") and "(" not in node and any(map(_is_cut, siblings))


def _is_cut(node: Node) -> bool:
    return isinstance(node, str) and bool(_BETA.fullmatch(fold(node))) and node.count("(") > node.count(")")


def _methods(node: Node | None, model: Binomial | Normal) -> tuple[Method, ...]:
    path, fitting = (*PATH, "methods"), declared.KINDS_FOR[type(model)]
    if node is None:
        return tuple(Method(kind.value, kind) for kind in fitting if kind is not Kind.BETA)
    methods: dict[str, Method] = {}

    def read(item: Node, where: KeyPath) -> None:
        if isinstance(item, dict):
            prior = items(fields(item, where, models.BetaPrior)["beta"], (*where, "beta"), "[a, b]")
            if len(prior) != 2:
                raise refuse("a beta prior is two numbers, [a, b]", (*where, "beta"))
            a, b = each(lambda *part: _within(part[0], part[1], *declared.PRIOR_RANGE), prior)
            method = Method(f"beta({prior[0][0]}, {prior[1][0]})", Kind.BETA, (a, b))
        elif isinstance(item, str) and _BETA.fullmatch(fold(item)):
            _misfit(Kind.BETA, model, fitting, where)
            raise refuse("a beta prior is listed as {beta: [a, b]}", where, "for beta(2, 3), write {beta: [2, 3]}")
        elif _is_rest(item, node):
            raise skip()
        else:
            kind = word(item, where, "method", (kind for kind in Kind if kind is not Kind.BETA))
            method = Method(kind.value, kind)
        _misfit(method.kind, model, fitting, where)
        if methods.setdefault(method.name, method) is not method:
            raise refuse(f"{cite(method.name)} is listed twice", where)

    listed = items(node, path, "a list of methods")
    if not 0 < len(listed) <= declared.MAX_METHODS:
        raise refuse(f"there must be between 1 and {declared.MAX_METHODS} methods", path)
    each(read, listed)
    return tuple(methods.values())


def _gated(name: str, names: Labels, path: KeyPath) -> str:
    if _is_cut(name):
        hint = 'put quotes around it, as in "beta(2, 3)"'
        raise refuse("this method's name is cut short at its comma", path, hint, on_key=True)
    if not names.matches(name) and (fold(name) in tuple(Kind) or _BETA.fullmatch(fold(name))):
        raise refuse(f"{cite(name)} is not under `methods`", path, suggest(name, names.names), on_key=True)
    return names[names.index(name, "method", path, on_key=True)]


def _gates(node: Node, methods: tuple[Method, ...], has_hypothesis: bool) -> tuple[Expectation, ...]:
    names = Labels(method.name for method in methods)
    if not node:
        places = (((*PATH, "methods", index), name) for index, name in enumerate(names.names))
        return tuple(Expectation(name, "coverage", Verdict.SAFE, path) for path, name in places)

    def read(name: str, item: Node, path: KeyPath) -> list[Expectation]:
        if _is_rest(name, node):
            raise skip()
        method = _gated(name, names, path)
        if item == {}:
            raise refuse("`coverage` or `hypothesis` is needed here", path, "write {coverage: safe}, or just safe")
        if not isinstance(item, dict):
            return [Expectation(method, None, word(item, path, "verdict", _VERDICTS), path)]
        if "hypothesis" in item and not has_hypothesis:
            raise refuse("there is no `hypothesis` under `inference`", (*path, "hypothesis"), on_key=True)
        return [
            Expectation(method, aspect, word(verdict, (*path, aspect), "verdict", _VERDICTS), (*path, aspect))
            for aspect, verdict in fields(item, path, models.InferenceGates).items()
        ]

    listed = each(read, entries(node, ("expect",), "a mapping of methods to verdicts"))
    return tuple(gate for part in listed for gate in part)
