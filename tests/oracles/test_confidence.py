"""Confidence limits of independent cases, against the intervals of the textbooks."""

import math
from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from safeprob_cli.claims.cells import file_source
from tests.support.running import MONTY, answer
from tests.support.sampled import ARMS, GAP_AGAINST_SEEN, MEAN, NUMBER, SHARE, ends_of, limits_of, results_of, spec_on

TRIAL = "1,1,60 1,0,30 1,,10 0,1,40 0,0,45 0,,15"
NO_BETTER = [SHARE | GAP_AGAINST_SEEN | {"at_most": 0}]
UNBOUNDED = {"range": ["-inf", "inf"], "tails": "light"}


def bias(value):
    return {"message_selector": {"bias": value}}


def clopper_pearson(k, n, level=0.95):
    tail = (1 - level) / 2
    return stats.beta.ppf(tail, k, n - k + 1) if k else 0, stats.beta.isf(tail, k + 1, n - k) if k < n else 1


def width(ends):
    return ends[1] - ends[0]


def arms_of_numbers(seed, size, gaps=0):
    """Rows, and the values seen in arm 1 and in arm 0."""
    random = np.random.default_rng(seed)
    draw = random.choice([random.normal, random.uniform, random.logistic])
    arms = [np.round(draw(size=size + 7 * x) * (1 + x), 3) for x in (1, 0)]
    rows = [(x, y, 1) for x, values in zip((1, 0), arms, strict=True) for y in values]
    return rows + [(x, "", gaps) for x in (0, 1) if gaps], arms


def welch(arms):
    return tuple(stats.ttest_ind(*arms, equal_var=False).confidence_interval())


@pytest.mark.parametrize(
    ("rows", "claim", "lower", "upper"),
    [
        ("0,0,20", SHARE, (0, 20), (0, 20)),
        ("0,1,7 0,0,9 0,,4", SHARE, (7, 20), (11, 20)),
        ("1,1,5 1,0,6 ,1,2 ,0,3 ,,4 0,1,9", SHARE | {"given": {"x": 1}}, (5, 18), (11, 17)),
        (f"1,1,5 1,0,{10**9} ,0,{10**9}", SHARE | {"given": {"x": 1}}, (5, 2 * 10**9 + 5), (5, 10**9 + 5)),
        ("1,0,6 ,0,3", SHARE | {"given": {"x": 1}}, (0, 9), (0, 6)),
        ("0,1,7 0,0,9 0,,4", {"event": {"missing": "y"}}, (4, 20), (4, 20)),
        ("0,1,7 0,0,9 0,,4", SHARE | {"given": {"not": {"missing": "y"}}}, (7, 16), (7, 16)),
        ("0,1,7 0,0,9 0,,4", SHARE | {"given": {"report": "x=0, y=?"}}, (0, 4), (4, 4)),
    ],
)
def test_proportions_get_exact_binomial_limits(tmp_path, rows, claim, lower, upper):
    found = limits_of(spec_on(tmp_path, rows, claim))
    assert found[1:3] == pytest.approx((clopper_pearson(*lower)[0], clopper_pearson(*upper)[1]), rel=1e-8, abs=0)
    assert found.method == "exact binomial"


def test_no_case_need_be_among_those_given(tmp_path):
    assert ends_of(spec_on(tmp_path, ",1,5 0,0,5", SHARE | {"given": {"x": 1}})) == (0, 1)


def test_binomial_limits_stay_accurate_in_huge_samples(tmp_path):
    lower, upper = ends_of(spec_on(tmp_path, f"0,1,{4 * 10**11} 0,0,{6 * 10**11}", SHARE))
    assert (0.4 - lower, upper - 0.4) == pytest.approx([1.959964 * math.sqrt(0.24e-12)] * 2, rel=1e-3)


def test_f1_has_the_limits_of_the_share_of_true_positives(tmp_path):
    found = ends_of(
        spec_on(tmp_path, "1,1,40 1,0,10 0,1,5 0,0,25", {"f1": {"predicted": {"x": 1}, "actual": {"y": 1}}})
    )
    assert found == pytest.approx([2 * share / (1 + share) for share in clopper_pearson(40, 55)])


