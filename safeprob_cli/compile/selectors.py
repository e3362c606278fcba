"""The rules of any selector; and with them `message_selector`, and the pretended selectors of updates."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.events import EventReader
from safeprob_cli.compile.gathering import need, read_items, read_keyed
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.events import Event
from safeprob_cli.model.problem import MessageSelector
from safeprob_cli.model.space import Grid, Interval
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import distinct, find_pairs, pairs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, filled, sums, times
from safeprob_cli.spec.sections.selectors import MessageSelectorSection, SelectorRule

Chosen = dict[int, Interval]
"""A rule's `choose`: the range of the chance of each option that it names."""


class NamedChances(NamedTuple):
    """Every option that a rule names, sorted by rule and then option, with the ends of its chance over `scale`."""

    rule: Indices
    option: Indices
    low: Exact
    high: Exact
    scale: int


def first_rules(
    rules: Sequence[SelectorRule], path: KeyPath, reader: EventReader, size: int, points_in: Callable[[Event], Indices]
) -> Indices:
    """The first rule whose `when` holds at each of `size` points, or -1."""
    first = np.full(size, -1)
    with Faults() as faults:
        for index, rule in enumerate(rules):
            with faults.catch():
                points = points_in(reader.read(rule.when, (*path, index, "when")))
                left = points[first[points] < 0]
                is_spare_default = not rule.when and all(earlier.when for earlier in rules[:index])
                if len(points) and not len(left) and not is_spare_default:
                    hint = "only the first rule whose `when` holds applies, so move this one up or join the two"
                    raise refuse("this rule never applies, as earlier rules cover its cases", (*path, index), hint)
                first[left] = index
    return first


def read_choices(rules: Sequence[SelectorRule], path: KeyPath, options: Labels, kind: str) -> list[Chosen]:
    """What each rule chooses. `kind` names the options in errors."""
    return read_items(rules, path, lambda rule, where: _chosen(rule.choose, (*where, "choose"), options, kind))


def _chosen(chances: Mapping[str, Interval], path: KeyPath, options: Labels, kind: str) -> Chosen:
    chosen = read_keyed(chances, path, partial(options.index, kind=kind), lambda _, chance, where: chance)
    least = sum((low for low, _ in chosen.values()), Fraction(0))
    most = sum((high for _, high in chosen.values()), Fraction(0))
    if least > 1:
        total = f"at least {short(least, 12)}"
    elif most < 1 and len(chosen) == len(options):
        total = f"at most {short(most, 12)}"
    else:
        return chosen
    hint = "write fractions such as 1/3, or leave one option out to give it the rest"
    raise refuse(f"no selector can meet this rule: its chances sum to {total}, not 1", path, hint)


def named_chances(choices: Sequence[Chosen], path: KeyPath) -> NamedChances:
    named = [(rule, option) for rule, chosen in enumerate(choices) for option in sorted(chosen)]
    ends = [end.as_integer_ratio() for rule, option in named for end in choices[rule][option]]
    numerators, scale = common_scale(ends, path)
    rules, options = np.array(named, dtype=np.int64).reshape(-1, 2).T
    return NamedChances(rules, options, numerators[::2], numerators[1::2], scale)


def bias_of(section: MessageSelectorSection) -> Fraction | None:
    """None for no limit."""
    if isinstance(section, str) or not isinstance(section.bias, Fraction):
        return None
    return section.bias


