"""Random specs with false messages, choices in steps, tasks with `when` and tasks on the message, by brute force.

The constraints are written out here from the meaning of each key, and share no code with safeprob. A cell is a pair
of an outcome and a message, and a member is a row of the cells' masses.
"""

import itertools
import random
from collections import defaultdict
from fractions import Fraction
from types import SimpleNamespace

import numpy as np

from tests.support.enumerator import ENDS, ONE, OUTCOMES, VARIABLES, ZERO, event, name_of
from tests.support.enumerator import vertices as box_vertices
from tests.support.vertices import vertices

MOST_CELLS = 12
LISTS = [[], ["x"], ["y"], ["x", "y"]]


def cell_event(cells):
    return [{"x": x, "y": y, "message": message} for (x, y), message in cells]


def seen_by(variables, outcome):
    return tuple(outcome["xy".index(variable)] for variable in variables)


class Protocol:
    """`spec` is for safeprob, and `joints` has the vertices of its credal set: none if it cannot be met."""

    def __init__(self, seed, messages=3, marginals=("known",)):
        self.rng = rng = random.Random(seed)
        self.live = sorted(rng.sample(OUTCOMES, rng.choice([2, 3, 3, 4])))
        self.weights = {outcome: Fraction(rng.choice([1, 1, 2, 3, 7])) for outcome in self.live}
        self.weights = {outcome: weight / sum(self.weights.values()) for outcome, weight in self.weights.items()}
        self.marginal = rng.choice(marginals)
        self.cells = None
        while self.cells is None or len(self.cells) > MOST_CELLS:
            self._draw_messages([f"m{index}" for index in range(messages)])
        self._draw_selector()
        self._draw_tasks()
        self.spec = {
            "outcomes": VARIABLES,
            "marginal": self._marginal_table(),
            "messages": {
                name: {"when": event(true)} | ({"wrong": list(self.wrong[name])} if name in self.wrong else {})
                for name, true in self.true.items()
            },
            "message_selector": {
                "rules": [{"when": event([o]), "choose": {m: list(ends)}} for o, (m, ends) in self.rules.items()]
            }
            | ({"depends_on": self.depends_on} if self.depends_on not in (None, {}) else {}),
            "tasks": {name: self._task_entry(name) for name in self.tasks},
            "task_selector": self.task_selector,
            "tolerance": 0,
        }
        self.joints = self._joints()

    def _some(self, items, most=3):
        return sorted(self.rng.sample(items, self.rng.randint(1, min(most, len(items)))))

    def _range(self):
        return tuple(sorted(self.rng.choices(ENDS, k=2)))

    def _draw_messages(self, names):
        rng = self.rng
        self.true = {name: self._some(self.live, 3 if len(names) < 5 else 2) for name in names}
        for outcome in self.live:
            if all(outcome not in true for true in self.true.values()):
                self.true[rng.choice(names)].append(outcome)
        chances = [(ZERO, ENDS[1]), (ENDS[1], ENDS[1]), (ENDS[1], ENDS[3]), (ZERO, ONE), (ZERO, ZERO)]
        partial = [name for name in names if len(self.true[name]) < len(self.live)]
        self.wrong = {name: rng.choice(chances) for name in partial if rng.random() < 1 / len(names)}
        self.cells = [(o, m) for m in names for o in self.live if o in self.true[m] or m in self.wrong]

    def _draw_selector(self):
        rng = self.rng
        ruled = [(o, m) for o, m in self.cells if sum(o == other for other, _ in self.cells) > 1 and rng.random() < 0.2]
        self.rules = {o: (m, self._range()) for o, m in ruled if self.wrong.get(m) != (ZERO, ZERO) or o in self.true[m]}
        by_message = {name: rng.choice(LISTS) for name in self.true if rng.random() < 0.4}
        self.depends_on = rng.choice([None, None, by_message, by_message, rng.choice(LISTS)])
        if self.marginal != "known":
            self.depends_on = None
        if self.marginal == "unknown":  # Or else the chance of an outcome could be 0 to meet a rule that it cannot.
            self.rules = {}

    def _draw_tasks(self):
        """A task is the cells at which its event holds, or a variable; beside it, the cells at which it is asked."""
        rng = self.rng
        pairs = list(itertools.product(self.live, self.true))

        def by_outcome():
            chosen = self._some(self.live)
            return [cell for cell in pairs if cell[0] in chosen]

        def by_cell():
            return self._some(pairs, len(pairs) - 1)

        self.tasks, self.when = {}, {}
        for name in ("t", "u", "v")[: rng.randint(1, 3)]:
            self.tasks[name] = rng.choice(["y", by_outcome(), by_outcome(), by_cell()])
            if rng.random() < 0.4:
                self.when[name] = rng.choice([by_outcome(), by_cell()])
        self.task_selector = "fixed"
        if len(self.tasks) - len(self.when) > 1:
            ranged = {"rules": [{"when": event(self.live[:1]), "choose": {self._options[0]: ["1/4", "1/2"]}}]}
            self.task_selector = rng.choice(["fixed", "unknown", {"depends_on": ["message"]}, ranged])

    @property
    def _options(self):
        return [name for name in self.tasks if name not in self.when]

    def _event_of(self, cells):
        outcomes = sorted({outcome for outcome, _ in cells})
        return event(outcomes) if len(cells) == len(outcomes) * len(self.true) else cell_event(cells)

    def _task_entry(self, name):
        task = self.tasks[name]
        predicted = task if task == "y" else self._event_of(task)
        return {"predict": predicted, "when": self._event_of(self.when[name])} if name in self.when else predicted

    def _marginal_range(self, outcome):
        weight = self.weights[outcome]
        ranges = {"known": (weight, weight), "ranges": (weight * 9 / 10, weight * 11 / 10), "unknown": (ZERO, ONE)}
        return ranges[self.marginal]

    def _marginal_table(self):
        table = defaultdict(dict)
        for x, y in self.live:
            low, high = self._marginal_range((x, y))
            table[x][y] = low if low == high else [low, min(high, ONE)]
        return {"probabilities": table}

    def _joints(self):
        column = {cell: index for index, cell in enumerate(self.cells)}
        rows = [(dict.fromkeys(column.values(), 1), 1, 1)]
        for outcome in self.live:
            rows.append(
                ({column[cell]: 1 for cell in self.cells if cell[0] == outcome}, *self._marginal_range(outcome))
            )
        ranges = [((o, m), self.wrong[m]) for o, m in self.cells if o not in self.true[m]]
        for cell, (low, high) in ranges + [((o, m), ends) for o, (m, ends) in self.rules.items()]:
            for share, ends in ((low, (0, None)), (high, (None, 0))):
                rows.append(({column[c]: (c == cell) - share for c in self.cells if c[0] == cell[0]}, *ends))
        lists = self.depends_on if isinstance(self.depends_on, dict) else dict.fromkeys(self.true, self.depends_on)
        for (message, variables), (one, other) in itertools.product(
            lists.items(), itertools.combinations(self.live, 2)
        ):
            if variables is not None and seen_by(variables, one) == seen_by(variables, other):
                signed = ((one, 1), (other, -1))
                terms = {column[o, message]: sign / self.weights[o] for o, sign in signed if (o, message) in column}
                rows.append((terms, 0, 0))
        self._rows = rows
        return np.array(vertices(SimpleNamespace(columns=len(column), rows=rows)), dtype=object)

    def holds(self, joint):
        """Whether these masses of the cells meet the spec."""
        totals = ((sum(c * joint[j] for j, c in terms.items()), low, high) for terms, low, high in self._rows)
        return all((low is None or low <= t) and (high is None or t <= high) for t, low, high in totals)

    def _askings(self, task):
        """The extreme chances of asking the task at each cell."""
        if task in self.when:
            return [[int(cell in self.when[task]) for cell in self.cells]]
        if self.task_selector == "fixed":
            return [[1] * len(self.cells)]
        ends = {}
        for cell in self.cells:
            ranges = dict.fromkeys(self._options, (ZERO, ONE))
            if "rules" in self.task_selector and cell[0] == self.live[0]:
                ranges[self._options[0]] = (Fraction(1, 4), Fraction(1, 2))
            chances = [vertex[task] for vertex in box_vertices(ranges)]
            ends[cell[1] if "depends_on" in self.task_selector else cell] = {min(chances), max(chances)}
        picks = (dict(zip(ends, pick, strict=True)) for pick in itertools.product(*ends.values()))
        return [[pick.get(cell, pick.get(cell[1])) for cell in self.cells] for pick in picks]

    def size(self):
        """How many extreme members `members` would go through, at most."""
        free = (
            0 if self.task_selector == "fixed" else len(self.true if "depends_on" in self.task_selector else self.cells)
        )
        return len(self.joints) * 2**free

    def members(self, task):
        """The distributions of the cells given that the task is asked, under every extreme pair of selectors."""
        masses = (joint * asking for joint in self.joints for asking in np.array(self._askings(task), dtype=object))
        return [list(row) for row in {tuple(mass / mass.sum()) for mass in masses if mass.any()}]

    def value(self, task, cell):
        if self.tasks[task] == "y":
            return cell[0][1]
        return "yes" if cell in self.tasks[task] else "no"

    def given(self, task, cells, masses):
        """The distribution of the task's value over these weighted cells; empty if they have no weight."""
        found = defaultdict(Fraction)
        for cell, mass in zip(cells, masses, strict=True):
            if mass:
                found[self.value(task, cell)] += mass
        return {value: mass / sum(found.values()) for value, mass in found.items()}

    def conditioned(self, task, message, outcomes):
        """What an update that believes one of these outcomes says after the message."""
        return self.given(task, [(o, message) for o in outcomes], [self.weights[o] for o in outcomes])

    def predictions(self, update, task):
        """By message, for `naive`, `marginal`, and `fair`, which pretends that true messages are equally likely."""
        if update == "fair":
            chance = {o: self.weights[o] / sum(o in true for true in self.true.values()) for o in self.live}
            return {m: self.given(task, [(o, m) for o in t], [chance[o] for o in t]) for m, t in self.true.items()}
        return {m: self.conditioned(task, m, true if update == "naive" else self.live) for m, true in self.true.items()}

    def bounds(self, task, members, messages):
        """Each possible value's least and greatest chance given one of these messages."""
        inside = [cell[1] in messages for cell in self.cells]
        truths = (self.given(task, self.cells, [m * i for m, i in zip(row, inside, strict=True)]) for row in members)
        truths = [truth for truth in truths if truth]
        return {v: (min(t.get(v, 0) for t in truths), max(t.get(v, 0) for t in truths)) for v in set().union(*truths)}

    def joint_of(self, rows):
        """The masses of the cells in a JSON `joint`."""
        masses = defaultdict(Fraction)
        for row in rows:
            masses[row["outcome"], row["report"]] += Fraction(row["probability"])
        return [masses[name_of(outcome), message] for outcome, message in self.cells]