@pytest.mark.parametrize(
    "counts", [(3, 17, 0, 0), (0, 10, 0, 0), (1, 2, 2, 0), (0, 40, 9, 1), (30, 5, 1, 0), (9, 0, 0, 9)]
)
def test_a_mean_of_labels_has_gaffkes_limits(tmp_path, counts):
    labels, random = np.array([-5, 0, 3, 40]), np.random.default_rng(0)
    rows = [(0, label, count) for label, count in zip(labels, counts, strict=True) if count]
    found = ends_of(spec_on(tmp_path, rows, MEAN, y=labels.tolist()))
    means = [random.dirichlet(np.array(counts) + np.eye(4)[end] + 1e-9, 100_000) @ labels for end in (0, -1)]
    lower, upper = np.quantile(means[0], 0.025), np.quantile(means[1], 0.975)
    room = upper - lower
    assert found == pytest.approx((lower, upper), abs=0.015 * room)


def test_the_report_names_the_key_that_alone_stands_between_a_claim_and_a_pass(tmp_path):
    rows, claim = [(0, y, 1) for y in range(100)], MEAN | {"below": 60}
    default, light = (limits_of(spec_on(tmp_path, rows, claim, y)) for y in ({"range": [0, 1000]}, NUMBER))
    assert default.upper > 60 > light.upper
    assert default.with_other_tails.upper == light.upper
    assert light.with_other_tails.upper == default.upper
    assert limits_of(spec_on(tmp_path, rows, MEAN | {"below": 50}, NUMBER)).with_other_tails is None


@pytest.mark.parametrize("keys", [{}, bias(1)])
@pytest.mark.parametrize("hits", [(0, 0), (1, 0), (2, 2), (5, 1), (10, 25), (25, 25), (49, 3), (50, 0)])
def test_a_difference_of_proportions_is_within_15_percent_of_newcombes(tmp_path, hits, keys):
    rows = [(x, y, k if y else 50 - k) for x, k in zip((1, 0), hits, strict=True) for y in (0, 1)]
    rows += [(x, "", 20) for x in (0, 1) if keys and min(hits)]
    (low, high), (other_low, other_high) = (stats.binomtest(k, 50).proportion_ci(method="wilson") for k in hits)
    first, second = hits[0] / 50, hits[1] / 50
    newcombe = math.hypot(first - low, other_high - second) + math.hypot(high - first, second - other_low)
    assert width(ends_of(spec_on(tmp_path, rows, SHARE | ARMS, **keys))) == pytest.approx(newcombe, rel=0.15)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("gaps", "keys"), [(0, {}), (20, bias(1))])
def test_a_difference_of_numbers_is_within_5_percent_of_welchs(tmp_path, seed, gaps, keys):
    rows, arms = arms_of_numbers(seed, 50, gaps)
    found = ends_of(spec_on(tmp_path, rows, MEAN | ARMS, UNBOUNDED if seed % 2 else NUMBER, **keys))
    assert 0.99 < width(found) / width(welch(arms)) < 1.05


def test_symmetric_samples_get_welchs_limits_exactly(tmp_path):
    arms = [list(range(-1, 10)), list(range(-18, 19, 3))]
    rows = [(x, y, 1) for x, values in zip((1, 0), arms, strict=True) for y in values]
    found = limits_of(spec_on(tmp_path, rows, MEAN | ARMS, NUMBER))
    assert found[1:3] == pytest.approx(welch(arms))
    assert found.degrees_of_freedom == pytest.approx(stats.ttest_ind(*arms, equal_var=False).df, rel=1e-5)
    assert found.method == "Welch's t"


@pytest.mark.parametrize("seed", range(3))
def test_assumptions_that_identify_a_mean_give_about_welchs_limits(tmp_path, seed):
    rows, arms = arms_of_numbers(seed, 50, gaps=20)
    seen = {"not": {"missing": "y"}}
    assume = [MEAN | {"given": {"x": x, "missing": "y"}, "versus": {"x": x} | seen, "equals": 0} for x in (0, 1)]
    found = ends_of(spec_on(tmp_path, rows, MEAN | ARMS, NUMBER, assume=assume))
    assert 0.97 < width(found) / width(welch(arms)) < 1.15


@pytest.mark.parametrize("hits", [0, 3, 25])
def test_assumptions_that_identify_a_proportion_give_about_wilsons_limits(tmp_path, hits):
    assume = [SHARE | GAP_AGAINST_SEEN | {"equals": 0}]
    found = ends_of(spec_on(tmp_path, f"0,1,{hits} 0,0,{50 - hits} 0,,40", SHARE, assume=assume))
    assert 0.97 < width(found) / width(stats.binomtest(hits, 50).proportion_ci(method="wilson")) < 1.3


