"""Statistical models from the spec to the report. The shipped examples are checked by simulation."""

import math
import re

import numpy as np
import pytest
import yaml
from scipy import stats

from safeprob_cli.commands.inference.analysis import analyse
from safeprob_cli.commands.inference.methods import binomial
from safeprob_cli.commands.inference.page import inference_page
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.model.detail import Detail
from safeprob_cli.report.blocks import LineChart
from safeprob_cli.report.view import View
from tests.support.running import ROOT, SPECS, answer, as_text, run

SKEWED = "beta(2, 1/2)"
DRAWS = 200_000
NOISE = 4 * math.sqrt(0.25 / DRAWS)


def by_method(spec):
    entry = answer(SPECS / f"{spec}.yaml" if isinstance(spec, str) else spec)
    assert not entry["errors"], entry["errors"]
    return {own["method"]: own for own in entry["inference"]}


def study(expect=None, **keys):
    return {"inference": {"model": {"binomial": 18}, **keys}} | ({"expect": expect} if expect else {})


def words(result):
    return " ".join(result.stdout.split())


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_worst_coverage_recurs_in_simulation(random):
    found = by_method("binomial-coverage")
    exact = found["clopper-pearson"]["coverage"]
    assert (exact["worst"], exact["side"], exact["verdict"]) == (pytest.approx(0.9547, abs=5e-5), "below", "safe")
    theta = exact["at"] - 1e-9
    y = random.binomial(18, theta, DRAWS)
    covered = (stats.binom.cdf(y, 18, theta) > 0.025) & (stats.binom.sf(y - 1, 18, theta) > 0.025)
    assert covered.mean() == pytest.approx(exact["worst"], abs=NOISE / 2)

    bayes = found["jeffreys"]["coverage"]
    assert (bayes["worst"], bayes["verdict"]) == (0, "unsafe")
    theta = bayes["at"] + 1e-6
    y = random.binomial(18, theta, DRAWS)
    assert (stats.beta.cdf(theta, y + 0.5, 18.5 - y) < 0.025).all()


@pytest.mark.parametrize(("theta", "known"), [(0.2, 0.0693), (0.5, 0.4807)])
def test_contour_recurs_in_simulation(theta, known, random):
    contour = by_method("binomial-possibility")["possibility"]["contour"]
    y = np.arange(19)
    ratio = stats.binom.pmf(y, 18, theta) / stats.binom.pmf(y, 18, y / 18)
    simulated = (ratio[random.binomial(18, theta, DRAWS)] <= ratio[7] * (1 + 1e-9)).mean()
    assert dict(contour["values"])[theta] == pytest.approx(known, abs=5e-5)
    assert simulated == pytest.approx(known, abs=NOISE)
    assert contour["validity"] == "valid"
    assert all(chance <= 0.05 for _, chance in contour["false_alarms"])


def test_jeffreys_is_safe_for_the_hypothesis_at_18_trials(random):
    found = by_method("binomial-possibility")["jeffreys"]
    y = np.arange(19)
    doubt = stats.beta.cdf(0.55, y + 0.5, 18.5 - y) - stats.beta.cdf(0.45, y + 0.5, 18.5 - y)
    belief = found["hypothesis"]
    assert belief["belief"] == pytest.approx(1 - doubt[7])
    assert (belief["false_confidence"], belief["verdict"]) == (pytest.approx(0.046, abs=5e-5), "safe")
    assert (doubt[random.binomial(18, belief["at"], DRAWS)] <= 0.05).mean() == pytest.approx(0.046, abs=NOISE / 2)
    assert found["interval"] == pytest.approx(stats.beta.interval(0.95, 7.5, 11.5))
    assert found["action"] == pytest.approx(7.5 / 19)


def log_chances(tosses, prior):
    """Of each row of tosses, predicted one at a time."""
    heads = (tosses.cumsum(axis=1) - tosses + prior) / (np.arange(tosses.shape[1]) + 2 * prior)
    return np.log(np.where(tosses, heads, 1 - heads)).sum(axis=1)


