"""Known answers under missingness graphs, independences and error rates. The small tables are invented."""

import math
from fractions import Fraction as F

import pytest

from tests.support.graphs import checked, write_spec
from tests.support.running import SPECS, answer

Y_IS_1 = {"c": {"event": {"y": 1}}}
SELF_CENSORED = {"y": ["y"]}
SHADOW = "00:32 01:5 10:16 11:15 0?:13 1?:19"
OVER_IDENTIFIED = "00:32 01:5 10:16 11:15 20:24 21:10 0?:14 1?:19 2?:15"
NON_LINEAR = "00:20 01:10 10:10 11:20 0?:10 1?:10 ?0:5 ?1:5 ??:10"
CONFIDENCE = {"confidence": 0.95}


@pytest.fixture
def spec(tmp_path):
    return lambda *arguments, **keys: write_spec(tmp_path, *arguments, **keys)


def only_claim(path):
    (claim,) = checked(path).claims
    return claim


def only_error(path):
    entry = answer(path)
    assert entry["exit"] == 2
    (error,) = entry["errors"]
    return error


def test_a_shadow_variable_identifies_a_self_censored_one(spec):
    claim = only_claim(spec("zy", SHADOW, missingness=SELF_CENSORED, claims=Y_IS_1))
    assert claim.bounds == (F(2, 5), F(2, 5))
    assert claim.identified and claim.sharp and claim.exact
    assert claim.complete_cases == F(5, 17)
    assert claim.without_assumptions == (F(1, 5), F(13, 25))


@pytest.mark.parametrize(
    ("counts", "bounds"),
    [
        ("00:30 01:20 02:10 10:10 11:20 12:30 0?:30 1?:50", (F(2, 5), F(1, 2))),
        ("00:30 01:20 10:10 11:20 0?:20 1?:20", (0, F(1, 3))),
    ],
)
def test_a_shadow_with_fewer_labels_leaves_a_range(spec, counts, bounds):
    outcomes, claims = {"z": "0..1", "y": "0..2"}, {"c": {"event": {"y": 2}}}
    claim = only_claim(spec("zy", counts, outcomes=outcomes, missingness=SELF_CENSORED, claims=claims))
    assert (claim.bounds, claim.sharp, claim.identified) == (bounds, True, False)


def test_counts_that_fit_no_member_need_confidence(spec):
    keys = {"outcomes": {"z": "0..2", "y": "0..1"}, "missingness": SELF_CENSORED, "claims": Y_IS_1}
    assert "confidence" in only_error(spec("zy", OVER_IDENTIFIED, **keys))["hint"]
    result = checked(spec("zy", OVER_IDENTIFIED, CONFIDENCE, **keys))
    (claim,) = result.claims
    assert claim.bounds == pytest.approx((0.385722, 0.385722), abs=1e-6)
    assert claim.identified and not claim.exact
    assert claim.confidence.lower < 0.3 and claim.confidence.upper > 0.47
    assert result.fit[2:5] == pytest.approx((0.057548, 1, 0.8104), abs=1e-4)
    assert [(gate.kind, gate.passed) for gate in result.gates] == [("fit", True)]


def test_an_independent_variable_intersects_the_bounds_of_its_strata(spec):
    counts = "00:40 01:30 0?:30 10:20 11:45 1?:35"
    claims = {"c": {"event": {"y": 1}, "at_least": 0.5}}
    claim = only_claim(spec("zy", counts, assume=[{"independent": ["z", "y"]}], claims=claims))
    assert (claim.bounds, claim.verdict) == ((F(9, 20), F(3, 5)), "unproven")
    assert claim.counterexample.value == F(9, 20)


def test_two_gaps_that_depend_on_one_variable(spec):
    counts = "00:36 01:12 10:4 11:12 0?:48 1?:48 ?0:16 ?1:16 ??:64"
    claims = {"within": {"event": {"y": 1}, "given": {"x": 1}}, **Y_IS_1}
    within, overall = checked(spec("xy", counts, missingness={"x": ["x"], "y": ["x"]}, claims=claims)).claims
    assert (within.bounds, within.complete_cases) == ((F(3, 4), F(3, 4)), F(3, 4))
    assert (overall.bounds, overall.complete_cases) == ((F(1, 2), F(1, 2)), F(5, 12))  # x may be missing.
    assert within.sharp and overall.sharp