def test_a_number_that_never_varies_gets_no_interval_of_width_zero(tmp_path):
    assert ends_of(spec_on(tmp_path, "0,0,10", MEAN, {"range": [0, 1]})) == pytest.approx(
        clopper_pearson(0, 10), rel=0.01
    )
    assert ends_of(spec_on(tmp_path, "0,3,1", MEAN, {"range": [0, "inf"]}))[1] == math.inf


AS_SEEN = [{"assume": [MEAN | GAP_AGAINST_SEEN | {"equals": 0}]}, bias(1)]


@pytest.mark.parametrize("keys", AS_SEEN)
def test_gaps_give_no_degrees_of_freedom(tmp_path, keys):
    found = limits_of(spec_on(tmp_path, "0,1,1 0,2,1 0,3,1 0,,97", MEAN, UNBOUNDED, **keys))
    lower, upper = stats.ttest_1samp([1, 2, 3], 0).confidence_interval()
    assert found.degrees_of_freedom == 2 and found.effective_size <= 3
    assert 0.999 < (found.upper - found.lower) / (upper - lower) < 1.25


def test_clusters_without_an_answer_give_no_degrees_of_freedom(tmp_path):
    rows = [(0, y + 3 * cluster if cluster < 2 else "", cluster) for cluster in range(29) for y in range(40)]
    found = limits_of(spec_on(tmp_path, rows, MEAN, UNBOUNDED, "x,y,c", {"cluster": "c"}, **bias(1)))
    assert found.degrees_of_freedom == 1 and found.effective_size <= 80
    assert found.upper - 21 == pytest.approx(stats.t.isf(0.025, 1) * 1.5, rel=0.05)


@pytest.mark.parametrize("seen", [[11], [11, 11.1]])
def test_a_few_values_that_stand_for_many_gaps_leave_the_range_to_decide(tmp_path, seen):
    rows = [(0, 10 + y % 3, 1) for y in range(99)] + [(1, y, 1) for y in seen] + [(1, "", 80)]
    lower, upper = limits_of(spec_on(tmp_path, rows, MEAN, {"range": [0, 100]})).estimate
    assert lower < 8 and upper > 35


@pytest.mark.parametrize(("zeros", "gaps"), [(30, 0), (200, 0), (30, 20)])
def test_one_worse_value_among_zeros_does_not_narrow_the_limits(tmp_path, zeros, gaps):
    uppers = [
        ends_of(spec_on(tmp_path, f"0,0,{zeros - 1} 0,{y},1 0,,{gaps}", MEAN, {"range": [0, 1000]}, **bias(1)))[1]
        for y in (0, 1)
    ]
    assert 0.99 * 1000 * clopper_pearson(0, zeros)[1] < uppers[1] and (gaps or uppers[0] < uppers[1])


def test_light_tails_do_not_apply_where_the_sample_contradicts_them(tmp_path):
    rows = [(0, y, 1) for y in [*range(99), 900]]
    found, default = (limits_of(spec_on(tmp_path, rows, MEAN, y)) for y in (NUMBER, {"range": [-1000, 1000]}))
    assert found.upper == default.upper and "too skewed" in found.remarks[0]


def test_a_median_has_the_usual_order_statistics(tmp_path):
    values = np.random.default_rng(0).permutation(500)[:61] / 10
    found = limits_of(spec_on(tmp_path, [(0, y, 1) for y in values], {"median": "y"}, NUMBER))
    assert found[1:3] == tuple(Fraction(str(end)) for end in stats.quantile_test(values).confidence_interval())


def test_a_difference_of_medians_squares_and_adds_margins_unless_values_tie(tmp_path):
    median = {"median": "y"}
    rows = [(x, y + 5 * x, 1) for x in (0, 1) for y in range(101)]
    assert ends_of(spec_on(tmp_path, rows, median | {"given": {"x": 0}}, NUMBER)) == (40, 60)
    assert ends_of(spec_on(tmp_path, rows, median | ARMS, NUMBER)) == pytest.approx((5 - 200**0.5, 5 + 200**0.5))
    assert ends_of(spec_on(tmp_path, "0,0,51 0,1,49 1,0,49 1,1,51", median | ARMS, NUMBER)) == (-1, 1)