@pytest.mark.parametrize(("method", "prior", "known"), [("laplace", 1, math.log(101)), ("jeffreys", 0.5, 2.8762)])
def test_regret_and_capital_recur_in_play(method, prior, known, random):
    found = by_method("binomial-gambling")[method]["gambling"]
    counts = np.arange(101)
    played = log_chances(random.permuted(np.arange(100) < counts[:, None], axis=1), prior)
    regrets = -100 * stats.bernoulli.entropy(counts / 100) - played
    assert found["worst_regret"] == pytest.approx(known, abs=5e-5)
    assert found["worst_regret"] == pytest.approx(regrets.max())
    assert found["capital"] == pytest.approx(2**100 * math.exp(played[70]))


@pytest.mark.parametrize(
    ("method", "prior", "theta", "known"),
    [
        ("jeffreys", 0.5, 0.5, 3.1797),
        ("jeffreys", 0.5, 0.1, 3.1794),
        ("laplace", 1, 0.5, 2.7291),
        ("laplace", 1, 0.1, 3.2405),
    ],
)
def test_redundancy_recurs_in_play(method, prior, theta, known, random):
    tosses = random.random((2000, 1000)) < theta
    extra = np.log(np.where(tosses, theta, 1 - theta)).sum(axis=1) - log_chances(tosses, prior)
    assert dict(by_method("binomial-redundancy")[method]["gambling"]["redundancy"])[theta] == pytest.approx(
        known, abs=5e-5
    )
    assert extra.mean() == pytest.approx(known, abs=4 * stats.sem(extra))


def test_normal_false_confidence_recurs_in_simulation(random):
    found = by_method("normal-false-confidence")["fiducial"]
    assert (found["coverage"]["worst"], found["coverage"]["verdict"]) == (0.95, "safe")
    assert (found["hypothesis"]["false_confidence"], found["hypothesis"]["verdict"]) == (1, "unsafe")
    x = random.normal(size=DRAWS)
    assert (abs(x) <= stats.norm.ppf(0.975)).mean() == pytest.approx(0.95, abs=NOISE / 2)
    assert (stats.norm.cdf(0.05 - x) - stats.norm.cdf(-0.05 - x) <= 0.05).all()


def test_the_manuals_examples_pass():
    first, bet = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/inference.md").read_text(encoding="utf-8"), re.DOTALL)
    entry = answer(first)
    assert (entry["exit"], len(entry["gates"])) == (0, 4)
    assert list(entry["verdicts"]) == yaml.safe_load(first)["inference"]["methods"]
    entry = answer(bet)
    (jeffreys,) = entry["inference"]
    assert (entry["exit"], round(jeffreys["bet"]["promised"], 2), round(jeffreys["bet"]["worst"], 2)) == (0, 0.16, -20)


def test_the_default_methods_leave_out_the_approximate_intervals():
    assert list(by_method(study())) == ["jeffreys", "laplace", "fiducial", "clopper-pearson", "possibility"]


def test_the_intervals_that_people_use():
    worst = {name: round(found["coverage"]["worst"], 4) for name, found in by_method("binomial-intervals").items()}
    assert (worst["wald"], worst["wilson"]) == (0, 0.8371)
    assert worst["wilson"] < worst["agresti-coull"] < 0.95 < worst["clopper-pearson"]


def test_a_requested_use_changes_no_overall_verdict():
    entry = answer(study({"fiducial": {"pivot": "unsafe"}}, model={"binomial": 4}, methods=["fiducial"]))
    assert (entry["exit"], entry["verdicts"]) == (0, {"fiducial": "safe"})


@pytest.mark.parametrize(
    ("name", "verdict", "reason"),
    [
        ("jeffreys-bet", "bet", "It promises a gain of ~-4.308; at θ = ~0.5 the bet gains ~-90 on average."),
        ("possibility-decisions", "overrun", "Its chance of an overrun is ~1, at θ = ~0; the limit is 0.05."),
    ],
)
def test_a_failed_gate_gives_its_figures(name, verdict, reason):
    spec = (SPECS / f"{name}.yaml").read_text(encoding="utf-8").replace(f"{verdict}: unsafe", f"{verdict}: safe")
    assert reason in words(run(spec, "--format", "junit"))


