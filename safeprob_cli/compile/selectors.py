"""`message_selector` and `task_selector`."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.compile.events import ABOUT_REPORTS, EventReader
from safeprob_cli.compile.rules import Chosen, first_rules, named_chances, read_choices
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import Faults, KeyPath, refuse, too_large
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_TASK_CHANCES
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.problem import MessageSelector, Reports, TaskSelector
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import distinct, find_pairs, pairs
from safeprob_cli.numerics.ratios import Indices, Mask, filled, sums
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.selectors import MessageSelectorSection, SelectorRule, TaskSelectorSection


def bias_of(section: MessageSelectorSection) -> Fraction | None:
    """None for no limit."""
    if isinstance(section, str) or not isinstance(section.bias, Fraction):
        return None
    return section.bias


def read_message_selector(scope: Scope, section: MessageSelectorSection) -> MessageSelector:
    path = ("message_selector",)
    if isinstance(section, str):
        return message_rules(scope, [], path)
    tied_by = None
    with Faults() as faults:
        if section.depends_on is not None:
            with faults.catch():
                tied_by = scope.grid(section.depends_on, (*path, "depends_on"))
        selector = message_rules(scope, section.rules, (*path, "rules"))
    selector = selector._replace(bias=bias_of(section))
    if tied_by is None:
        return selector
    _, tie = distinct(tied_by.of(np.arange(scope.outcomes.size)))
    return selector._replace(tie=tie, depends_on=tuple(variable.name for variable in tied_by.variables))


def message_rules(scope: Scope, rules: Sequence[SelectorRule], path: KeyPath) -> MessageSelector:
    """The selector that these rules alone describe. A message that a rule does not name has any chance."""
    reader = EventReader(scope.variables)

    def outcomes_in(event: Node, where: KeyPath) -> Indices:
        return scope.outcomes_in(reader.read(event, where))

    with Faults() as faults:
        with faults.catch():
            rule = first_rules(rules, path, scope.outcomes.size, outcomes_in)
        choices = read_choices(rules, path, scope.message_names(), "message")
    reports = scope.need_reports()
    named = named_chances(choices, path)
    # A cell whose rule does not name its message gets the place -1, where the ends 0 and 1 are appended.
    place = find_pairs(named.rule, named.option, rule[reports.cell_outcome], reports.message[reports.cell_report])
    low = np.append(named.low, filled(1, 0))[place]
    high = np.append(named.high, filled(1, named.scale))[place]
    selector = MessageSelector(low, high, named.scale, rule)
    if choices and scope.live is not None:
        _check_rules_can_be_met(scope, scope.live, selector, choices, path)
    return selector


def _check_rules_can_be_met(
    scope: Scope, live: Mask, selector: MessageSelector, choices: Sequence[Chosen], path: KeyPath
) -> None:
    """A rule cannot ask for a message that is false, and must leave the true ones all the chance."""
    reports = scope.need_reports()
    size = scope.outcomes.size
    demanded = [sum(low > 0 for low, _ in chosen.values()) for chosen in choices]
    demanded_at = np.array([*demanded, 0])[selector.rule]
    must_lie = sums(selector.low > 0, reports.cell_outcome, size) < demanded_at
    room = sums(selector.high, reports.cell_outcome, size)
    broken = np.flatnonzero(live & (must_lie | (room < selector.scale)))
    with Faults() as faults:
        for rule in distinct(selector.rule[broken])[0].tolist():
            outcomes = broken[selector.rule[broken] == rule]
            lying = outcomes[must_lie[outcomes]]
            if len(lying):
                false = _false_message(reports, choices[rule], int(lying[0]))
                cause = f"{cite(false)} is not true of {scope.name_outcomes(lying[:1])}"
            else:
                subject = scope.name_outcomes(outcomes[:1])
                chance = short(Fraction(room.item(outcomes[0]), selector.scale))
                cause = f"the messages that are true of {subject} get a chance of at most {chance} in all"
            hint = "narrow the rule with `when`"
            faults.add(refuse(f"no selector can meet this rule: {cause}", (*path, rule), hint))


def _false_message(reports: Reports, chosen: Chosen, outcome: int) -> str:
    """A message that the rule demands, though it is not true of the outcome."""
    true = reports.message[reports.cell_report[reports.cell_outcome == outcome]]
    return next(reports.messages[message] for message, (low, _) in chosen.items() if low and message not in true)


def read_task_selector(scope: Scope, section: TaskSelectorSection) -> TaskSelector:
    """`fixed` is a blind choice without rules."""
    path = ("task_selector", "rules")
    fixed = section == "fixed"
    rules: Sequence[SelectorRule] = []
    depends_on: Sequence[str] | None = [] if fixed else None
    if not isinstance(section, str):
        rules, depends_on = section.rules, section.depends_on
    reader = EventReader(scope.variables, ABOUT_REPORTS, scope)

    def cells_in(node: Node, where: KeyPath) -> Indices:
        event = reader.read(node, where)
        return np.flatnonzero(holds(event, scope.cells_for([event])))

    with Faults() as faults:
        with faults.catch():
            tie = None if depends_on is None else _task_classes(scope, depends_on)
        with faults.catch():
            rule = first_rules(rules, path, scope.need_reports().cells, cells_in)
        choices = read_choices(rules, path, scope.task_names(), "task")
    rows, tasks = len(rules) + 1, len(scope.task_names())
    if rows * tasks > MAX_TASK_CHANCES:
        raise too_large(f"rules times tasks may be at most {MAX_TASK_CHANCES:,}", path, on_key=True)
    named = named_chances(choices, path)
    high = filled(rows * tasks, named.scale).reshape(rows, tasks)
    low = high * 0
    low[named.rule, named.option] = named.low
    high[named.rule, named.option] = named.high
    row = np.where(rule < 0, rows - 1, rule)
    return TaskSelector(low, high, named.scale, row, tie, tuple(depends_on or ()), fixed)


def _task_classes(scope: Scope, depends_on: Sequence[str]) -> Indices:
    """A number for each cell, which is the same where the task selector must choose alike."""
    grid = scope.grid(depends_on, ("task_selector", "depends_on"), beside=("message", "report"))
    reports = scope.need_reports()
    if "report" in depends_on:
        seen = reports.cell_report
    elif "message" in depends_on:
        seen = reports.message[reports.cell_report]
    else:
        seen = np.zeros(reports.cells, dtype=np.int64)
    _, _, classes = pairs(seen, grid.of(reports.cell_outcome))
    return classes
