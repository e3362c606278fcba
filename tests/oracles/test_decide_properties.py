"""`decide` on seeded random specs, against brute force over the vertices of the credal set."""

import itertools
import math
import random
from fractions import Fraction

import numpy as np
import pytest
from scipy.optimize import linprog

from tests.support.running import answer
from tests.support.vertices import SHAPES, EnumeratedSpec, game_value, verdict


def near(value, expected):
    return Fraction(value) == expected if isinstance(value, str) else value == pytest.approx(float(expected), abs=1e-9)


def assert_criteria(found, names, losses, members):
    """`losses` has a row for each action, and `members` one for each vertex, over the same cells."""
    means = np.array([losses.dot(member) / sum(member) for member in members if sum(member)])
    lower, upper, worst, best = means.min(axis=0), means.max(axis=0), losses.max(axis=1), losses.min(axis=1)
    actions = range(len(names))
    figures = {
        "maximin": worst,
        "maximax": best,
        "hurwicz": best + 3 * worst,
        "minimax_regret": (losses - losses.min(axis=0)).max(axis=1),
        "gamma_maximin": upper,
        "gamma_maximax": lower,
    }
    chosen = {key: figure - min(figure) < 1e-9 for key, figure in figures.items()} | {
        "interval_dominance": lower - min(upper) < 1e-9,
        "maximal": [not any((means[:, a] - means[:, b] > 1e-9).all() for b in actions) for a in actions],
        "e_admissible": [game_value(means - means[:, [a]]) > -1e-9 for a in actions],
    }
    criteria = found["criteria"]
    assert {key: criteria[key] for key in chosen} == {k: list(itertools.compress(names, c)) for k, c in chosen.items()}
    assert {*criteria["e_admissible"]} <= {*criteria["maximal"]} <= {*criteria["interval_dominance"]}
    for name, low, high in zip(names, lower, upper, strict=True):
        assert near(found["actions"][name]["lower"], low)
        assert near(found["actions"][name]["upper"], high)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_listed_actions(shape, seed):
    case = EnumeratedSpec(shape, seed)
    rng, names, messages = case.rng, list("pqru"[: 3 + seed % 2]), case.spec["messages"]
    table = {a: {o: dict.fromkeys(messages, rng.randint(-2, 3)) for o in case.spec["outcomes"]} for a in names}
    for row in (row for rows in table.values() for row in rows.values() if seed % 3 == 0):
        row["r"] = rng.randint(-2, 3)
    found = case.decide({"over": ["outcome", "message"], "loss": table, "optimism": "1/4"})
    losses = np.array([[Fraction(table[a][o][r]) for o, r in case.cells] for a in names])
    assert_criteria(found, names, losses, case.members)
    assert list(found["given"]) == list(case.inside)
    for report, inside in case.inside.items():
        assert_criteria(found["given"][report], names, losses[:, inside], case.members[:, inside])

    def yields(rule):
        """Under each vertex."""
        parts = (losses[names.index(a)] * case.inside[r] * Fraction(p) for r in case.inside for a, p in rule[r].items())
        return case.members.dot(sum(parts))

    picks = itertools.product(names, repeat=len(case.inside))
    pure = np.array([yields({r: {a: 1} for r, a in zip(case.inside, pick, strict=True)}) for pick in picks], float)

    def admissible(own):
        rival = linprog(pure.sum(axis=1), pure.T, own.astype(float) + 1e-12, [[1] * len(pure)], [1])
        return bool(rival.fun > sum(own) - 1e-6)

    value, attained = -game_value(-pure), yields(found["minimax"]["rule"])
    assert float(Fraction(found["minimax"]["value"])) == pytest.approx(value, abs=1e-8)
    assert near(found["minimax"]["value"], max(attained))
    assert admissible(attained)
    for update, result in found["updates"].items():
        if (said := case.predictions(update)) is None:
            continue
        means = {r: {a: sum(p * table[a][o][r] for o, p in said[r].items()) for a in names} for r in case.inside}
        promise = {report: min(own.values()) for report, own in means.items()}
        assert result["rule"] == {r: [a for a in names if own[a] == promise[r]] for r, own in means.items()}
        own = yields({r: dict.fromkeys(best, Fraction(1, len(best))) for r, best in result["rule"].items()})
        assert near(result["lower"], min(own)) and near(result["upper"], max(own))
        assert result["minimax"] == (max(own) < value + 1e-8)
        assert result["admissible"] == admissible(own)
        promised = case.members.dot([promise.get(report, 0) for _, report in case.cells])
        if update == "fair":
            promised = sum(case.pretended(report) * promise[report] for report in promise)
        if result["exact"] and (update != "fair" or len(promise) == len(messages)):
            assert result["decision_safety"] == verdict(own - promised)


def score(loss, said, outcome):
    if loss == "brier":
        return 1 - 2 * said.get(outcome, 0) + sum(p * p for p in said.values())
    return -math.log(said[outcome]) if said.get(outcome) else math.inf


