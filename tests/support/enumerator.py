"""A slow checker that shares no code with safeprob: it lists every extreme pair of selectors.

A game has variables x and y, and each of its events is a list of outcomes.
"""

import itertools
import math
import random
from collections import Counter, defaultdict
from fractions import Fraction
from typing import NamedTuple

from hypothesis import strategies as st

ZERO, ONE = Fraction(0), Fraction(1)
ENDS = [ZERO, Fraction(1, 4), Fraction(1, 3), Fraction(1, 2), Fraction(9, 10), ONE]
OUTCOMES = [("0", "a"), ("0", "b"), ("1", "a"), ("1", "b"), ("1", "c")]
VARIABLES = {"x": ["0", "1"], "y": ["a", "b", "c"]}


class Selector(NamedTuple):
    depends_on: list | None
    rules: list
    """Each is (outcomes or None, message or None, {option: (low, high)})."""


class Game(NamedTuple):
    weights: dict
    messages: dict
    """name: (outcomes, whether x is revealed)."""
    message_selector: Selector
    tasks: dict
    """name: a variable, or the outcomes of an event."""
    task_selector: Selector | None
    updates: dict


def name_of(outcome):
    return f"x={outcome[0]}, y={outcome[1]}"


def event(outcomes):
    return [{"x": x, "y": y} for x, y in outcomes]


def selector_spec(selector):
    rules = [
        {
            "when": ({} if when is None else {"not": {"not": event(when)}}) | ({"message": sent} if sent else {}),
            "choose": {option: list(ends) for option, ends in choose.items()},
        }
        for when, sent, choose in selector.rules
    ]
    return {"rules": rules} | ({} if selector.depends_on is None else {"depends_on": selector.depends_on})


def spec_of(game):
    weights = defaultdict(dict)
    for (x, y), weight in game.weights.items():
        weights[x][y] = weight
    return {
        "outcomes": VARIABLES,
        "marginal": {"weights": weights},
        "messages": {m: {"when": event(when), "reveal": ["x"] * shown} for m, (when, shown) in game.messages.items()},
        "message_selector": selector_spec(game.message_selector),
        "tasks": {name: task if isinstance(task, str) else event(task) for name, task in game.tasks.items()},
        "task_selector": "fixed" if game.task_selector is None else selector_spec(game.task_selector),
        "updates": game.updates,
        "tolerance": 0,
    }


def games(task_selectors=True):
    return st.integers(0, 2**32).map(lambda seed: random_game(random.Random(seed), task_selectors))


def random_game(rng, task_selectors=True):
    """Even weights, forced messages and classes of one outcome are all common, as ties and zeros breed bugs."""

    def some(items, least=1):
        return rng.sample(items, rng.randint(least, min(4, len(items))))

    def choose(options, narrow):
        if narrow and rng.random() < 0.3:
            return {rng.choice(options): (ONE, ONE)}
        chosen = {option: tuple(sorted(rng.choices(ENDS, k=2))) for option in some(options)[:2]}
        return chosen if narrow else {option: (ZERO, high) for option, (_, high) in chosen.items()}

    live = some(OUTCOMES, 2)
    sizes = rng.choice([[1], [1, 2], [1, 1, 2, 3, 7, 2**61 + 1, 10**30 + 7]])
    weights = {outcome: rng.choice(sizes) for outcome in live}
    messages = {name: (some(live), rng.random() < 0.25) for name in "rs"}
    left = [outcome for outcome in live if all(outcome not in when for when, _ in messages.values())]
    if left or rng.random() < 0.5:
        messages["t"] = (list(dict.fromkeys(left + some(live))), False)
    rules = []
    for _ in range(rng.randint(0, 2)):
        when = some(live)
        true = [m for m, (outcomes, _) in messages.items() if set(when) <= set(outcomes)]
        rules.append((when, None, choose(true or list(messages), bool(true))))
    tied = rng.choice([None, None, None, ["x"], ["y"], [], ["x", "y"], ["x", "y"]])
    tasks = dict(some([("y", "y"), ("x", "x"), ("e", tuple(some(OUTCOMES)))], 1 + task_selectors))
    asking = None
    if task_selectors:
        conditions = [
            (rng.choice([None, some(live)]), rng.choice([None, rng.choice(list(messages))]))
            for _ in range(rng.randint(0, 2))
        ]
        classes = rng.choice([None, None, ["x"], ["y"], [], ["x", "y"], ["report"], ["message", "x"]])
        asking = Selector(classes, [(*condition, choose(list(tasks), True)) for condition in conditions])
    updates = {"joined": {"coarsen": {"g": ["r", "s"]}}, "kept": {"keep": ["x"]}, "fair": {"pretend": "uniform"}}
    game = Game(weights, messages, Selector(tied, rules), tasks, asking, updates)
    updates["even"] = {"table": even_table(game)}
    return game


def outcomes_by_report(game):
    outcomes = defaultdict(list)
    for outcome, _, report in cells_of(game):
        outcomes[report].append(outcome)
    return outcomes


def even_table(game):
    """An update that takes the outcomes of each report as equally likely."""
    table = defaultdict(lambda: defaultdict(dict))
    for report, outcomes in outcomes_by_report(game).items():
        for x, y in outcomes:
            table[report][x][y] = Fraction(1, len(outcomes))
    return table


