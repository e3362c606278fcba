"""`decide` and `robust` on a task that is asked selectively, against every extreme pair of member and task selector."""

import itertools
import math
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
from scipy.optimize import linprog

from tests.support.running import answer
from tests.support.vertices import SHAPES, EnumeratedSpec, game_value, verdict

SELECTORS = ("unknown", "rules", "by outcome", "by report", "by report with rules", "assume")
TASKS = {"asked": "outcome", "other": "outcome"}


class AskedSpec:
    """A spec whose task `asked` can be asked, and the cells' distributions given that it is, as rows of floats."""

    def __init__(self, shape, selector, seed):
        self.case = case = EnumeratedSpec(shape, seed)
        self.cells, self.rng = case.cells, case.rng
        self.spec = case.spec | {"tasks": TASKS}
        masses = self._assumed() if selector == "assume" else self._selected(selector)
        masses = masses[masses.sum(axis=1) > 0]
        self.members = np.unique((masses / masses.sum(axis=1, keepdims=True)).round(14), axis=0)
        sends = {report: np.array([own == report for _, own in self.cells]) for _, report in self.cells}
        self.inside = {report: inside for report, inside in sends.items() if self.members[:, inside].any()}

    def _selected(self, selector):
        by_report = "report" in selector
        keys = sorted({cell[by_report] for cell in self.cells})
        ranges = dict.fromkeys(keys, ("0", "1"))
        if selector not in ("unknown", "by report"):
            choices = [("0", "0"), ("0", "0.5"), ("0.25", "0.25"), ("0.125", "0.75"), ("0.5", "1")]
            ranges = {key: self.rng.choice(choices) for key in keys}
            # Some case that can occur is asked.
            ranges[self.cells[self.case.members[0].argmax()][by_report]] = self.rng.choice(choices[1:])
        when = "report" if by_report else "outcome"
        rules = [{"when": {when: key}, "choose": {"asked": list(ends)}} for key, ends in ranges.items()]
        tied = selector.startswith("by")
        self.spec["task_selector"] = {"rules": rules} | ({"depends_on": [when]} if tied else {})
        classes = [cell[by_report] if tied else cell for cell in self.cells]
        ends = {own: set(map(float, ranges[cell[by_report]])) for own, cell in zip(classes, self.cells, strict=True)}
        picks = (dict(zip(ends, pick, strict=True)) for pick in itertools.product(*ends.values()))
        chances = np.array([[pick[own] for own in classes] for pick in picks])
        return (self.case.members.astype(float)[:, None] * chances).reshape(-1, len(self.cells))

    def _assumed(self):
        """An assumption alone limits the selector, so the vertices are single cells or mixtures of two."""
        free = self._selected("unknown")
        outcome, _ = self.cells[self.case.members[0].argmax()]
        first = np.array([own == outcome for own, _ in self.cells])
        self.spec["assume"] = [
            *self.spec.get("assume", []),
            {"event": [outcome], "given": {"task": "asked"}, "at_least": "1/4"},
        ]
        alone = np.eye(len(first))[free.any(axis=0)]
        hits, misses = alone[alone @ first > 0], alone[alone @ first == 0]
        return np.array([*hits, *(hit + 3 * miss for hit in hits for miss in misses)])

    def decide(self, decision):
        entry = answer(self.spec | {"decisions": {"d": decision | {"task": "asked"}}}, command="decide")
        assert entry["exit"] == 0, entry["errors"]
        return entry["decisions"][0]


def pairings(start):
    """Every other pair of a shape of credal set and a kind of selector."""
    return [
        (shape, selector)
        for (row, shape), (column, selector) in itertools.product(enumerate(SHAPES), enumerate(SELECTORS))
        if (row + column) % 2 == start
    ]


def number(value):
    return math.inf if value == "inf" else float(Fraction(value))


def assert_standing(found, names, losses, members):
    members = members[members.sum(axis=1) > 0]
    means = members @ losses.T / members.sum(axis=1, keepdims=True)
    for name, own in zip(names, means.T, strict=True):
        assert [number(end) for end in found["actions"][name].values()] == pytest.approx([min(own), max(own)], abs=1e-9)
    beaten = [(means[:, [action]] - means > 1e-9).all(axis=0).any() for action in range(len(names))]
    assert found["criteria"]["maximal"] == [name for name, out in zip(names, beaten, strict=True) if not out]
    if found["criteria"]["e_admissible"] is not None:
        best = [game_value(means - means[:, [action]]) > -1e-9 for action in range(len(names))]
        assert found["criteria"]["e_admissible"] == list(itertools.compress(names, best))


