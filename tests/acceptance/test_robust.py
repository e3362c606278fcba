"""`safeprob robust` and the `robust` update on cases with known answers."""

import json
import math
from fractions import Fraction

import numpy as np
import pytest

from benchmarks.instances import overlapping_spec
from safeprob_cli.credal.rules.judged_cases import judged_cases
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise import game
from safeprob_cli.numerics.progress import listening
from safeprob_cli.updates import scoring
from safeprob_cli.updates.predictions import forecast
from safeprob_cli.updates.robust import optimal as robust
from safeprob_cli.updates.robust import proposals
from tests.support.games import CHAIN, DICE, FOUR
from tests.support.running import MONTY, SPECS, answer, result_of, run, solver_of

LOSSES = [loss.value for loss in Loss]
LARGE = [1234567891, 2718281829, 3141592653, 1618033989]


def spec_of(messages, weights, **keys):
    table = {f"x{x}": weight for x, weight in enumerate(weights)}
    sets = {f"m{k}": [f"x{x}" for x in own] for k, own in enumerate(messages)}
    return {"outcomes": list(table), "marginal": {"weights": table}, "messages": sets, **keys}


def best(spec, loss="log", *options):
    entry = answer(spec, "--loss", loss, *options, command="robust")
    assert entry["exit"] == 0, entry
    (found,) = entry["robust"]
    assert Fraction(found["duality_gap"]) <= 1e-8
    return found


def joint_of(found):
    return {(row["outcome"], row["report"]): row["probability"] for row in found["joint"]}


@pytest.mark.parametrize(
    ("spec", "log", "brier", "structure"),
    [
        (MONTY, 0.6365142, "4/9", "graph"),
        (spec_of(*DICE), 1.3296613, "13/18", "general"),
        (spec_of(*FOUR), 0.8675632, pytest.approx(0.5595443, abs=1e-7), "general"),
        (spec_of(*CHAIN), 0.6591674, "7/15", "graph"),
    ],
)
def test_published_values(spec, log, brier, structure):
    found = best(spec)
    assert found["value"] == pytest.approx(log, abs=1e-7)
    assert (found["exact"], found["duality_gap"], found["structure"]) == (True, "0", structure)
    assert best(spec, "brier")["value"] == brier


def test_monty_hall():
    found = best(MONTY)
    assert found["predictions"] == {"opens c": {"a": "1/3", "b": "2/3"}, "opens b": {"a": "1/3", "c": "2/3"}}
    assert found["rcar"] == {"a": "1/3", "b": "2/3", "c": "2/3"}
    assert found["compared"] == pytest.approx({"naive": math.log(2), "marginal": math.log(3)})
    assert best(MONTY, "zero-one")["value"] == "1/3"


def test_a_task_is_no_projection_of_the_whole_outcome():
    found = best(MONTY + "tasks: {behind a: [a], behind b: [b]}", "log", "--task", "Behind B")
    assert found["predictions"] == {"opens c": {"yes": "1/2", "no": "1/2"}, "opens b": {"no": "1"}}
    assert found["value"] == pytest.approx(0.462, abs=1e-3)
    assert "rcar" not in found


def test_the_worst_selector_of_the_four_outcome_game_depends_on_the_loss():
    spec = SPECS / "four-outcome-game.yaml"
    assert joint_of(best(spec))["x2", "first"] == "1/6"
    brier = best(spec, "brier")
    assert joint_of(brier)["x2", "first"] == pytest.approx(11 / 3 - 2 * math.sqrt(3), abs=1e-10)
    assert not brier["exact"] and "rcar" not in brier


def test_a_report_that_is_never_sent_has_a_prediction():
    found = best(spec_of(*CHAIN))
    assert {report for _, report in joint_of(found)} == {"m0", "m2"}
    assert found["predictions"]["m1"] == {"x1": "3/5", "x2": "2/5"}


@pytest.mark.parametrize("loss", LOSSES)
def test_symmetric_games_get_symmetric_answers(loss):
    found = best(spec_of([[x, (x + 1) % 6] for x in range(6)], [1] * 6), loss)
    assert {chance for own in found["predictions"].values() for chance in own.values()} == {"1/2"}
    assert set(joint_of(found).values()) == {"1/12"}


