"""`message_selector` and `task_selector`."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.compile.events import cells, holds, outcomes_in
from safeprob_cli.compile.outcomes import name_outcomes
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import Faults, KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import MessageSelector, TaskSelector
from safeprob_cli.model.space import Interval
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import distinct, find_pairs, pairs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, filled, sums
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields, items, word

MAX_TASK_CHANCES = 2**24
"""Of task rules times tasks."""

_Chosen = dict[int, Interval]
"""A rule's `choose`: the range of the chance of each option that it names."""


def read_message_selector(scope: Scope, node: Node) -> MessageSelector:
    path = ("message_selector",)
    if isinstance(node, str):
        word(node, path, "selector", ("unknown",))
    faults = Faults()
    found = {} if isinstance(node, str) else fields(node, path, models.MessageSelector, faults)
    if scope.from_file and (others := [key for key in ("depends_on", "rules") if key in found]):
        hint = "say what else is known under `assume`"
        raise refuse("with a data file the selector takes only `bias`", (*path, others[0]), hint, on_key=True)
    bias, grid = None, None
    with faults.catch():
        bias = shapes.number_or_infinity(found.get("bias", "inf"), (*path, "bias"), least=1)
    with faults.catch():
        grid = scope.grid(found["depends_on"], (*path, "depends_on")) if "depends_on" in found else None
    with faults.catch():
        selector = message_rules(scope, found.get("rules", []), (*path, "rules"))
    faults.settle()
    selector = selector._replace(bias=bias if isinstance(bias, Fraction) else None)
    if grid is None:
        return selector
    tie = distinct(grid.of(np.arange(scope.outcomes.size)))[1]
    return selector._replace(tie=tie, depends_on=tuple(variable.name for variable in grid.variables))


def message_rules(scope: Scope, node: Node, path: KeyPath, *, ranges: bool = True) -> MessageSelector:
    """The selector that these rules alone describe."""

    def where(event: Node, at: KeyPath) -> Indices:
        return outcomes_in(scope, event, at)

    rule, choices = _rules(node, path, where, scope.outcomes.size, scope.names("message"), "message", ranges)
    reports = scope.need_reports()
    rule_of, option, low, high, scale = _flatten(choices, path)
    place = find_pairs(rule_of, option, rule[reports.cell_outcome], reports.message[reports.cell_report])
    cell_low, cell_high = np.append(low, filled(1, 0))[place], np.append(high, filled(1, scale))[place]
    selector = MessageSelector(cell_low, cell_high, scale, rule)
    if choices and scope.live is not None:
        _check_rules_can_be_met(scope, scope.live, selector, choices, path)
    return selector


def _rules(
    node: Node,
    path: KeyPath,
    where: Callable[[Node, KeyPath], Indices],
    size: int,
    options: Labels,
    kind: str,
    ranges: bool = True,
) -> tuple[Indices, list[_Chosen]]:
    """The first rule that holds at each of `size` points, or -1; and what each rule chooses."""
    first = np.full(size, -1)

    def read(index: int, rule: Node, at: KeyPath) -> _Chosen:
        faults = Faults()
        found = fields(rule, at, models.Rule)
        with faults.catch():
            points = where(found.get("when", {}), (*at, "when"))
            first[points[first[points] < 0]] = index
        with faults.catch():
            chosen = _choices(found["choose"], (*at, "choose"), options, kind, ranges)
        faults.settle()
        return chosen

    listed = items(node, path, "a list of rules")
    return first, each(read, ((index, *rule) for index, rule in enumerate(listed)))


def _choices(node: Node, path: KeyPath, options: Labels, kind: str, ranges: bool) -> _Chosen:
    chosen: _Chosen = {}

    def entry(name: str, item: Node, at: KeyPath) -> None:
        option = options.index(name, kind, at, on_key=True)
        if option in chosen:
            raise refuse(f"{cite(name)} is listed twice", at, on_key=True)
        chosen[option] = low, high = shapes.chance(item, at)
        if low != high and not ranges:
            raise refuse("a pretended selector needs a number here, not a range", at)

    each(entry, entries(node, path, f"a mapping of {kind}s to chances"))
    least, most = (sum((ends[side] for ends in chosen.values()), Fraction(0)) for side in (0, 1))
    if least > 1 or (most < 1 and len(chosen) == len(options)):
        bound = f"at least {short(least, 12)}" if least > 1 else f"at most {short(most, 12)}"
        hint = "write fractions such as 1/3, or leave one option out to give it the rest"
        raise refuse(f"no selector can meet this rule: its chances sum to {bound}, not 1", path, hint)
    return chosen