@pytest.mark.parametrize("seed", range(1))
@pytest.mark.parametrize("shape", SHAPES)
def test_scoring_rules(shape, seed):
    case = EnumeratedSpec(shape, seed)
    for loss in ("brier", "log"):
        found = case.decide({"loss": loss})
        for update in ("naive", "marginal"):
            if (said := case.predictions(update)) is None or not (result := found["updates"][update])["exact"]:
                continue
            own = [
                sum(m * score(loss, said[r], o) for m, (o, r) in zip(member, case.cells, strict=True) if m)
                for member in case.members
            ]
            promise = {r: sum(p * score(loss, said[r], o) for o, p in said[r].items() if p) for r in case.inside}
            promised = case.members.dot([promise.get(report, 0) for _, report in case.cells])
            assert result["upper"] == "inf" if max(own) == math.inf else near(result["upper"], max(own))
            assert result["decision_safety"] == verdict(own - promised, 1e-12)
            assert result["minimax"] == (max(own) < Fraction(found["minimax"]["value"]) + 1e-8)
            if loss == "brier":
                assert result["admissible"] == (brier_improvement(case, said) < 1e-7)


def brier_improvement(case, said):
    """How fast a small step from the forecast can lower its losses under the vertices, while it raises none."""
    places = list(itertools.product(case.inside, case.spec["outcomes"]))
    slopes = [[2 * (said[r].get(y, 0) - (y == o)) * (r == own) for r, y in places] for o, own in case.cells]
    slopes = case.members.dot(np.array(slopes, dtype=object)).astype(float)
    best = 0
    # The loss is strictly convex, so a step must lower it at first order under every vertex that it touches.
    for count in range(1, len(case.inside) + 1):
        for moved in itertools.combinations(case.inside, count):
            touched = case.members[:, sum(case.inside[r] for r in moved) > 0].any(axis=1).astype(bool)
            bounds = [(-1, 1) if r in moved else (0, 0) for r, _ in places]
            limits = np.hstack([slopes[touched], np.ones((touched.sum(), 1))])
            step = linprog([0] * len(places) + [-1], limits, np.zeros(len(limits)), bounds=[*bounds, (0, 1)])
            best = max(best, -step.fun)
    return best


def symmetric_games():
    """Equally likely outcomes on a ring, with messages that are arcs, and stars like Monty Hall's."""
    for size, length in [(3, 2), (4, 2), (5, 3)]:
        yield size, {f"m{k}": [(k + i) % size for i in range(length)] for k in range(size)}
    for size in (3, 4):
        yield size, {f"m{k}": [0, k] for k in range(1, size)}
    rng = random.Random(0)
    for size in (3, 4, 5):
        yield size, {"all": list(range(size)), "some": rng.sample(range(size), 2)}


@pytest.mark.parametrize(("size", "messages"), list(symmetric_games()))
def test_pivotal_updates_are_safe_for_symmetric_losses(size, messages):
    outcomes = range(size)
    pairs = {
        f"{i} and {j}": {o: int(o not in (i, j)) for o in outcomes} for i, j in itertools.combinations(outcomes, 2)
    }
    guesses = {o: {other: 5 * (o != other) for other in outcomes} for o in outcomes}
    decisions = {loss: {"loss": loss} for loss in ("log", "brier", "zero-one")}
    decisions |= {"pairs": {"loss": pairs}, "pass": {"loss": guesses | {"pass": dict.fromkeys(outcomes, 2)}}}
    spec = {"outcomes": f"0..{size - 1}", "marginal": "uniform", "messages": messages, "tolerance": 0}
    spec |= {"updates": {"fair": {"pretend": "uniform"}}, "decisions": decisions}
    pivotal = [result["update"] for result in answer(spec)["results"] if result["levels"]["pivotal"]]
    is_star = all(own[0] == 0 and len(own) == 2 for own in messages.values())
    assert set(pivotal) >= ({"marginal", "fair"} if is_star else {"marginal"})
    for decision in answer(spec, "--brief", command="decide")["decisions"]:
        assert {decision["updates"][update]["decision_safety"] for update in pivotal} == {"safe"}


@pytest.mark.parametrize("seed", range(5))
def test_the_criterion_expected_meets_the_axioms_of_von_neumann_and_morgenstern(seed):
    rng = random.Random(seed)
    spec = {"outcomes": list("abc"), "marginal": {"weights": {o: rng.randint(1, 5) for o in "abc"}}}
    acts = [np.array([Fraction(rng.randint(-9, 9)) for _ in "abc"]) for _ in range(3)]

    def at_least_as_good(one, other):
        utility = {"one": dict(zip("abc", one, strict=True)), "other": dict(zip("abc", other, strict=True))}
        entry = answer(spec | {"decisions": {"d": {"utility": utility}}}, "--brief", command="decide")
        return "one" in entry["decisions"][0]["criteria"]["expected"]

    def mix(share, one, other):
        return share * one + (1 - share) * other

    prefers = {(i, j): at_least_as_good(acts[i], acts[j]) for i, j in itertools.permutations(range(3), 2)}
    ranked = [
        order for order in itertools.permutations(range(3)) if all(map(prefers.get, itertools.combinations(order, 2)))
    ]
    assert ranked  # Complete and transitive.
    best, middle, worst = (acts[index] for index in ranked[0])
    share, rare = Fraction(rng.randint(1, 9), 10), Fraction(1, 10**4)
    for i, j in ((0, 1), (1, 0)):
        assert at_least_as_good(mix(share, acts[i], acts[2]), mix(share, acts[j], acts[2])) == prefers[i, j]
    if len(ranked) == 1:
        assert not at_least_as_good(middle, mix(rare, worst, best))
        assert not at_least_as_good(mix(rare, best, worst), middle)