HALVES = {"derived": {"half": {"low": ["x0", "x1"], "high": ["x2", "x3"]}}}
PINNED = {
    "partition": (spec_of([[0, 1], [2, 3]], LARGE), "valid"),
    "one report hides all": (spec_of([[0, 1, 2, 3]], LARGE), "valid"),
    "blind choice": (
        spec_of([[0, 1, 2, 3]] * 2, LARGE, message_selector={"depends_on": []}),
        "valid",
    ),
    "pinned but unsent": (
        spec_of([[0, 1], [2, 3], [0, 1, 2, 3]], LARGE, message_selector={"depends_on": ["half"]}, **HALVES),
        "unsafe",
    ),
    "at random": (spec_of([[0, 1], [2, 3], [0, 1, 2, 3]], LARGE, message_selector={"bias": 1}), "valid"),
    "fair coin": (
        spec_of(*FOUR[:1], LARGE, message_selector={"rules": [{"when": ["x1"], "choose": {"m0": "1/2"}}]}),
        "valid",
    ),
    "the marginal": (spec_of([[0, 1], [0, 2]], LARGE[:3], tasks={"first": ["x0"]}), "safe"),
    "the marginal, twice over": (spec_of([[0, 1, 2, 3]] * 2, LARGE), "safe"),
    "the marginal, with a report unsent": (spec_of([[0, 1, 2], [0, 1]], LARGE[:3], tasks={"first": ["x0"]}), "safe"),
}


@pytest.mark.parametrize("loss", ["log", "brier"])
@pytest.mark.parametrize("name", PINNED)
def test_check_decides_with_weights_too_large_to_snap(name, loss):
    spec, verdict = PINNED[name]
    result = result_of(answer(spec | {"updates": {"best": {"robust": loss}}, "tolerance": 0}), "best")
    assert (result["verdict"], result["exact"]) == (verdict, True)


@pytest.mark.parametrize("loss", ["log", "brier"])
def test_a_pinned_report_gets_its_truth_though_the_worst_selector_never_sends_it(loss):
    found = best(PINNED["pinned but unsent"][0], loss)
    assert "m0" not in {report for _, report in joint_of(found)}
    assert Fraction(found["predictions"]["m0"]["x0"]) == Fraction(LARGE[0], sum(LARGE[:2]))


def test_a_pinned_group_is_exact_beside_an_irrational_one():
    spec = spec_of([*FOUR[0], [4, 5], [4, 5]], [w * 10**9 for w in FOUR[1]] + LARGE[:2])
    solver = solver_of(spec)
    said = robust.optimal_forecast(judged_cases(solver, 0), solver.problem.tasks[0], Loss.BRIER)
    assert not said.exact and said.group.tolist() == [0, 1, 2, 2]
    assert said.probability.fractions()[-1] == Fraction(LARGE[1], sum(LARGE[:2]))


def test_close_predictions_that_differ_stay_apart():
    spec = spec_of([[0, 1], [2, 3]], [10**11, 10**11 + 9, 1, 1], tasks={"even": ["x0", "x2"]})
    result = result_of(answer(spec | {"updates": {"best": {"robust": "log"}}}), "best")
    assert (result["verdict"], len(result["groups"])) == ("valid", 2)


COUNTS = "outcomes: [a, b, c]\nmessages: {a: [a], any: [a, b, c], unseen: [b, c]}\nobserved: {counts: {a: 3, any: 1}}"


def test_counts_alone_need_no_polytope(monkeypatch):
    monkeypatch.delattr(game, "fold")
    found = best(COUNTS, "brier")
    assert found["predictions"]["any"] == dict.fromkeys("abc", "1/3")
    assert found["predictions"]["unseen"] == dict.fromkeys("bc", "1/2")
    assert found["value"] == "1/6"


def test_an_infinite_worst_case_is_written_and_explained():
    assert best(COUNTS)["compared"] == {"naive": "inf", "marginal": "inf"}
    assert "inf (it gives 0 to a possible value)" in run(COUNTS, command="robust").stdout


def test_expected_losses_pass_over_infinite_cells_that_a_member_avoids():
    solver = solver_of(COUNTS)
    cases, task = judged_cases(solver), solver.problem.tasks[0]
    losses = scoring.cell_losses(solver, forecast(solver, solver.problem.updates[0], task), task, Loss.LOG, {0: 2.0})
    assert scoring.expected(scoring.best_member(cases, losses).mass, losses) == 2
    assert scoring.greatest_loss(cases, losses) == math.inf
    only_unseen = np.where(solver.credal.engine.possible, 1.0, np.inf)
    assert scoring.greatest_loss(cases, only_unseen) == 1
    unavoidable = np.append(np.inf, only_unseen[1:])
    assert scoring.expected(scoring.best_member(cases, unavoidable).mass, unavoidable) == math.inf


def test_a_chance_too_small_for_a_float_has_a_finite_loss():
    found = best(spec_of([[0, 1], [1, 2]], [1, "1e-400", 1]))
    assert found["compared"] == pytest.approx({"naive": 0, "marginal": math.log(2)})