@pytest.mark.parametrize(("threshold", "verdict"), [(0.2, "holds"), (0.21, "undecided"), (0.5, "refuted")])
def test_relaxed_bounds_only_prove_or_refute(spec, threshold, verdict):
    claims = {"c": {"event": {"x": 1, "y": 1}, "at_least": threshold}}
    claim = only_claim(spec("xy", NON_LINEAR, missingness={"x": ["y"]}, claims=claims))
    assert F(1, 5) <= claim.lower <= F(9, 40) and F(33, 80) <= claim.upper <= F(9, 20)
    assert (claim.sharp, claim.identified, claim.verdict, claim.counterexample) == (False, None, verdict, None)


def slovenia(tmp_path, causes, confidence="confidence: none"):
    (tmp_path / "slovenia.csv").write_bytes((SPECS / "slovenia.csv").read_bytes())
    text = (SPECS / "slovenia.yaml").read_text().replace("observed:\n", f"observed:\n  {confidence}\n")
    (tmp_path / "spec.yaml").write_text(f"{text}message_selector: {{depends_on: {causes}}}\n")
    return tmp_path / "spec.yaml"


def test_slovenia_where_gaps_depend_on_attending(tmp_path):
    claim = only_claim(slovenia(tmp_path, "[attend]"))
    assert claim.bounds == pytest.approx((0.812431, 0.874633), abs=1e-6)
    assert claim.sharp and claim.exact


def test_slovenia_refutes_missing_completely_at_random(tmp_path):
    result = checked(slovenia(tmp_path, "[]", ""))
    assert result.fit[2:4] == pytest.approx((128.47, 2), abs=0.005)
    assert [gate.passed for gate in result.gates if gate.kind == "fit"] == [False]


def noisy_test(spec, counts, observed=None, **keys):
    errors = {1: {0: [0.2, 0.35]}, 0: {1: 0.02}}
    return spec("y", counts, {"columns": {"y": {"errors": errors}}, **(observed or {})}, **{"claims": Y_IS_1, **keys})


def test_error_rates_correct_a_prevalence(spec):
    claim = only_claim(noisy_test(spec, "1:20 0:80"))
    assert (claim.bounds, claim.sharp) == ((F(3, 13), F(2, 7)), True)
    assert claim.without_assumptions == (0, 1)


def test_limits_under_error_rates_are_those_of_the_positive_rate(spec):
    """The likelihood-ratio limits of 20 in 100 are 0.12991 and 0.28534."""
    limits = only_claim(noisy_test(spec, "1:20 0:80", CONFIDENCE)).confidence
    assert (limits.lower, limits.upper) == pytest.approx((0.10991 / 0.78, 0.26534 / 0.63), abs=2e-3)


def test_fewer_positives_than_the_false_alarms_refute_the_error_rates(spec):
    result = checked(noisy_test(spec, "1:2 0:998", CONFIDENCE))
    assert (result.fit.df, result.fit.refuted, result.claims[0].bounds) == (1, True, (0, 0))


def test_an_event_that_was_never_seen_gets_the_exact_binomial_limit(spec):
    claim = only_claim(spec("y", "0:200 ?:50", CONFIDENCE, missingness={"y": []}, claims=Y_IS_1))
    assert claim.confidence.upper == pytest.approx(1 - 0.025 ** (1 / 200), rel=0.03)


def instrument(spec, observed=None):
    """Vitamin A: Sommer and Zeger's counts (1991), as Balke and Pearl (1997) bound them."""
    lived = [{"d": 0, "y0": 1}, {"d": 1, "y1": 1}]
    died = [{"d": 0, "y0": 0}, {"d": 1, "y1": 0}]
    return spec(
        "zdy",
        "000:74 001:11514 100:34 101:2385 110:12 111:9663",
        {"columns": {"y0": "unobserved", "y1": "unobserved", "y": {}}, **(observed or {})},
        outcomes=dict.fromkeys(("z", "d", "y0", "y1"), "0..1"),
        derived={"y": {0: died, 1: lived}},
        assume=[{"independent": ["z", ["y0", "y1"]]}],
        claims={"c": {"event": {"y1": 1}, "minus": {"event": {"y0": 1}}}},
    )


