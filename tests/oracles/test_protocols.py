"""`wrong`, `depends_on` by message, `when` and tasks on the message, in every command, against brute force.

`python -m tests.oracles.test_protocols COUNT` goes on until so many specs that can be met have been compared.
"""

import itertools
import sys
from fractions import Fraction

import cvxpy as cp
import numpy as np
import pytest
import yaml

from tests.support.protocols import Protocol
from tests.support.running import answer, is_idle_selector, run
from tests.support.vertices import game_value, verdict

UPDATES = {"fair": {"pretend": "uniform"}}
LARGEST = 400


def groups_of(update, said):
    """The messages that an update does not tell apart."""
    groups = {}
    for message, prediction in said.items():
        groups.setdefault(message if update == "naive" else frozenset(prediction.items()), []).append(message)
    return list(groups.values())


def gap_of(prediction, bounds):
    values = {*prediction, *bounds} if bounds else ()
    return max((abs(end - prediction.get(v, 0)) for v in values for end in bounds.get(v, (0, 0))), default=0)


def compare_check(case, members):
    entry = answer(case.spec | {"updates": UPDATES, "expect": {"fair": "safe"}})
    if entry["errors"]:
        assert not any(members.values()), entry["errors"]
        return
    for result in entry["results"]:
        task, said = result["task"], case.predictions(result["update"], result["task"])
        bounds = {tuple(g): case.bounds(task, members[task], g) for g in groups_of(result["update"], said)}
        found = {
            tuple(group["reports"]): {
                value: (Fraction(row["lower"]), Fraction(row["upper"]))
                for value, row in group["values"].items()
                if row["upper"] != "0"
            }
            for group in result["groups"]
        }
        assert found == {group: own for group, own in bounds.items() if own}
        gap = max(gap_of(said[group[0]], own) for group, own in bounds.items())
        valid = not any(gap_of(said[m], case.bounds(task, members[task], [m])) for m in said)
        assert Fraction(result["gap"]) == gap
        assert result["verdict"] == ("unsafe" if gap else "valid" if valid else "safe")
        if gap:
            assert case.holds(case.joint_of(result["counterexample"]["joint"]))
    if entry["repair"]:
        joined = {"joined": {"coarsen": dict(enumerate(entry["repair"]["coarsen"]))}}
        results = answer(case.spec | {"updates": joined})["results"]
        repaired = [r for r in results if r["update"] == "joined" and r["task"] in entry["repair"]["tasks"]]
        assert all(r["verdict"] in ("safe", "valid") for r in repaired)


def compare_explain(case, task, members):
    """The message selector is ignorable just if naive conditioning is right whichever task is asked."""
    found = answer(case.spec, "--task", task, command="explain")["explain"]
    said = case.predictions("naive", task)
    ignorable = not any(gap_of(said[m], case.bounds(task, case.joints, [m])) for m in said)
    assert found["ignorable"]["message_selector"]["holds"] is ignorable
    assert "marginal" not in found["blame"]
    if example := found["counterexample"]:
        pinned = answer(case.spec | yaml.load(example["yaml"], yaml.BaseLoader))
        result = next(r for r in pinned["results"] if (r["update"], r["task"]) == ("naive", task))
        row = next(g for g in result["groups"] if g["reports"] == example["reports"])["values"][example["value"]]
        assert row["lower"] == row["upper"] == example["actual"]


def compare_simulate(case, task, members):
    for options in ([], ["--selector", "uniform"]):
        found = answer(case.spec, "--task", task, "--rounds", "10", *options, command="simulate")["simulate"]
        joint = case.joint_of(found["selector"]["joint"])
        if found["selector"]["in_credal_set"]:
            assert case.holds(joint)
            for group in found["groups"]:
                bounds = case.bounds(task, members, group["reports"])
                for value, row in group["values"].items():
                    low, high = bounds.get(value, (0, 0))
                    assert low <= Fraction(row["true"]) <= high
        else:
            assert not case.holds(joint)