def read_message_selector(scope: Scope, section: MessageSelectorSection) -> MessageSelector:
    path = ("message_selector",)
    if isinstance(section, str):
        return message_rules(scope, [], path)
    tied_by, by_message = None, {}
    where = (*path, "depends_on")
    with Faults() as faults:
        with faults.catch():
            if isinstance(section.depends_on, dict):
                find = partial(need(scope.messages).index, kind="message")
                by_message = read_keyed(section.depends_on, where, find, lambda _, names, at: scope.grid(names, at))
            elif section.depends_on is not None:
                tied_by = scope.grid(section.depends_on, where)
        selector = message_rules(scope, section.rules, (*path, "rules"))
    selector = selector._replace(bias=bias_of(section), by_message=by_message)
    for message, causes in by_message.items():
        _check_can_be_sent(scope, selector, causes, message)
    if tied_by is None:
        return selector
    _check_can_be_sent(scope, selector, tied_by)
    _, tie = distinct(tied_by.of(np.arange(scope.outcomes.size)))
    return selector._replace(tie=tie, depends_on=tuple(variable.name for variable in tied_by.variables))


def _check_can_be_sent(scope: Scope, selector: MessageSelector, causes: Grid, only: int | None = None) -> None:
    """Outcomes that agree on the causes send a message alike, so none can unless all can. It is then never judged."""
    reports = need(scope.reports)
    _, tie = distinct(causes.of(np.arange(scope.outcomes.size)))
    cells = np.flatnonzero(selector.high > 0)
    message, kind, pair = pairs(reports.message[reports.cell_report[cells]], tie[reports.cell_outcome[cells]])
    is_whole = np.bincount(pair) == np.bincount(tie[need(scope.live)])[kind]
    for silent in sorted(set(message.tolist()) - set(message[is_whole].tolist())):
        if only in (None, silent):
            text = f"under this `depends_on`, {cite(reports.messages[silent])} can never be sent"
            hint = "tied outcomes can only send a message that is true of them all, so list what tells them apart"
            raise refuse(text, ("message_selector", "depends_on"), hint, on_key=True)


def message_rules(
    scope: Scope, rules: Sequence[SelectorRule], path: KeyPath, *, pretended: bool = False
) -> MessageSelector:
    """The selector that these rules and `wrong` describe. A true message that a rule does not name has any chance.

    A `pretended` selector is not bound by `wrong`, and sends a false message only where its rule names one.
    """
    with Faults() as faults:
        with faults.catch():
            rule = first_rules(rules, path, EventReader(scope.variables), scope.outcomes.size, scope.outcomes_in)
        choices = read_choices(rules, path, need(scope.messages), "message")
    reports = need(scope.reports)
    named = named_chances(choices, path)
    # A cell whose rule does not name its message gets the place -1, where the ends 0 and 1 are appended.
    place = find_pairs(named.rule, named.option, rule[reports.cell_outcome], reports.message[reports.cell_report])
    low = np.append(named.low, filled(1, 0))[place]
    high = np.append(named.high, filled(1, named.scale))[place]
    selector = MessageSelector(low, high, named.scale, rule)
    if reports.false is not None and pretended:
        selector = selector._replace(high=np.where(reports.false & (low < high), 0, high))
    if choices and scope.live is not None:
        _check_rules_can_be_met(scope, scope.live, selector, choices, path)
        _check_rules_are_not_idle(scope, rule, choices, path)
    if reports.false is not None and not pretended and scope.live is not None:
        selector = _bound_by_wrong(scope, selector, path)
        _check_rules_can_be_met(scope, scope.live, selector, choices, path)
    return selector