def test_json_marks_floats_and_writes_infinity_as_text():
    spec = study(model={"binomial": 2000}, data=2000, methods=["jeffreys"])
    found = by_method(spec)["jeffreys"]
    assert (found["exact"], found["gambling"]["capital"], found["hypothesis"]) == (False, "inf", None)
    assert f"exp(~{found['gambling']['log_capital']:.0f})" in words(run(spec))


def test_no_action_where_every_loss_is_infinite():
    spec = study(model={"binomial": 2}, data=1, methods=["fiducial"], loss="weighted-squared")
    found = by_method(spec)["fiducial"]
    assert (found["action"], found["expected_loss"]) == (None, "inf")
    assert "fiducial Bayes none inf" in words(run(spec))


@pytest.mark.parametrize(
    ("expect", "gates", "code"),
    [
        (None, "jeffreys coverage, jeffreys hypothesis, skewed coverage, skewed hypothesis", 1),
        ({"jeffreys": "safe", SKEWED: "unsafe"}, "jeffreys, skewed", 1),
        ({"Jeffreys": {"hypothesis": "safe"}, SKEWED: "unsafe"}, "jeffreys hypothesis, skewed", 0),
        ({"jeffreys": {"hypothesis": "unsafe"}, SKEWED: "unsafe"}, "jeffreys hypothesis, skewed", 1),
        ({SKEWED: "unsafe"}, "skewed, jeffreys hypothesis", 0),
        ({"jeffreys": "unsafe"}, "jeffreys, skewed hypothesis", 1),
        ({SKEWED: {"coverage": "unsafe"}}, "skewed coverage, jeffreys hypothesis, skewed hypothesis", 1),
    ],
)
def test_gates(expect, gates, code):
    """Neither prior keeps its coverage, and only Jeffreys' is safe for the hypothesis."""
    entry = answer(study(expect, methods=["jeffreys", {"beta": [2, "1/2"]}], hypothesis={"outside": [0.45, 0.55]}))
    titles = [f"{gate['name']} {gate.get('aspect', '')}".strip() for gate in entry["gates"]]
    assert ", ".join(titles).replace(SKEWED, "skewed") == gates
    assert entry["exit"] == code


def test_a_given_bet_is_gated_for_each_beta_prior():
    bet = [{"frequency": [0, 0.5], "gain": 1}]
    entry = answer(study({"possibility": "safe"}, methods=["laplace", "possibility"], bet=bet))
    assert [(gate["name"], gate["aspect"]) for gate in entry["gates"] if not gate["passed"]] == [("laplace", "bet")]


def test_the_terminal_says_what_each_method_is_safe_for():
    lines = [re.split(r"\s{2,}", line) for line in run(SPECS / "normal-false-confidence.yaml").stdout.splitlines()]
    assert ["method", "safe for", "not safe for"] in lines
    assert ["fiducial", "95% intervals", "the hypothesis"] in lines
    text = words(run(SPECS / "binomial-possibility.yaml"))
    assert "Figures are floats" in text
    assert re.search(r"jeffreys Bayes ~0.3947 .* possibility Choquet \(upper\) ~0.3961", text)
    assert "laplace ~4.6151 0 ~427.3" in words(run(SPECS / "binomial-gambling.yaml"))


def test_an_interval_far_from_zero_keeps_its_width():
    text = words(run(study(model={"normal": {"n": 10_000, "sd": 1}}, data=123456, methods=["fiducial"])))
    assert "[~123455.9804, ~123456.0196]" in text


def test_the_page_names_the_default_methods_that_have_no_gate():
    hypothesis = {"outside": [0.45, 0.55]}
    result = run(study({"possibility": "safe", "laplace": "unsafe"}, hypothesis=hypothesis), "--brief")
    assert result.exit_code == 0
    assert "The hypothesis is not gated for jeffreys, fiducial and clopper-pearson," in words(result)
    for spec in (study(hypothesis=hypothesis), study({"possibility": "safe"})):
        assert "not gated" not in words(run(spec))


def test_a_belief_is_printed_on_its_own_side_of_the_level():
    spec = study(data=18, level="0.99999", methods=["fiducial"], hypothesis={"inside": [0.55, 1]})
    assert "fiducial ~0.999989 " in words(run(spec))


