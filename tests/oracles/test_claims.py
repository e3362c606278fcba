"""Claims and uncertain marginals: the engines against each other, and against the definition."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from safeprob_cli.claims.bounds.counted import counted_claim
from safeprob_cli.claims.bounds.lowered import WholeClaim
from safeprob_cli.claims.cells.grid_source import GridSource
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import ANY_TASK
from tests.support.running import MONTY, answer, compiled, result_of

LABELS = ["1", "2", "3", "4"]
events = st.lists(st.sampled_from(LABELS), min_size=1, max_size=3, unique=True)
biases = st.sampled_from([None, Fraction(1), Fraction(3, 2), Fraction(4)])


@st.composite
def surveys(draw, claim=None):
    alone = [[label] for label in LABELS if draw(st.integers(0, 3))]
    messages = {f"m{index}": event for index, event in enumerate([*alone, *draw(st.lists(events, max_size=2)), LABELS])}
    return {
        "outcomes": LABELS,
        "messages": messages,
        "observed": {"counts": {name: draw(st.integers(name == "m0", 9)) for name in messages}},
        "claims": {"c": claim or {"event": draw(events), "given": draw(st.just({}) | events)}},
    }


def on_every_cell(spec):
    """The spec's solver, and its claims with no cell merged or left out."""
    source, solver = grid_of(spec)
    table, stated = source.table(source.spec.claims[0], ()), source.spec.assumptions
    return solver, [WholeClaim(claim, table, stated, solver, biased=False) for claim in source.spec.claims]


def grid_of(spec):
    spec = compiled(spec)
    solver = ProblemSolver(spec.whole_problem())
    return GridSource(spec, solver), solver


def ends(credal, lowered):
    found = [lowered.reduced.reach(credal, sign) for sign in (-1, 1)]
    assume(None not in found)
    return found


def value_under(lowered, member):
    return lowered.estimand.value(member.value)


def assert_member(credal, member):
    """Its masses extend to a point of the polytope."""
    from safeprob_cli.numerics.lp.polytope import Polytope, Row
    from safeprob_cli.numerics.lp.program import LinearProgram

    columns, rows = credal.polytope()
    fixed = [Row({cell: 1}, mass, mass) for cell, mass in enumerate(member.mass.fractions())]
    assert LinearProgram(Polytope(columns, [*rows, *fixed])).maximize({}).value == 0