def test_an_instrument_gives_the_bounds_of_balke_and_pearl(spec):
    claim = only_claim(instrument(spec))
    assert claim.bounds == pytest.approx((-0.194623, 0.005394), abs=1e-6)
    assert claim.sharp and claim.exact
    limits = only_claim(instrument(spec, CONFIDENCE)).confidence
    assert (limits.lower, limits.upper) == pytest.approx((-0.2020, 0.0070), abs=5e-4)


def test_a_number_that_is_missing_at_random_is_standardised(spec):
    counts = {(0, 1): 2, (0, 4): 1, (0, "?"): 3, (1, 7.5): 3, (1, "?"): 1}
    outcomes = {"z": "0..1", "y": {"range": [0, "inf"]}}
    claims = {"mean": {"mean": "y"}, "median": {"median": "y"}, "low": {"event": {"y": {"below": 2}}}}
    found = checked(spec("zy", counts, outcomes=outcomes, missingness={"y": ["z"]}, claims=claims)).claims
    assert [claim.bounds for claim in found] == [(F(21, 5), F(21, 5)), (4, 4), (F(2, 5), F(2, 5))]
    assert found[0].without_assumptions.upper == math.inf


def test_each_kind_of_claim_has_limits_around_its_bounds(spec):
    sides = {"given": {"z": 1}, "versus": {"z": 0}}
    claims = {name: {"event": {"y": 1}, **sides, "compare": name} for name in ("difference", "ratio", "odds ratio")}
    claims |= {"median": {"median": "y", "given": {"z": 1}}, "by": {"event": {"y": 1}, "by": ["z"]}}
    counts = "00:60 01:40 0?:30 10:48 11:52 1?:50"
    found = checked(spec("zy", counts, CONFIDENCE, missingness={"y": ["z"]}, claims=claims)).claims
    wald = [(-0.0171, 0.2571), (0.958, 1.764), (0.928, 2.846), (0, 1), (0.294, 0.512), (0.408, 0.631)]
    for claim, limits in zip(found, wald, strict=True):
        assert (claim.confidence.lower, claim.confidence.upper) == pytest.approx(limits, rel=0.06, abs=0.01)


def test_variables_that_a_claim_does_not_need_cost_it_nothing(spec):
    names = ["y", *(f"x{index}" for index in range(20))]
    counts = {(1, *[0] * 20): 3, (0, *[1] * 20): 1, ("?",) * 21: 4}
    claim = only_claim(spec(names, counts, missingness={"y": []}, claims=Y_IS_1))
    assert (claim.bounds, claim.sharp) == ((F(3, 4), F(3, 4)), True)


@pytest.mark.parametrize(("threshold", "verdict"), [(0.1, "holds"), (0.4, "unproven")])
def test_assumptions_that_cannot_be_fitted_are_left_out(spec, threshold, verdict):
    assume = [{"independent": pair} for pair in (["x", "y"], ["y", "z"], ["x", "z"])]
    claims = {"c": {"event": {"y": 1}, "at_least": threshold}}
    result = checked(spec("xyz", "000:9 011:8 101:9 110:9 0?0:3", CONFIDENCE, assume=assume, claims=claims))
    (claim,) = result.claims
    assert (claim.verdict, claim.sharp, claim.bounds) == (verdict, False, (F(17, 38), F(20, 38)))
    assert "ordered" in claim.remarks[0] and "ordered" in result.fit.reason


def test_a_number_can_be_a_cause(spec):
    outcomes = {"z": {"range": [0, 1]}, "y": "0..1"}
    claim = only_claim(spec("zy", SHADOW, outcomes=outcomes, missingness={"y": ["z"]}, claims=Y_IS_1))
    assert claim.bounds == (F(5, 74) + F(15, 62),) * 2


def test_a_derived_column_must_agree_with_the_others(spec):
    keys = {"outcomes": {"y": "0..1"}, "derived": {"d": {0: {"y": 0}, 1: {"y": 1}}}, "claims": Y_IS_1}
    assert only_claim(spec("yd", "00:2 ?1:1 ??:1", {"columns": {"d": {}}}, **keys)).bounds == (F(1, 4), F(1, 2))
    assert (
        "not what the other columns" in only_error(spec("yd", "00:2 01:1", {"columns": {"d": {}}}, **keys))["message"]
    )


def test_a_sweep_does_not_take_a_misrecorded_label_for_the_true_one(spec):
    assert answer(noisy_test(spec, "1:20 0:80 ?:9"), "--claim", "c", command="sweep")["exit"] == 3