@pytest.mark.parametrize(("level", "limit"), [("0.8", "0.2"), ("0.9", "0.1"), ("0.95", "0.05"), ("0.99", "0.01")])
def test_rounding_is_never_the_evidence(level, limit):
    keys = {"model": {"normal": {"n": 1, "sd": 1}}, "methods": ["fiducial"], "hypothesis": {"outside": [-5, 5]}}
    spec = study({"fiducial": "safe"}, level=level, **keys)
    assert f"fiducial just above {limit} at" in words(run(spec))
    assert f"false confidence is just above {limit}," in words(run(spec, "--format", "junit"))


def test_an_end_near_one_stays_whole_and_a_theorem_is_stated_once():
    assert "~1-2.6e-14]" in words(run(study(data=18, level="0.999999999999")))
    assert words(run(SPECS / "binomial-possibility.yaml")).count("inverts an exact test") == 1


@pytest.mark.parametrize(("method", "floor"), [("jeffreys", 0.85), ({"beta": [2, 3]}, 0.85), ({"beta": [900, 900]}, 0)])
def test_coverage_plots_cut_off_only_narrow_dips(method, floor):
    spec = SpecFile("-", as_text(study(model={"binomial": 1000}, methods=[method])).encode(), ROOT).compile()
    page = inference_page(analyse(spec, Detail(charts=True)), View())
    chart = next(block for block in page if isinstance(block, LineChart))
    assert min(value for _, value in chart.lines[0][1]) == pytest.approx(floor)
    assert chart.marks == [("worst ~0", 0)]
    assert dict(chart.levels).get("cut off here", 0) == pytest.approx(floor)


def test_curves_are_worked_out_once_and_only_for_html(monkeypatch):
    calls, curves = [], binomial.binomial_curves
    monkeypatch.setattr(binomial, "binomial_curves", lambda *given: calls.append(given) or curves(*given))
    spec = study(data=7, methods=["jeffreys", "possibility"])
    for format in ("text", "json", "markdown", "github", "junit"):
        assert run(spec, "--format", format).exit_code == 1
    assert not calls
    captions = re.findall("<figcaption>(.*?)<", run(spec, "--format", "html").stdout)
    assert len(calls) == 2
    assert captions == [
        "Coverage of jeffreys",
        "Coverage of possibility",
        "The possibility contour at the data",
        "Redundancy of jeffreys",
    ]


BINOMIAL, NORMAL = "  model: {binomial: 18}\n", "  model: {normal: {n: 4, sd: 2}}\n"