def test_too_few_cases_leave_a_quantile_anywhere_above(tmp_path):
    rows = [(0, y, 1) for y in range(20)]
    assert ends_of(spec_on(tmp_path, rows, {"quantile": {"of": "y", "at": 0.9}}, NUMBER)) == (14, 1000)


def test_quotients_agree_with_the_delta_method_in_large_samples(tmp_path):
    rows = "1,1,30000 1,0,20000 0,1,10000 0,0,40000"
    errors = {"ratio": (3, 0.4 / 30000 + 0.8 / 10000), "odds ratio": (6, (1 / 3 + 1 / 2 + 1 + 1 / 4) / 10000)}
    for compare, (value, variance) in errors.items():
        found = np.log(np.array(ends_of(spec_on(tmp_path, rows, SHARE | ARMS | {"compare": compare}))) / value)
        assert found == pytest.approx(np.array([-1.96, 1.96]) * math.sqrt(variance), rel=0.01)


@pytest.mark.parametrize("signs", [(1, 1), (1, -1), (-1, 1), (-1, -1)])
@pytest.mark.parametrize("top", [0.5, 6])
def test_a_ratio_of_means_has_fiellers_limits(tmp_path, signs, top):
    noise = np.linspace(-4, 4, 21)
    first, second = signs[0] * (top + noise), signs[1] * (5 + noise)
    rows = [(x, round(y, 1), 1) for x, values in ((1, first), (0, second)) for y in values]
    square = stats.t.isf(0.025, 20) ** 2 * noise.var(ddof=1) / 21
    roots = np.roots([second.mean() ** 2 - square, -2 * first.mean() * second.mean(), first.mean() ** 2 - square])
    assert ends_of(spec_on(tmp_path, rows, MEAN | ARMS | {"compare": "ratio"}, NUMBER)) == pytest.approx(sorted(roots))


def test_a_ratio_is_unbounded_where_its_divisor_may_be_zero(tmp_path):
    assert ends_of(spec_on(tmp_path, "1,1,9 1,0,9 0,0,20", SHARE | ARMS | {"compare": "ratio"}))[1] == math.inf


@pytest.mark.parametrize("missing", [10**3, 10**9])
def test_under_bias_a_few_complete_cases_stay_few(tmp_path, missing):
    found = ends_of(spec_on(tmp_path, f"0,1,3 0,0,17 0,,{missing}", SHARE, **bias(1)))
    assert found == pytest.approx(clopper_pearson(3, 20), abs=0.015)


def test_under_bias_an_unseen_label_may_fill_the_gaps_too(tmp_path):
    upper = ends_of(spec_on(tmp_path, "0,0,10 0,1,10 0,,180", MEAN, y=(0, 1, 1000), **bias(1)))[1]
    assert upper == pytest.approx(1000 * clopper_pearson(0, 20)[1], rel=0.04)


def test_the_usual_figures_have_limits_of_their_own(tmp_path):
    found = limits_of(spec_on(tmp_path, "0,1,30 0,0,70 0,,50", SHARE))
    assert found.complete_cases == pytest.approx(clopper_pearson(30, 100))
    assert found.estimate == pytest.approx(clopper_pearson(30, 100), abs=0.002)


def test_groups_share_the_chance_to_err(tmp_path):
    first, second = results_of(spec_on(tmp_path, "0,1,3 0,0,17 1,1,9 1,0,6", SHARE | {"by": ["x"]}))
    assert first.confidence[1:3] == pytest.approx(clopper_pearson(3, 20, 0.975))
    assert second.confidence[1:3] == pytest.approx(clopper_pearson(9, 15, 0.975))


def test_a_limit_stops_at_what_is_assumed(tmp_path):
    (result,) = results_of(spec_on(tmp_path, TRIAL, SHARE | {"at_most": 0.55}, assume=[SHARE | {"at_most": 0.55}]))
    assert (result.confidence.upper, result.holds) == (Fraction(55, 100), True)


def test_a_limit_stops_at_what_the_marginal_allows():
    tail = "observed: {counts: {opens c: 66, opens b: 34}, confidence: 0.95}\n"
    assert limits_of(MONTY + tail + "claims: {c: {event: a}}")[1:3] == (Fraction(1, 3), Fraction(1, 3))
    lower, upper = ends_of(MONTY + tail + "claims: {c: {event: a, given: {report: opens c}}}")
    assert (lower, upper) == pytest.approx((1 - 1 / (3 * clopper_pearson(66, 100)[0]), 0.5), abs=0.04)