@pytest.mark.parametrize(("shape", "selector"), pairings(0))
def test_listed_actions(shape, selector):
    asked, names = AskedSpec(shape, selector, 0), list("pqr")
    table = {name: {outcome: asked.rng.randint(-2, 3) for outcome in asked.spec["outcomes"]} for name in names}
    losses = np.array([[table[name][outcome] for outcome, _ in asked.cells] for name in names], dtype=float)
    found = asked.decide({"loss": table, "promise": "conditional"})
    assert_standing(found, names, losses, asked.members)
    assert set(found["given"]) == set(asked.inside)
    for report, inside in asked.inside.items():
        assert_standing(found["given"][report], names, losses[:, inside], asked.members[:, inside])

    def yields(rule):
        """Under each member."""
        parts = (losses[names.index(a)] * asked.inside[r] * number(p) for r in asked.inside for a, p in rule[r].items())
        return asked.members @ sum(parts)

    picks = itertools.product(names, repeat=len(asked.inside))
    pure = np.array([yields({r: {a: 1} for r, a in zip(asked.inside, pick, strict=True)}) for pick in picks])

    def admissible(own):
        rival = linprog(pure.mean(axis=1), pure.T, own + 1e-11, [[1] * len(pure)], [1])
        return bool(rival.fun > own.mean() - 1e-7)

    value = -game_value(-pure)
    assert number(found["minimax"]["value"]) == pytest.approx(value, abs=1e-8)
    assert max(yields(found["minimax"]["rule"])) == pytest.approx(value, abs=1e-8)
    for update, result in found["updates"].items():
        said = asked.case.predictions(update)
        if said is None:
            continue
        promise = {r: min(sum(p * table[a][o] for o, p in said[r].items()) for a in names) for r in asked.inside}
        own = yields({r: dict.fromkeys(best, Fraction(1, len(best))) for r, best in result["rule"].items()})
        assert [number(result[end]) for end in ("lower", "upper")] == pytest.approx([min(own), max(own)], abs=1e-9)
        assert (result["minimax"], result["admissible"]) == (max(own) < value + 1e-8, admissible(own))
        if result["exact"]:
            promised = asked.members @ [float(promise.get(report, 0)) for _, report in asked.cells]
            assert result["decision_safety"] == verdict(own - promised, 1e-11)


def greatest_entropy(asked, loss):
    """The value of the game, over the mixtures of the members."""
    weights = cp.Variable(len(asked.members), nonneg=True)
    entropy = 0
    for inside in asked.inside.values():
        mass = asked.members[:, inside].T @ weights
        entropy += {
            "log": -cp.sum(cp.rel_entr(mass, cp.sum(mass))),
            "brier": cp.sum(mass) - cp.quad_over_lin(mass, cp.sum(mass)),
            "zero-one": cp.sum(mass) - cp.max(mass),
        }[loss]
    return cp.Problem(cp.Maximize(entropy), [cp.sum(weights) == 1]).solve("CLARABEL")


def score(said, outcome, loss):
    chance = said.get(outcome, 0)
    if loss == "log":
        return -math.log(max(chance, 1e-300))
    return 1 - chance if loss == "zero-one" else 1 - 2 * chance + sum(own * own for own in said.values())


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize(("shape", "selector"), pairings(1))
def test_robust(shape, selector):
    asked = AskedSpec(shape, selector, 1)
    loss = ["log", "brier", "zero-one"][(SHAPES.index(shape) + SELECTORS.index(selector)) % 3]
    entry = answer(asked.spec, "--loss", loss, "--task", "asked", command="robust")
    assert entry["exit"] == 0, entry
    (found,) = entry["robust"]
    said = {report: {value: number(p) for value, p in own.items()} for report, own in found["predictions"].items()}
    worst = max(asked.members @ [score(said[report], outcome, loss) for outcome, report in asked.cells])
    assert number(found["value"]) == pytest.approx(worst, abs=1e-9)
    assert worst == pytest.approx(greatest_entropy(asked, loss), abs=5e-6)
    joint = {(row["outcome"], row["report"]): number(row["probability"]) for row in found["joint"]}
    wanted = [joint.get(cell, 0) for cell in asked.cells]
    assert linprog(np.zeros(len(asked.members)), A_eq=asked.members.T, b_eq=wanted).success
