"""Small random specs of every shape with the vertices of their credal sets, for brute force."""

import itertools
import random
from fractions import Fraction

import numpy as np
from scipy.optimize import linprog

from tests.support.running import answer, result_of, solver_of

OUTCOMES = "abcd"
SHAPES = ("unknown", "rules", "tied", "ranges", "assume", "bias", "counts", "biased counts", "counts and marginal")


def random_spec(shape, rng):
    outcomes = list(OUTCOMES[: rng.choice([3, 3, 4])])
    messages = {"r": rng.sample(outcomes, 2), "s": rng.sample(outcomes, rng.choice([2, 3]))}
    if rest := [o for o in outcomes if o not in messages["r"] + messages["s"]]:
        messages["t"] = sorted({*rest, rng.choice(outcomes)})
    shared = [o for o in messages["r"] if o in messages["s"]]
    spec = {"outcomes": outcomes, "marginal": {"weights": {o: rng.randint(1, 3) for o in outcomes}}, "tolerance": 0}
    if shape in ("rules", "tied") and shared:
        ends = sorted(rng.choices(["0", "0.25", "0.5", "1"], k=2))
        spec["message_selector"] = {"rules": [{"when": shared[:1], "choose": {"r": ends}}]}
    if shape == "tied":
        messages = {"r": outcomes, "s": outcomes[: rng.choice([2, 3])]}
        spec["derived"] = {"half": {"first": outcomes[:2], "last": outcomes[2:]}}
        spec["message_selector"] = {"depends_on": ["half"]}
    if shape == "ranges":
        spec["marginal"] = {o: [rng.choice(["0", "1/8", "1/4"]), rng.choice(["1/3", "1/2", "1"])] for o in outcomes}
    if shape == "assume":
        spec["assume"] = [{"event": {"message": "r"}, rng.choice(["at_least", "at_most"]): rng.choice(["1/3", "1/2"])}]
    if shape == "biased counts":
        messages = {"all": outcomes, "r": messages["r"]} | {f"just {o}": [o] for o in outcomes[: rng.choice([2, 4])]}
    if "bias" in shape:
        spec["message_selector"] = {"bias": rng.choice([2, 3, 5])}
    if "counts" in shape:
        spec["observed"] = {"counts": {m: rng.randint(shape != "counts" or m == "r", 3) for m in messages}}
        if "marginal" not in shape:
            del spec["marginal"]
    return spec | {"messages": messages, "updates": {"fair": {"pretend": "uniform"}}}


def vertices(polytope):
    """By the double description method, on the cone whose last coordinate is the scale."""
    size = polytope.columns + 1
    rays = [([Fraction(i == j) for j in range(size)], set(range(size)) - {i}) for i in range(size)]
    sides = [(t, sign, end) for t, *ends in polytope.rows for sign, end in zip((1, -1), ends, strict=True)]
    for index, (terms, sign, end) in enumerate((side for side in sides if side[2] is not None), size):
        slack = [sign * (sum(c * ray[j] for j, c in terms.items()) - end * ray[-1]) for ray, _ in rays]
        kept = [
            (ray, tight | ({index} if s == 0 else set())) for (ray, tight), s in zip(rays, slack, strict=True) if s >= 0
        ]
        for i, k in itertools.permutations(range(len(rays)), 2):
            both = rays[i][1] & rays[k][1]
            if slack[i] > 0 > slack[k] and sum(both <= tight for _, tight in rays) == 2:
                ray = [slack[i] * y - slack[k] * x for x, y in zip(rays[i][0], rays[k][0], strict=True)]
                kept.append(([x / sum(ray) for x in ray], both | {index}))
        rays = kept
    return [[x / ray[-1] for x in ray[:-1]] for ray, _ in rays if ray[-1]]


class EnumeratedSpec:
    """A spec that has members, its cells as (outcome, report), and its vertices as rows."""

    def __init__(self, shape, seed):
        self.rng = random.Random(f"{shape} {seed}")
        self.spec = random_spec(shape, self.rng)
        while (checked := answer(self.spec))["errors"]:
            self.spec = random_spec(shape, self.rng)
        self.checked, self.solver = checked, solver_of(self.spec)
        reports = self.solver.problem.reports
        self.cells = [
            (OUTCOMES[o], reports.labels[r]) for o, r in zip(reports.cell_outcome, reports.cell_report, strict=True)
        ]
        self.members = np.array(vertices(self.solver.credal.polytope()))[:, : len(self.cells)]
        self.inside = {name: np.array([r == name for _, r in self.cells]) for name in reports.labels.names}
        self.inside = {name: inside for name, inside in self.inside.items() if self.members[:, inside].any()}

    def decide(self, decision):
        entry = answer(self.spec | {"decisions": {"d": decision}}, command="decide")
        assert entry["exit"] == 0, entry["errors"]
        return entry["decisions"][0]

    def predictions(self, update):
        result = result_of(self.checked, update)
        groups = [(group["reports"], group["values"]) for group in result["groups"]]
        said = {r: {v: Fraction(row["predicted"] or 0) for v, row in rows.items()} for rs, rows in groups for r in rs}
        return said if result["exact"] and all(any(said[r].values()) for r in self.inside) else None

    def pretended(self, report):
        weights = self.solver.family.reference.weights.tolist()
        ways = {o: sum(o == other for other, _ in self.cells) for o, _ in self.cells}
        chances = {cell: Fraction(weights[OUTCOMES.index(cell[0])], ways[cell[0]]) for cell in self.cells}
        return sum(chance for cell, chance in chances.items() if cell[1] == report) / sum(chances.values())


def game_value(payoffs):
    """The greatest least payoff of a mixture of the rows."""
    rows, columns = payoffs.shape
    limits = np.hstack([-payoffs.T.astype(float), np.ones((columns, 1))])
    bounds = [(0, None)] * rows + [(None, None)]
    return -linprog([0] * rows + [-1], limits, [0] * columns, [[1] * rows + [0]], [1], bounds).fun


def verdict(excess, noise=0):
    return "unsafe" if max(excess) > noise else "conservative" if min(excess) < -noise else "safe"