@settings(max_examples=60)
@given(surveys() | surveys({"mean": "outcome"}), biases)
def test_greedy_and_linear_engines_agree_and_witnesses_attain_their_bounds(spec, bias):
    solver, (statement,) = on_every_cell(spec)
    greedy, linear = solver.family.credal(bias), solver.family.credal(bias, linear=True)
    assert type(greedy.engine) is not type(linear.engine)
    for ours, theirs in zip(ends(greedy, statement), ends(linear, statement), strict=True):
        assert ours.outer == theirs.outer == value_under(statement, ours.witness())
        assert_member(linear, ours.witness())
    reports = len(solver.problem.reports.labels)
    for group in (np.arange(reports), np.arange(reports) // 2):
        fast, slow = (credal.bounds(0, group, solver.values(0) % 3) for credal in (greedy, linear))
        assert [part.tolist() for part in fast[:2]] == [part.tolist() for part in slow[:2]]
        assert [part.fractions() for part in fast[2:]] == [part.fractions() for part in slow[2:]]


@settings(max_examples=40)
@given(surveys(), biases, st.lists(events, max_size=1))
def test_merging_cells_changes_no_bound(spec, bias, assumed):
    spec |= {"message_selector": {"bias": bias or "inf"}, "assume": [{"event": e, "at_most": 0.8} for e in assumed]}
    assume(not answer(spec)["errors"])
    solver, (statement,) = on_every_cell(spec)
    source, _ = grid_of(spec)
    merged = counted_claim(
        statement.statement, source.fitted_tables(statement.statement, ())[0], source.spec.assumptions
    )
    merged.kept = np.ones(solver.problem.reports.cells, dtype=bool)
    for sign, theirs in zip((-1, 1), ends(solver.credal, statement), strict=True):
        ours = merged.reach(bias, sign) if bias else merged.reduced.reach(merged.credal(None), sign)
        member = merged.on_table(ours.witness())
        assert ours.outer == theirs.outer == value_under(statement, member)
        assert_member(solver.credal, member)


@settings(max_examples=30)
@given(surveys(), biases)
def test_lower_and_upper_are_conjugate(spec, bias):
    claim = spec["claims"]["c"]
    solver, claims = on_every_cell(spec | {"claims": {"a": claim, "not a": claim | {"event": {"not": claim["event"]}}}})
    event, complement = (ends(solver.family.credal(bias), statement) for statement in claims)
    assert event[0].outer == 1 - complement[1].outer


@settings(max_examples=30)
@given(surveys())
def test_bounds_widen_with_bias(spec):
    solver, (statement,) = on_every_cell(spec)
    credals = [solver.family.credal(bias) for bias in (Fraction(1), Fraction(2), Fraction(30), None)]
    lower, upper = zip(*([end.outer for end in ends(c, statement)] for c in credals), strict=True)
    assert list(lower) == sorted(lower, reverse=True)
    assert list(upper) == sorted(upper)


@settings(max_examples=25)
@given(surveys(), st.integers(1, 9))
def test_a_claim_holds_up_to_its_tipping_point_and_no_further(spec, tenths):
    spec["claims"]["c"]["at_least"] = Fraction(tenths, 10) + Fraction(1, 997)
    entry = answer(spec)
    assume(not entry["errors"])

    def holds(bias):
        return answer(spec | {"message_selector": {"bias": bias}}).get("claims", [{}])[0].get("holds", True)

    status, bias = entry["claims"][0]["tipping"].values()
    if status == "tips":
        assert holds(max(bias * 0.9999, 1))
        assert holds(bias * 1.0001) is False
    else:
        assert holds(1 if status == "never" else 10**6) is (status == "always")


@settings(max_examples=40)
@given(surveys(), events, events, st.sampled_from([1, 2, -1]))
def test_a_difference_encloses_a_grid_of_members(spec, one, other, times):
    spec["claims"]["c"] |= {"given": one, "versus": other, "times": times}
    solver, (statement,) = on_every_cell(spec)
    lower, upper = ends(solver.credal, statement)
    for end in (lower, upper):
        assert abs(end.outer - end.inner) <= Fraction(1, 10**9)
        assert value_under(statement, end.witness()) == end.inner
        assert_member(solver.credal, end.witness())
    cells = solver.problem.reports.cell_outcome
    orders = itertools.permutations(range(4))
    corners = np.array([solver.credal.maximize({ANY_TASK: np.array(o)[cells]}).mass.floats() for o in orders])
    mixtures = np.random.default_rng(0).dirichlet(np.full(24, 0.05), 3000) @ corners
    n1, d1, n2, d2 = (mixtures @ gains[ANY_TASK] for side in statement.claim.averages for gains in side[:2])
    usable = (d1 > 1e-9) & (d2 > 1e-9)
    values = n1[usable] / d1[usable] - times * n2[usable] / d2[usable]
    assert lower.outer - 1e-9 <= values.min() and values.max() <= upper.outer + 1e-9


PEAK_INSIDE = """
    outcomes: {arm: [0, 1], cured: [yes, no]}
    messages: {one: {arm: 1, cured: no}, two: {arm: 0, cured: yes}, lost: {}}
    observed: {counts: {one: 1, two: 1, lost: 1}}
    claims:
      gain: {event: {cured: yes}, given: {arm: 1}, versus: {arm: 0}, at_most: BOUND}
"""


@pytest.mark.parametrize(("bound", "holds", "code"), [("-0.4", False, 1), ("-0.33", True, 0), ("-1/3", None, 3)])
def test_a_difference_can_peak_between_the_vertices(bound, holds, code):
    entry = answer(PEAK_INSIDE.replace("BOUND", bound))
    (claim,) = entry["claims"]
    assert -1 / 3 <= claim["upper"] <= -1 / 3 + 1e-9
    assert (claim["holds"], entry["exit"]) == (holds, code)


def test_a_difference_whose_sides_share_no_report_is_exact():
    (claim,) = answer("""
        outcomes: {arm: [0, 1, 2], cured: [yes, no]}
        messages: {seen: {reveal: [arm, cured]}, a: {arm: [0, 2], cured: yes}, b: {arm: [1, 2], cured: no}}
        observed: {counts: {"seen(arm=0, cured=no)": 1, "seen(arm=1, cured=yes)": 2, a: 1, b: 1}}
        claims: {gain: {event: {cured: yes}, given: {arm: 1}, versus: {arm: 0}}}
    """)["claims"]
    assert (claim["lower"], claim["upper"], claim["holds"]) == ("1/6", "1", None)


def test_the_tolerance_never_loosens_a_claim():
    entry = answer(MONTY + "tolerance: 0.1\nclaims: {third: {event: a, at_least: 0.34}}")
    assert (entry["exit"], entry["claims"][0]["counterexample"]["actual"]) == (1, "1/3")


def test_a_strict_bound_can_hold_under_every_finite_bias():
    (claim,) = answer("""
        outcomes: [yes, no]
        messages: {seen: {reveal: [outcome]}, lost: {}}
        observed: {counts: {seen(outcome=yes): 5, seen(outcome=no): 3, lost: 2}}
        claims: {majority: {event: yes, above: 1/2}}
    """)["claims"]
    assert (claim["holds"], claim["tipping"]) == (False, {"status": "tips", "bias": "inf"})


def test_tipping_starts_from_the_least_bias_and_there_is_no_estimate_without_randomness():
    claims = "claims: {low: {event: a, given: {message: opens c}, at_least: 1/4}, high: {event: a, above: 1/2}}"
    low, high = answer(MONTY + claims)["claims"]
    assert (low["estimate"], low["tipping"], high["tipping"]["status"]) == (
        None,
        {"status": "tips", "bias": 3},
        "never",
    )


def test_an_estimate_that_the_assumptions_rule_out_is_null():
    (claim,) = answer("""
        outcomes: [yes, no]
        messages: {seen: {reveal: [outcome]}, lost: {}}
        observed: {counts: {seen(outcome=yes): 6, seen(outcome=no): 2, lost: 2}}
        assume: [{event: yes, given: {missing: outcome}, at_most: 1/2}]
        claims: {share: {event: yes}}
    """)["claims"]
    assert (claim["upper"], claim["estimate"], claim["estimate_from_data_alone"]) == ("7/10", None, "3/4")


def test_an_estimate_says_when_the_data_do_not_determine_it():
    open_question, settled = answer("""
        outcomes: [a, b, c]
        messages: {ab: [a, b], c: [c], lost: {}}
        observed: {counts: {ab: 2, c: 2, lost: 1}}
        claims: {first: {event: a}, third: {event: c}}
    """)["claims"]
    assert (open_question["estimate_unique"], settled["estimate_unique"], settled["estimate"]) == (False, True, "1/2")


def test_a_prediction_that_every_member_shares_is_exact():
    entry = answer("""
        outcomes: {face: 1..6, coin: [heads, tails]}
        assume: [{mean: face, equals: 4.5}, {event: {coin: heads}, equals: 0.123456789}]
        tasks: {coin: coin}
        tolerance: 0
    """)
    assert {key: result_of(entry, "marginal")[key] for key in ("verdict", "exact")} == {
        "verdict": "valid",
        "exact": True,
    }


def test_a_pinned_prediction_overrides_a_reference_that_is_no_member():
    entry = answer("""
        outcomes: [yes, no]
        messages: {seen: {reveal: [outcome]}, lost: {}}
        observed: {counts: {seen(outcome=yes): 6, seen(outcome=no): 2, lost: 2}}
        assume: [{event: yes, equals: 0.65}]
    """)
    assert result_of(entry, "marginal")["groups"][0]["values"]["yes"]["predicted"] == "13/20"


def test_ranges_on_the_marginal():
    entry = answer("outcomes: [a, b, c]\nmarginal: {a: [0.1, 0.2], b: [0, 1], c: [0.5, 0.6]}")
    values = result_of(entry, "marginal")["groups"][0]["values"]
    assert values["b"] == {"predicted": "3/10", "lower": "1/5", "upper": "2/5"}


def test_claims_and_assumptions_about_the_task():
    spec = """
        outcomes: [a, b]
        marginal: uniform
        tasks: {s: [a], t: [a]}
        task_selector: {rules: [{choose: {s: [1/4, 3/4]}}]}
        claims: {asked: {event: a, given: {task: s}}}
    """
    (claim,) = answer(spec)["claims"]
    assert (claim["lower"], claim["upper"]) == ("1/4", "3/4")
    (claim,) = answer(spec, "--set", "task_selector=fixed")["claims"]
    assert (claim["lower"], claim["upper"]) == ("1/2", "1/2")
    entry = answer(spec, "--set", "assume=[{event: {task: s}, given: a, equals: 1/2}]")
    assert result_of(entry, "naive", "s")["groups"][0]["values"]["yes"]["upper"] == "2/3"


def test_an_empty_set_names_a_smallest_conflict():
    entry = answer("""\
        outcomes: [a, b, c]
        assume:
          - {event: a, at_least: 0.4}
          - {event: b, at_least: 0.4}
          - {event: c, at_least: 0.4}
          - {event: [a, b], at_most: 0.9}
          - {event: c, at_most: 0.3}
    """)
    assert (entry["exit"], [error["line"] for error in entry["errors"]]) == (2, [5, 7])


def test_counts_that_the_marginal_cannot_produce():
    entry = answer(MONTY + "observed: {counts: {opens c: 90, opens b: 10}}")
    assert [error["line"] for error in entry["errors"]] == [2, 6]


@pytest.mark.parametrize(
    "lines",
    [
        "claims: {c: {event: a, given: {outcome: c, message: opens c}}}",
        "claims: {c: {event: a, versus: []}}",
        "assume: [{event: a, given: {outcome: c, message: opens c}, equals: 1}]",
    ],
)
def test_a_condition_that_can_never_happen_is_an_error(lines):
    (error,) = answer(MONTY + lines)["errors"]
    assert "can never happen" in error["message"]


def test_with_smoothing_only_the_marginal_predicts_an_outcome_that_fits_no_row(tmp_path):
    (tmp_path / "data.csv").write_text("outcome\na|b\na|b\n")
    spec = "outcomes: [a, b, c]\nobserved: {file: data.csv, smoothing: 1}\nupdates: {joined: {keep: []}}"
    (tmp_path / "spec.yaml").write_text(spec)
    results = answer(tmp_path / "spec.yaml")["results"]
    said = {r["update"]: [row["predicted"] for row in r["groups"][0]["values"].values()] for r in results}
    assert said == {"naive": ["1/2", "1/2"], "marginal": ["2/5", "2/5", "1/5"], "joined": ["1/2", "1/2"]}