@pytest.mark.parametrize(
    ("body", "at", "message"),
    [
        (NORMAL + "  methods: [fiducial, laplace]", "laplace", "'laplace' does not fit the normal model"),
        (NORMAL + "  methods: [{beta: [1, 2]}]", "{beta", "'beta' does not fit the normal model"),
        (NORMAL + "  loss: weighted-squared", "weighted", "does not fit the normal model"),
        (BINOMIAL + "  methods: [jefreys]", "jefreys", "unknown method"),
        (BINOMIAL + "  methods: [laplace, Laplace]", "Laplace", "listed twice"),
        (BINOMIAL + "  methods: []", "[]", "between 1 and 20"),
        (BINOMIAL + "  methods: [{beta: [0, 2]}]", "0, 2", "expected a number from"),
        (BINOMIAL + "  methods: [{beta: [2]}]", "[2]", "two numbers"),
        (BINOMIAL + "  data: 19", "19", "a whole number from 0 to 18"),
        (BINOMIAL + "  data: -1", "-1", "a whole number from 0 to 18"),
        (BINOMIAL + "  data: 0.4", "0.4", "a whole number from 0 to 18"),
        (BINOMIAL + "  level: 0", "0", "strictly between 0 and 1"),
        (BINOMIAL + "  level: 1.0", "1.0", "strictly between 0 and 1"),
        (BINOMIAL + "  level: 95", "95", "a probability cannot be 95"),
        (BINOMIAL + "  level: 0.99999999999999", "0.9", "to 0.999999999999,"),
        (BINOMIAL + "  hypothesis: {inside: [0.2, 45]}", "45", "from 0 to 1"),
        (BINOMIAL + "  hypothesis: {inside: [0.6, 0.4]}", "[0.6", "low end is above"),
        (BINOMIAL + "  hypothesis: {inside: [inf, inf]}", "[inf", "holds no number"),
        (BINOMIAL + "expect: {laplace: {hypothesis: safe}}", "hypothesis", "there is no `hypothesis`"),
        (BINOMIAL + "expect: {laplace: valid}", "valid", "unknown verdict"),
        (NORMAL + "expect: {laplace: safe}", "laplace", "'laplace' is not under `methods`"),
        (BINOMIAL + "expect: {'beta(1, 2)': safe}", "'beta", "is not under `methods`"),
        (BINOMIAL + "expect: {bootstrap: safe}", "bootstrap", "unknown method"),
        (BINOMIAL + "expect: {wald: safe}", "wald", "'wald' is not under `methods`"),
        (NORMAL + "  methods: [wilson]", "wilson", "'wilson' does not fit the normal model"),
        (BINOMIAL + "  methods: [wilson]\n  loss: squared", "loss", "takes an action"),
        (BINOMIAL + "  methods: [fiducial]\n  bet: [{frequency: [0, 0.5], gain: 1}]", "bet", "needs a beta prior"),
        (NORMAL + "  bet: [{frequency: [0, 0.5], gain: 1}]", "bet", "does not fit the normal model"),
        (BINOMIAL + "  bet: []", "[]", "between 1 and 20"),
        (BINOMIAL + "  bet: [{frequency: [0, 5], gain: 1}]", "5", "write 5%"),
        (BINOMIAL + "  bet: [{frequency: [0.01, 0.02], gain: 1}]", "[0.01", "no count of 18 trials"),
        (BINOMIAL + "  bet: [{frequency: [0, 1], gain: 1e51}]", "1e51", "expected a number from"),
        (BINOMIAL + "expect: {laplace: {bet: safe}}", "bet", "there is no `bet`"),
        (BINOMIAL + "expect: {laplace: {overrun: safe}}", "overrun", "there is no `loss`"),
        (BINOMIAL + "expect: {possibility: {pivot: safe}}", "pivot", "gives no distribution"),
        ("  model: {binomial: 101}\n  loss: squared\nexpect: {laplace: {overrun: safe}}", "overrun", "at most 100"),
        (BINOMIAL + "expect: {jeffreys: {}}", "{}", "a key such as `coverage` is needed"),
        (BINOMIAL + "  methods: [{beta: [2, 0.5]}]\nexpect: {beta(2, 0.5): unsafe}", "beta", "put quotes around it"),
        (BINOMIAL + "  methods: ['beta(2, 3)']", "'beta", "{beta: [a, b]}"),
        (BINOMIAL + "  methods: [beta(2, 3)]", "beta", "{beta: [a, b]}"),
        (BINOMIAL + "  methods: [beta]", "beta", "{beta: [a, b]}"),
        (BINOMIAL + "  data: 18/18", "18/18", "the number of successes alone"),
        (BINOMIAL + "  data: 7/18", "7/18", "the number of successes alone"),
        (BINOMIAL + "  data: 100%", "100%", "the number of successes alone"),
        ("  model: {binomial: 18/18}", "18/18", "the number of trials alone"),
        ("  model: {normal: {n: 100%, sd: 1}}", "100%", "the number of draws alone"),
        ("  model: {binomial: 100001}", "100001", "a whole number from 1 to 100000"),
        ("  model: {normal: {n: 4, sd: 0}}", "0}", "expected a number from 1e-50 to 1e+50,"),
        ("  model: {poisson: 3}", "{poisson", "binomial, normal"),
    ],
)
def test_errors_have_their_place(body, at, message):
    lines = f"inference:\n{body}".splitlines()
    entry = answer("\n".join(lines))
    (error,) = entry["errors"]
    assert message in f"{error['message']} {error['hint']}"
    assert (entry["exit"], error["line"], error["column"]) == (2, len(lines), lines[-1].index(at) + 1)


def test_independent_errors_come_together():
    entry = answer(f"inference:\n{BINOMIAL}  data: 19\n  level: 2\n  methods: [bootstrap]\n")
    assert [error["line"] for error in entry["errors"]] == [3, 4, 5]