def _flatten(choices: Sequence[_Chosen], path: KeyPath) -> tuple[Indices, Indices, Exact, Exact, int]:
    """Each named option's rule, index and range, sorted, and the ranges' denominator."""
    named = [(rule, option) for rule, chosen in enumerate(choices) for option in sorted(chosen)]
    ends, scale = common_scale([end.as_integer_ratio() for r, o in named for end in choices[r][o]], path)
    rule, option = np.array(named, dtype=np.int64).reshape(-1, 2).T
    return rule, option, ends[::2], ends[1::2], scale


def _check_rules_can_be_met(
    scope: Scope, live: Mask, selector: MessageSelector, choices: Sequence[_Chosen], path: KeyPath
) -> None:
    """A rule cannot ask for a message that is false, and must leave the true ones all the chance."""
    reports, size = scope.need_reports(), scope.outcomes.size
    asked = np.array([sum(low > 0 for low, _ in chosen.values()) for chosen in choices] + [0])
    lying = sums(selector.low > 0, reports.cell_outcome, size) < asked[selector.rule]
    most = sums(selector.high, reports.cell_outcome, size)
    broken = np.flatnonzero(live & (lying | (most < selector.scale)))

    def explain(rule: int) -> None:
        outcomes = broken[selector.rule[broken] == rule]
        outcomes = outcomes[np.argsort(~lying[outcomes], kind="stable")]
        subject = name_outcomes(scope, outcomes[:1])
        if lying[outcomes[0]]:
            true = reports.message[reports.cell_report[reports.cell_outcome == outcomes[0]]]
            false = next(option for option, (low, _) in choices[rule].items() if low and option not in true)
            cause = f"{cite(reports.messages[false])} is not true of {subject}"
        else:
            chance = short(Fraction(most.item(outcomes[0]), selector.scale))
            cause = f"the messages that are true of {subject} get a chance of at most {chance} in all"
        raise refuse(f"no selector can meet this rule: {cause}", (*path, rule), "narrow the rule with `when`")

    each(explain, zip(distinct(selector.rule[broken])[0].tolist()))


def read_task_selector(scope: Scope, node: Node) -> TaskSelector:
    path = ("task_selector",)
    fixed = isinstance(node, str) and word(node, path, "selector", ("fixed", "unknown")) == "fixed"
    faults = Faults()
    found = {} if isinstance(node, str) else fields(node, path, models.TaskSelector, faults)
    tie, names = None, tuple[str, ...]()
    with faults.catch():
        if fixed or "depends_on" in found:
            tie, names = _task_classes(scope, found.get("depends_on", []), (*path, "depends_on"))
    with faults.catch():
        points, tasks = cells(scope), scope.names("task")

        def where(event: Node, at: KeyPath) -> Indices:
            return np.flatnonzero(holds(scope, event, at, points))

        rule, choices = _rules(found.get("rules", []), (*path, "rules"), where, len(points.outcome), tasks, "task")
    faults.settle()
    shape = len(choices) + 1, len(tasks)
    if shape[0] * shape[1] > MAX_TASK_CHANCES:
        raise refuse(f"rules times tasks may be at most {MAX_TASK_CHANCES:,}", (*path, "rules"), on_key=True)
    rule_of, option, named_low, named_high, scale = _flatten(choices, path)
    high = filled(shape[0] * shape[1], scale).reshape(shape)
    low = high * 0
    low[rule_of, option], high[rule_of, option] = named_low, named_high
    return TaskSelector(low, high, scale, rule % shape[0], tie, names, fixed)


def _task_classes(scope: Scope, node: Node, path: KeyPath) -> tuple[Indices, tuple[str, ...]]:
    grid = scope.grid(node, path, beside=("message", "report"))
    reports, names = scope.need_reports(), tuple(name for name, _ in shapes.texts(node, path))
    seen = np.zeros(reports.cells, dtype=np.int64)
    if "report" in names or "message" in names:
        seen = reports.cell_report if "report" in names else reports.message[reports.cell_report]
    return pairs(seen, grid.of(reports.cell_outcome))[2], names