def cells_of(game):
    """Triples of an outcome, a message and the report's name."""
    return [
        (outcome, message, f"{message}(x={outcome[0]})" if shown else message)
        for message, (when, shown) in game.messages.items()
        for outcome in sorted(when)
    ]


def vertices(ranges):
    """Of the distributions whose chances lie in these ranges: all but one chance are at an end."""
    found = set()
    for free in ranges:
        others = [option for option in ranges if option != free]
        for ends in itertools.product(*(ranges[option] for option in others)):
            point = dict(zip(others, ends, strict=True)) | {free: 1 - sum(ends, ZERO)}
            if all(low <= point[option] <= high for option, (low, high) in ranges.items()):
                found.add(tuple(sorted(point.items())))
    return [dict(point) for point in sorted(found)]


def allowed(selector, points, options, true=lambda point, option: True):
    """The class of each point, which is (outcome, message, report), and each class's range for each option."""
    classes, ranges = {}, defaultdict(lambda: dict.fromkeys(options, (ZERO, ONE)))
    for point in points:
        known = {"x": point[0][0], "y": point[0][1], "message": point[1], "report": point[2]}
        classes[point] = own = point if selector.depends_on is None else tuple(map(known.get, selector.depends_on))
        applying = (
            c for when, sent, c in selector.rules if (when is None or point[0] in when) and sent in (None, point[1])
        )
        rule = next(applying, {})
        for option, (low, high) in ranges[own].items():
            least, most = rule.get(option, (ZERO, ONE))
            ranges[own][option] = max(low, least), min(high, most if true(point, option) else ZERO)
    return classes, ranges


def message_ranges(game):
    points = [(outcome, None, None) for outcome in game.weights]
    return allowed(game.message_selector, points, game.messages, lambda p, m: p[0] in game.messages[m][0])


def extremes(classes, ranges):
    """Every extreme selector, as the chances at each point."""
    for choice in itertools.product(*map(vertices, ranges.values())):
        of_class = dict(zip(ranges, choice, strict=True))
        yield {point: of_class[own] for point, own in classes.items()}


def joints(game):
    whole = sum(game.weights.values())
    return [
        {cell: game.weights[cell[0]] * selector[cell[0], None, None][cell[1]] / whole for cell in cells_of(game)}
        for selector in extremes(*message_ranges(game))
    ]


def task_ranges(game, extreme_joints):
    possible = [cell for cell in cells_of(game) if any(joint[cell] for joint in extreme_joints)]
    return allowed(game.task_selector or Selector([], []), possible, game.tasks)


def size_of(game):
    """The number of extreme pairs of selectors."""
    found = joints(game)
    return len(found) * math.prod(len(vertices(r)) for r in task_ranges(game, found)[1].values())


def members(game, task):
    """The masses of the cells together with the task being asked, under every extreme pair of selectors."""
    found = joints(game)
    askings = {tuple((c, s[c][task]) for c in s) for s in extremes(*task_ranges(game, found))}
    return [{cell: joint[cell] * chance for cell, chance in asking} for joint in found for asking in askings]


def value_of(game, task, outcome):
    definition = game.tasks[task]
    if isinstance(definition, str):
        return outcome["xy".index(definition)]
    return "yes" if outcome in definition else "no"


def distribution(game, task, masses):
    """Of the task's value, given some pairs of an outcome and its mass; empty if they have none."""
    found = defaultdict(Fraction)
    for outcome, mass in masses:
        if mass:
            found[value_of(game, task, outcome)] += mass
    return {value: mass / sum(found.values()) for value, mass in found.items()}


def forecasts(game, update, task):
    """Each group of reports, and its prediction."""
    outcomes, groups = outcomes_by_report(game), defaultdict(list)
    options = Counter(outcome for outcome, _, _ in cells_of(game))
    if update in ("fair", "even"):
        weights = {o: Fraction(game.weights[o], options[o]) if update == "fair" else ONE for o in options}
        said = {report: distribution(game, task, [(o, weights[o]) for o in own]) for report, own in outcomes.items()}
        for report, prediction in said.items():
            groups[frozenset(prediction.items())].append(report)
        return {tuple(reports): said[reports[0]] for reports in groups.values()}
    for report, own in outcomes.items():
        keys = {"naive": report, "marginal": None, "joined": report == "t", "kept": frozenset(x for x, _ in own)}
        groups[keys[update]].append(report)
    unions = {tuple(reports): set().union(*map(outcomes.get, reports)) for reports in groups.values()}
    return {g: distribution(game, task, [(o, Fraction(game.weights[o])) for o in union]) for g, union in unions.items()}


def truths(game, task, extreme_members, reports):
    """The task's distribution given some reports, under each extreme member that can send one."""
    found = (
        distribution(game, task, [(c[0], m) for c, m in member.items() if c[2] in reports])
        for member in extreme_members
    )
    return [truth for truth in found if truth]


def gap(prediction, distributions):
    return max((abs(d.get(v, 0) - prediction.get(v, 0)) for d in distributions for v in d | prediction), default=ZERO)