def test_an_unknown_task_is_refused_with_the_nearest_name():
    result = run(SPECS / "monty-hall.yaml", "--task", "car behnd a", command="robust")
    assert result.exit_code == 2
    assert "did you mean 'car behind a'?" in result.stderr


def test_the_next_candidate_is_taken_where_the_first_is_not_certified(monkeypatch):
    solve = proposals._by_outcome
    monkeypatch.setattr(
        proposals, "_by_outcome", lambda *given: [(next(solve(*given))[0], np.full(5, 0.4)), *solve(*given)]
    )
    assert answer(spec_of(*FOUR), command="robust")["exit"] == 0


def test_a_poor_answer_from_a_solver_is_not_certified(monkeypatch):
    solve = proposals._by_outcome
    monkeypatch.setattr(proposals, "_by_outcome", lambda *given: [(next(solve(*given))[0], np.full(5, 0.4))])
    entry = answer(spec_of(*FOUR), command="robust")
    assert entry["exit"] == 3
    assert entry["robust"][0]["value"] is None and "duality gap" in entry["robust"][0]["reason"]
    assert answer(spec_of(*FOUR, updates={"best": {"robust": "log"}}))["verdicts"]["best"] == "undecided"


def test_a_tangled_game_is_refused_before_it_is_solved(monkeypatch):
    monkeypatch.setattr(game, "MAX_GAME_TANGLE", 10**6)
    result = run(overlapping_spec(300, "scattered", 0), "--loss", "zero-one", command="robust")
    assert result.exit_code == 3
    assert "overlap too widely" in " ".join(result.stdout.split())


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("name", ["four-outcome-game", "slovenia"])
def test_the_page_fits_80_columns_and_never_changes(name, loss):
    first, second = (run(SPECS / f"{name}.yaml", "--loss", loss, command="robust").stdout for _ in range(2))
    assert first == second
    assert "duality gap" in " ".join(first.split())
    assert max(map(len, first.splitlines())) <= 80


def test_whether_the_loss_matters_on_two_triples_depends_on_the_marginal():
    spec = SPECS / "two-triples.yaml"
    assert best(spec)["brier_shortfall"] == pytest.approx(0.000852, abs=1e-6)
    assert best(spec, "log", "--set", "marginal=uniform")["brier_shortfall"] == 0
    assert "With this marginal it does" in " ".join(run(spec, command="robust").stdout.split())


def test_a_game_past_its_work_limit_is_undecided(monkeypatch):
    monkeypatch.setattr("safeprob_cli.numerics.optimise.game_systems.MAX_GAME_WORK", 10**6)
    entry = answer(spec_of(*FOUR, message_selector={"bias": 3}), command="robust")
    assert entry["exit"] == 3
    assert "steps allowed at this size" in entry["robust"][0]["reason"]


def test_a_large_game_stops_early_with_the_same_value_and_tells_its_steps(monkeypatch):
    spec = json.loads(overlapping_spec(20, "ranges", 0)) | {"message_selector": {"bias": 3}}

    def solve():
        solver, heard = solver_of(spec), []
        with listening(heard.append):
            found = robust.optimal(judged_cases(solver), solver.problem.tasks[0], Loss.LOG)
        return found.value, sum(phrase.startswith("solving the game") for phrase in heard)

    monkeypatch.setattr("safeprob_cli.updates.robust.unsent.MAX_UNDOMINATED_CELLS", 0)
    monkeypatch.setattr("safeprob_cli.updates.robust.polish.MAX_SADDLE_PROOF_CELLS", 0)
    monkeypatch.setattr("safeprob_cli.updates.robust.polish.MAX_TRUTH_SEARCH_WORK", 0)
    value, steps = solve()
    monkeypatch.setattr("safeprob_cli.numerics.optimise.game_newton.MAX_POLISHED_GAME_COLUMNS", 0)
    early_value, early_steps = solve()
    assert early_value == pytest.approx(value, abs=1e-8)
    assert 0 < early_steps < steps


def test_a_selector_that_need_never_ask_is_searched_one_report_at_a_time():
    """Its twenty linked classes have a million combinations of extremes."""
    ring = [[x, (x + 1) % 20] for x in range(20)]
    asking = {"tasks": {"one": "outcome", "two": "outcome"}, "task_selector": {"depends_on": ["report"]}}
    found = best(spec_of(ring, [1, 3] * 10, **asking), "brier", "--task", "one")
    assert (found["value"], found["compared"]["naive"]) == ("1/2", "9/8")