def _bound_by_wrong(scope: Scope, selector: MessageSelector, path: KeyPath) -> MessageSelector:
    """The selector with each false cell's range cut to its message's `wrong`. Raises InputError if none is left."""
    reports, false = need(scope.reports), ~need(scope.reports).true
    message = reports.message[reports.cell_report]
    ends = [end for index in range(len(reports.messages)) for end in reports.wrong.get(index, (0, 1))]
    numerators, scale = common_scale([(1, selector.scale), *(end.as_integer_ratio() for end in ends)], ("messages",))
    factor, least, most = numerators.item(0), numerators[1::2][message], numerators[2::2][message]
    low, high = times(selector.low, factor), times(selector.high, factor)
    low, high = np.where(false, np.maximum(low, least), low), np.where(false, np.minimum(high, most), high)

    least_in_all = sums(low, reports.cell_outcome, scope.outcomes.size)[reports.cell_outcome]
    broken = np.flatnonzero(false & ((low > high) | ((low > 0) & (least_in_all > scale))))
    if not len(broken):
        return selector._replace(low=low, high=high, scale=scale)
    cell = broken.item(0)
    name, outcome = reports.messages[message.item(cell)], reports.cell_outcome[cell : cell + 1]
    subject, rule = scope.name_outcomes(outcome), selector.rule[outcome].item()
    if low[cell] > high[cell]:
        cause = f"for {subject}, it gives {cite(name)} a chance that its `wrong` rules out"
        raise refuse(f"no selector can meet this rule: {cause}", (*path, rule), "narrow the rule with `when`")
    chance = short(Fraction(least_in_all.item(cell), scale))
    cause = f"the messages for {subject} would get a chance of at least {chance} in all"
    hint = "`wrong` is the chance of this one message, so share it among the messages that can be false together"
    raise refuse(f"no selector can meet this chance: {cause}", ("messages", name, "wrong"), hint)


def _check_rules_are_not_idle(scope: Scope, rule: Indices, choices: Sequence[Chosen], path: KeyPath) -> None:
    """Refuse a chance for a message that no outcome under its rule can send: its author meant it to be false."""
    reports = need(scope.reports)
    cell_rule = rule[reports.cell_outcome]
    covered = cell_rule >= 0
    used_rule, used_message, _ = pairs(cell_rule[covered], reports.message[reports.cell_report[covered]])
    used = set(zip(used_rule.tolist(), used_message.tolist(), strict=True))
    with Faults() as faults:
        for index in distinct(used_rule)[0].tolist():
            for message, (_, high) in choices[index].items():
                name = reports.messages[message]
                if not high or (index, message) in used:
                    continue
                # It is no slip if the message is true of a covered outcome that the marginal rules out.
                if name in scope.truths and (rule[scope.outcomes_in(scope.truths[name])] == index).any():
                    continue
                hint = f"if it can be sent falsely, declare it like `{name}: {{when: ..., wrong: [0, 0.2]}}`"
                text = f"{cite(name)} is true of no outcome that this rule covers"
                faults.add(refuse(text, (*path, index, "choose", name), hint, on_key=True))


def _check_rules_can_be_met(
    scope: Scope, live: Mask, selector: MessageSelector, choices: Sequence[Chosen], path: KeyPath
) -> None:
    """A rule cannot ask for a message that is false, and must leave the true ones all the chance."""
    reports = need(scope.reports)
    size = scope.outcomes.size
    demanded = [sum(low > 0 for low, _ in chosen.values()) for chosen in choices]
    demanded_at = np.array([*demanded, 0])[selector.rule]
    must_lie = sums(selector.low > 0, reports.cell_outcome, size) < demanded_at
    room = sums(selector.high, reports.cell_outcome, size)
    broken = np.flatnonzero(live & (must_lie | (room < selector.scale)))
    with Faults() as faults:
        for rule in distinct(selector.rule[broken])[0].tolist():
            hint = "narrow the rule with `when`"
            outcomes = broken[selector.rule[broken] == rule]
            lying = outcomes[must_lie[outcomes]]
            if len(lying):
                true = reports.message[reports.cell_report[reports.cell_outcome == lying[0]]]
                false = next(own for own, (low, _) in choices[rule].items() if low and own not in true)
                cause = f"{cite(reports.messages[false])} is not true of {scope.name_outcomes(lying[:1])}"
                hint += ", or give the message a `wrong` if it can be false"
            else:
                subject = scope.name_outcomes(outcomes[:1])
                chance = short(Fraction(room.item(outcomes[0]), selector.scale))
                cause = f"the messages that {subject} can send get a chance of at most {chance} in all"
            faults.add(refuse(f"no selector can meet this rule: {cause}", (*path, rule), hint))
