"""`assume` and `claims`."""

from fractions import Fraction

import numpy as np

from safeprob_cli.compile.events import cells, holds, in_words, keys_of
from safeprob_cli.compile.scope import RESERVED, Scope
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import Faults, KeyPath, each, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.model.space import Variable
from safeprob_cli.numerals import parse, short
from safeprob_cli.numerics.ratios import Exact, times
from safeprob_cli.spec import models
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, items, number, one_key, text

BOUNDS = ("equals", "at_least", "at_most", "above", "below")


def read_assumptions(scope: Scope, node: Node) -> tuple[LinearStatement, ...]:
    def read(item: Node, path: KeyPath) -> LinearStatement:
        for strict, instead in (("above", "at_least"), ("below", "at_most")):
            if isinstance(item, dict) and strict in item:
                raise refuse(f"'{strict}' is for claims only", (*path, strict), f"use {instead}", on_key=True)
        statement = _statement(scope, "", fields(item, path, models.Assumption), path)
        if not statement.bounds:
            raise refuse("this assumes nothing", path, "add equals, at_least or at_most")
        return statement

    return tuple(each(read, items(node, ("assume",), "a list of statements")))


def read_claims(scope: Scope, node: Node) -> tuple[LinearStatement, ...]:
    def read(name: str, item: Node, path: KeyPath) -> LinearStatement:
        return _statement(scope, name, fields(item, path, models.Claim), path)

    return tuple(each(read, entries(node, ("claims",), "a mapping of names to statements")))


def _statement(scope: Scope, name: str, found: dict[str, Node], path: KeyPath) -> LinearStatement:
    kind, faults = one_key(found, ("event", "mean"), path), Faults()
    if "times" in found and "versus" not in found:
        raise refuse("'times' needs `versus`", (*path, "times"), on_key=True)
    with faults.catch():
        factor = number(found.get("times", "1"), (*path, "times"))
    with faults.catch():
        bounds = dict(each(lambda key: (key, number(found[key], (*path, key))), ((k,) for k in found if k in BOUNDS)))
        if kind == "event" and "versus" not in found:
            _check_probabilities(found, bounds, path)
    with faults.catch():
        sides = ["given", "versus"] if "versus" in found else ["given"]
        averages = each(lambda side: _average(scope, found, kind, side, path), zip(sides))
    faults.settle()
    words = [_in_words(found, kind, side) for side in sides]
    phrase = f" - {'' if factor == 1 else f'{short(factor)} * '}".join(words)
    named = [str(found[kind])] if kind == "mean" else keys_of(found[kind])
    named += [key for side in sides for key in keys_of(found.get(side, {}))]
    variables = _variables(scope, named, path)
    about_reports = not {"message", "report", "missing"}.isdisjoint(named)
    versus = averages[1] if "versus" in found else None
    return LinearStatement(
        name, path, averages[0], versus, factor, bounds, kind == "mean", phrase, variables, about_reports
    )


def _variables(scope: Scope, names: list[str], path: KeyPath) -> tuple[Variable, ...]:
    """Those with these names, or all the declared ones if there is but one, or a report is named."""
    if len(scope.outcomes.variables) == 1 or {"message", "report"}.intersection(names):
        return scope.outcomes.variables
    variables = (scope.variable(name, path) for name in names if name not in RESERVED)
    return tuple({variable.name: variable for variable in variables}.values())


def _check_probabilities(found: dict[str, Node], bounds: dict[str, Fraction], path: KeyPath) -> None:
    """`at_most: 5` for 5% would hold whatever the data."""
    for key, bound in bounds.items():
        if not 0 <= bound <= 1:
            hint = f"for a percentage, write {found[key]}%" if 1 < bound <= 100 else None
            raise refuse(f"a probability cannot be {short(bound)}", (*path, key), hint)


def _average(scope: Scope, found: dict[str, Node], kind: str, side: str, path: KeyPath) -> LinearRatio:
    by_task = any("task" in keys_of(found.get(key, "")) for key in ("event", "given", "versus"))
    tasks = range(len(scope.names("task"))) if by_task else [ANY_TASK]
    least, most, scale = Fraction(0), Fraction(1), 1
    numerator, denominator = {}, {}
    for task in tasks:
        points, faults = cells(scope, task), Faults()
        with faults.catch():
            given = holds(scope, found.get(side, {}), (*path, side), points).astype(np.int64)
        with faults.catch():
            if kind == "event":
                value: Exact = holds(scope, found[kind], (*path, kind), points)
            else:
                variable = scope.variable(text(found[kind], (*path, kind), "a variable"), (*path, kind))
                labels, scale = _numeric(variable.labels.names, (*path, kind))
                value = labels[variable.of(points.outcome)]
                least, most = Fraction(int(labels.min()), scale), Fraction(int(labels.max()), scale)
        faults.settle()
        numerator[task], denominator[task] = times(given, value), times(given, scale)
    return LinearRatio(numerator, denominator, least, most)


def _numeric(labels: tuple[str, ...], path: KeyPath) -> tuple[Exact, int]:
    ratios = []
    for label in labels:
        if (value := parse(label)) is None:
            hint = "declare a variable with numeric labels under `derived`"
            raise refuse(f"a mean needs numeric labels, and {cite(label)} is not a number", path, hint)
        ratios.append(value.as_integer_ratio())
    return common_scale(ratios, path)


def _in_words(found: dict[str, Node], kind: str, side: str) -> str:
    given = f" given {in_words(found[side])}" if side in found else ""
    return f"{'P' if kind == 'event' else 'mean'}({in_words(found[kind])}{given})"