@pytest.mark.parametrize("keys", [{}, {"assume": NO_BETTER}])
@pytest.mark.parametrize("claim", [SHARE | ARMS | {"above": 0.01}, SHARE | {"above": 0.47}])
def test_the_gate_turns_at_the_tipping_point_of_the_limits(tmp_path, claim, keys):
    tipping = limits_of(spec_on(tmp_path, TRIAL, claim, **keys)).tipping
    assert tipping.status == "tips"
    for value, holds in ((tipping.bias, True), (tipping.bias * 1.002, False)):
        assert results_of(spec_on(tmp_path, TRIAL, claim, **keys, **bias(value)))[0].holds is holds


@pytest.mark.parametrize("keys", [{}, bias(2), {"assume": NO_BETTER}])
def test_the_order_of_rows_and_an_unused_column_do_not_matter(tmp_path, keys):
    claim, observed = SHARE | {"above": 0.45}, {"adjust": []}
    found = limits_of(spec_on(tmp_path, TRIAL, claim, observed=observed, **keys))
    assert limits_of(spec_on(tmp_path, " ".join(TRIAL.split()[::-1]), claim, observed=observed, **keys)) == found
    spec = spec_on(tmp_path, TRIAL, claim, observed=observed, **keys)
    assert limits_of(spec | {"outcomes": {"y": [0, 1]}}) == found


@pytest.mark.parametrize("observed", [{}, {"weight": "w", "cluster": "c"}])
def test_pooling_a_number_in_bins_leaves_its_limits_as_they_are(tmp_path, monkeypatch, observed):
    random = np.random.default_rng(0)
    values = ["" if random.random() < 0.2 else f"{y:.6f}" for y in random.lognormal(size=3000)]
    rows = [(i % 2, y, 1 + i % 3, i % 17) for i, y in enumerate(values)]
    spec = spec_on(tmp_path, rows, MEAN | ARMS, NUMBER, "x,y,w,c", observed, **bias(3))
    whole = limits_of(spec)
    monkeypatch.setattr(file_source, "MAX_UNPOOLED_REPORTS", 100)
    binned = limits_of(spec)
    assert binned != whole
    assert [*binned[1:3], *binned.estimate] == pytest.approx([*whole[1:3], *whole.estimate], abs=2e-4)


def test_a_sweep_has_the_limits_of_each_shifted_figure(tmp_path):
    """A shift of 2 adds 2 / 3 to the mean, and the error of the share that is missing to its own."""
    values = np.linspace(-10, 10, 201)
    rows = [(0, round(y, 1), 2) for y in values] + [(0, "", 201)]
    entry = answer(spec_on(tmp_path, rows, MEAN | {"above": -1}, NUMBER), "--given", "0,2", command="sweep")
    for point, shift in zip(entry["sweep"], (0, 2), strict=True):
        margin = 1.964 * math.sqrt(values.var() / 401 + shift**2 * (2 / 9) / 603)
        assert (point["lower"], point["upper"]) == pytest.approx((shift / 3 - margin, shift / 3 + margin), abs=6e-3)


def test_a_sweep_of_an_event_has_the_limits_that_bias_gives(tmp_path):
    rows = "0,1,300 0,0,700 0,,500"
    entry = answer(spec_on(tmp_path, rows, SHARE | {"above": 0.01}), "--given", "1/3,3", command="sweep")
    found = entry["sweep"][0]["lower"], entry["sweep"][1]["upper"]
    assert found == pytest.approx(ends_of(spec_on(tmp_path, rows, SHARE, **bias(3))), abs=5e-4)


@pytest.mark.parametrize(
    ("rows", "claim", "keys", "reason"),
    [
        (TRIAL, SHARE, {"observed": {"confidence": "0." + "9" * 20}}, "no level within"),
        (f"0,1,{10**13}", SHARE, {}, "at most 1,000,000,000,000 cases"),
        (TRIAL, SHARE | {"given": {"task": "y"}}, {"tasks": {"y": {"y": 1}}}, "mentions `task`"),
        (f"0,{'9' * 320},10", MEAN, {"y": (0, "9" * 320)}, "take values between"),
    ],
)
def test_past_a_limit_it_is_undecided(tmp_path, rows, claim, keys, reason):
    (result,) = results_of(spec_on(tmp_path, rows, claim | {"at_least": 0.001}, **keys))
    assert result.holds is None and reason in result.reason