def compare_decide(case, task, members):
    """Under Brier loss, the rule is the prediction itself."""
    decisions = {"d": {"task": task, "loss": "brier", "promise": "conditional"}}
    decision = answer(case.spec | {"updates": UPDATES, "decisions": decisions}, command="decide")["decisions"][0]
    for update, found in decision["updates"].items():
        said = case.predictions(update, task)
        squares = [sum(q * q for q in said[cell[1]].values()) for cell in case.cells]
        chances = [said[cell[1]].get(case.value(task, cell), 0) for cell in case.cells]
        losses = np.array(members) @ [1 - 2 * q + square for q, square in zip(chances, squares, strict=True)]
        promises = np.array(members) @ [1 - square for square in squares]
        assert [Fraction(found[end]) for end in ("lower", "upper")] == [min(losses), max(losses)]
        assert found["decision_safety"] == verdict(losses - promises)


def compare_robust(case, task, members):
    """The value of the game, in which the forecaster gives each message a distribution."""
    masses, messages = np.array(members, dtype=float), list(case.true)
    values = sorted({case.value(task, cell) for cell in case.cells})
    places = [(messages.index(cell[1]), values.index(case.value(task, cell))) for cell in case.cells]

    def value_of(loss):
        return Fraction(answer(case.spec, "--task", task, "--loss", loss, command="robust")["robust"][0]["value"])

    rules = itertools.product(range(len(values)), repeat=len(messages))
    wins = np.array([[rule[message] == value for message, value in places] for rule in rules])
    assert value_of("zero-one") == pytest.approx(1 - game_value(wins @ masses.T), abs=1e-7)
    if case.rng.random() < 0.25:
        said = cp.Variable((len(messages), len(values)), nonneg=True)
        losses = cp.hstack([1 - 2 * said[message, value] + cp.sum_squares(said[message]) for message, value in places])
        game = cp.Problem(cp.Minimize(cp.max(masses @ losses)), [cp.sum(said, axis=1) == 1])
        assert value_of("brier") == pytest.approx(game.solve(cp.CLARABEL), abs=1e-5)


def compare(seed):
    """Whether the spec with this seed can be met and was small enough to compare."""
    case = Protocol(seed, messages=2 + seed % 2)
    if not len(case.joints):
        errors = answer(case.spec)["errors"]
        assert errors and all(error["line"] for error in errors)
        return False
    if case.size() > LARGEST:
        return False
    entry = answer(case.spec)
    if is_idle_selector(entry):
        sent = {message for joint in case.joints for (_, message), mass in zip(case.cells, joint, strict=True) if mass}
        assert not any(f"'{message}' can never be sent" in str(entry["errors"]) for message in sent)
        return False
    members = {task: case.members(task) for task in case.tasks}
    compare_check(case, members)
    for task in [task for task in case.tasks if members[task]][:1]:
        for comparison in (compare_explain, compare_simulate, compare_decide, compare_robust):
            comparison(case, task, members[task])
        assert run(case.spec).exit_code < 2
        for command in ("explain", "simulate", "robust"):
            assert run(case.spec, "--task", task, command=command).exit_code == 0
    return True


@pytest.mark.parametrize("block", range(8))
@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
def test_every_command_agrees_with_brute_force(block):
    assert sum(map(compare, range(6 * block, 6 * block + 6)))


@pytest.mark.parametrize("seed", range(25))
def test_a_claim_given_a_task(seed):
    """Tasks with `when` overlap the others, and must not be counted beside them."""
    case = Protocol(seed)
    task = list(case.tasks)[-1]
    if not len(case.joints) or case.size() > LARGEST or not (members := case.members(task)):
        return
    x, y = case.live[0]
    claims = {"c": {"event": {"x": x, "y": y}, "given": {"task": task}}}
    entry = answer(case.spec | {"claims": claims})
    if is_idle_selector(entry):
        return
    (claim,) = entry["claims"]
    shares = np.array(members) @ [cell[0] == (x, y) for cell in case.cells]
    assert (Fraction(claim["lower"]), Fraction(claim["upper"])) == (min(shares), max(shares))


if __name__ == "__main__":
    compared = 0
    for seed in itertools.count():
        try:
            compared += compare(seed)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        if compared == int(sys.argv[1]):
            print(f"{compared:,} specs agree, and so do the errors of those among {seed + 1:,} that cannot be met")
            break