def test_a_linear_assumption_that_the_fit_breaks_is_used_without_the_graph(spec):
    keys = {"assume": [{"event": {"y": 1}, "at_most": 0.38}], "claims": {"c": {"event": {"y": 1}, "at_least": 0.3}}}
    (claim,) = checked(spec("zy", SHADOW, CONFIDENCE, missingness=SELF_CENSORED, **keys)).claims
    assert (claim.verdict, claim.bounds, claim.sharp) == ("unproven", (F(1, 5), F(19, 50)), False)


def test_monotone_selection_gives_the_trimming_bounds_of_lee(spec):
    """A quarter of the treated who were seen are trimmed: 5/8 becomes 1/2 to 5/6, against 1/2 among the controls."""
    potential = ("s0", "s1", "y0", "y1")

    def shown(name):
        return {label: [{"z": 0, f"{name}0": label}, {"z": 1, f"{name}1": label}] for label in (0, 1)}

    path = spec(
        "zsy",
        "010:300 011:300 00?:400 110:300 111:500 10?:200",
        {"columns": {**dict.fromkeys(potential, "unobserved"), "s": {}, "y": {}}, **CONFIDENCE},
        outcomes=dict.fromkeys(("z", *potential), "0..1"),
        derived={"s": shown("s"), "y": shown("y")},
        assume=[{"independent": ["z", potential]}, {"event": {"s0": 1, "s1": 0}, "equals": 0}],
        claims={"c": {"event": {"y1": 1}, "minus": {"event": {"y0": 1}}, "given": {"s0": 1}}},
    )
    claim = only_claim(path)
    assert (claim.bounds, claim.sharp) == ((0, F(1, 3)), True)
    assert -0.08 < claim.confidence.lower < -0.05 and 0.39 < claim.confidence.upper < 0.43


def test_nothing_holds_for_want_of_a_member_where_an_independence_is_relaxed(spec):
    claims = {"c": {"event": {"y": 1}, "at_least": 0.48}}
    claim = only_claim(spec("xy", "00:40 11:40 ??:5", assume=[{"independent": ["x", "y"]}], claims=claims))
    assert claim.verdict == "undecided" and "confidence" in claim.reason


def test_a_number_with_many_values_is_standardised_within_the_step_limit(spec):
    counts = {(z, value + 500 * z): 1 for z in (0, 1) for value in range(500)} | {(0, "?"): 100, (1, "?"): 400}
    outcomes = {"z": "0..1", "y": {"range": [0, 999]}}
    claim = only_claim(spec("zy", counts, outcomes=outcomes, missingness={"y": ["z"]}, claims={"c": {"mean": "y"}}))
    assert claim.bounds == (F(1099, 2), F(1099, 2))


SCORES = {(z, 40 + 7 * z + step): 1 for z in (0, 1) for step in range(20)} | {(0, "?"): 4, (1, "?"): 15}
MEAN_SCORE = {"outcomes": {"z": "0..2", "y": {"range": [0, 100]}}, "claims": {"c": {"mean": "y"}}}


def test_a_number_that_is_missing_at_random_gets_the_limits_of_bias_one(spec):
    named = only_claim(spec("zy", SCORES, CONFIDENCE, missingness={"y": ["z"]}, **MEAN_SCORE))
    biased = only_claim(spec("zy", SCORES, CONFIDENCE, message_selector={"bias": 1}, **MEAN_SCORE))
    assert named.deciding_interval == biased.deciding_interval


@pytest.mark.parametrize("row", [(2, "?"), ("?", 45)], ids=["a stratum without a complete case", "a gap in the cause"])
def test_other_gaps_in_a_number_widen_its_limits(spec, row):
    keys = {"missingness": {"y": ["z"]}, **MEAN_SCORE}
    plain, wider = (only_claim(spec("zy", counts, CONFIDENCE, **keys)) for counts in (SCORES, SCORES | {row: 5}))
    assert wider.deciding.lower < plain.deciding.lower and not wider.identified


def test_too_many_cases_for_floating_point_get_no_limits(spec):
    claim = only_claim(spec("y", f"0:{10**12} 1:1 ?:4", CONFIDENCE, missingness={"y": []}, claims=Y_IS_1))
    assert claim.confidence is None and "at most" in claim.reason
