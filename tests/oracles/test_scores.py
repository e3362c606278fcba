"""AUC, Brier score and log loss, against scikit-learn over every way to label the gaps."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from sklearn import metrics

from tests.support.logs import FRAUD, answered, error_of, logged

OUTCOMES = {"fraud": ["yes", "no"], "p": {"range": [0, 1]}, "q": {"range": [0, 1]}}
METRICS = {"auc": metrics.roc_auc_score, "brier": metrics.brier_score_loss, "log_loss": metrics.log_loss}
WORDS = {1: "yes", 0: "no", None: None}


def score(kind, name="p"):
    return {kind: {"score": name, "actual": FRAUD}}


def spec_of(folder, labels, new, old, claims, **observed):
    rows = logged(folder, "fraud,p,q", zip(map(WORDS.get, labels), new, old, strict=True), **observed)
    return {"outcomes": OUTCOMES, "observed": rows, "claims": claims}


def ends(claim):
    return [float(Fraction(claim[end])) for end in ("lower", "upper")]


def fillings(labels):
    return itertools.product(*((0, 1) if label is None else (label,) for label in labels))


@pytest.mark.parametrize("seed", range(12))
def test_bounds_are_those_of_brute_force(tmp_path, seed):
    random = np.random.default_rng(seed)
    labels = [0, 1, *random.integers(2, size=4).tolist(), *[None] * (seed % 5)]
    new, old = random.integers(1, 7, size=(2, len(labels))) / 8
    claims = {kind: score(kind) for kind in METRICS}
    claims |= {f"{kind} less": score(kind) | {"minus": score(kind, "q")} for kind in METRICS}
    found = {own["name"]: own for own in answered(spec_of(tmp_path, labels, new, old, claims))["claims"]}
    for kind, metric in METRICS.items():
        values = np.array([[metric(filled, scores) for scores in (new, old)] for filled in fillings(labels)])
        for name, own in ((kind, values[:, 0]), (f"{kind} less", values[:, 0] - values[:, 1])):
            assert ends(found[name]) == pytest.approx([own.min(), own.max()], abs=1e-9)
            assert found[name]["exact"] == (kind != "log_loss")
        assert float(Fraction(found[kind]["complete_cases"])) == pytest.approx(metric(labels[:6], new[:6]))


@pytest.mark.parametrize("seed", range(6))
def test_an_auc_under_bias_and_weights_is_that_of_a_fine_grid(tmp_path, seed):
    random, scores = np.random.default_rng(seed), np.array([1, 2, 3])
    yes, no, gaps = random.integers(1, 30, size=(3, 3))
    rows = [
        (label, *own) for label, n in (("yes", yes), ("no", no), (None, gaps)) for own in zip(scores, n, strict=True)
    ]
    spec = {
        "outcomes": {"fraud": ["yes", "no"], "p": [1, 2, 3]},
        "observed": logged(tmp_path, "fraud,p,w", rows, weight="w"),
        "message_selector": {"bias": 3},
        "claims": {"c": score("auc")},
    }
    shares = [np.linspace(a / (a + 3 * b), 3 * a / (3 * a + b), 41) for a, b in zip(yes, no, strict=True)]
    positives = yes + gaps * np.array(list(itertools.product(*shares)))
    negatives = yes + no + gaps - positives
    wins = (np.sign(scores[:, None] - scores) + 1) / 2
    values = ((positives @ wins) * negatives).sum(axis=1) / positives.sum(axis=1) / negatives.sum(axis=1)
    lower, upper = ends(answered(spec)["claims"][0])
    assert 0 <= values.min() - lower < 1e-5
    assert 0 <= upper - values.max() < 1e-5


def test_a_difference_of_f1_scores_is_on_the_same_cases(tmp_path):
    labels, new, old = [1, 0, 1, 0, None, None], np.array([1, 0, 1, 1, 1, 0]), np.array([1, 1, 0, 0, 1, 1])
    first, second = ({"f1": {"predicted": {name: {"above": 0.5}}, "actual": FRAUD}} for name in "pq")
    (claim,) = answered(spec_of(tmp_path, labels, new, old, {"c": first | {"minus": second}}))["claims"]
    values = [metrics.f1_score(filled, new) - metrics.f1_score(filled, old) for filled in fillings(labels)]
    assert ends(claim) == pytest.approx([min(values), max(values)], abs=1e-3)


@pytest.mark.parametrize("shift", [0, 0.6, 1.19])
def test_the_limits_of_an_auc_are_near_delongs(tmp_path, shift):
    negatives, positives = np.random.default_rng(1).normal(size=(2, 200)) + np.array([[0], [shift]])
    scores = (np.append(negatives, positives) / 20 + 0.5).round(6)
    spec = spec_of(tmp_path, [0] * 200 + [1] * 200, scores, scores, {"c": score("auc")}, confidence=0.95)
    (claim,), wins = answered(spec)["claims"], positives[:, None] > negatives
    margin = 1.96 * np.sqrt((wins.mean(axis=0).var(ddof=1) + wins.mean(axis=1).var(ddof=1)) / 200)
    assert abs(np.array(ends(claim["confidence"])) - wins.mean()) == pytest.approx([margin] * 2, rel=0.1)


def test_the_limits_of_an_auc_allow_for_the_order_within_a_class_of_scores(tmp_path):
    random = np.random.default_rng(0)
    new, old = random.random((2, 20000)).round(6)
    truth = (new > old).astype(int)
    labels = [label if seen else None for label, seen in zip(truth.tolist(), random.random(20000) < 0.1, strict=True)]
    claim = score("auc") | {"given": {"q": {"below": 0.1}}}
    spec = spec_of(tmp_path, labels, new, old, {"c": claim}, confidence=0.95) | {"message_selector": {"bias": 1}}
    lower, upper = ends(answered(spec)["claims"][0]["confidence"])
    assert lower < metrics.roc_auc_score(truth[old < 0.1], new[old < 0.1]) <= upper


def test_a_perfect_auc_from_few_positives_proves_little(tmp_path):
    scores = np.arange(505) / 1000
    spec = spec_of(tmp_path, [0] * 500 + [1] * 5, scores, scores, {"c": score("auc")}, confidence=0.95)
    assert ends(answered(spec)["claims"][0]["confidence"])[0] <= 0.025 ** (1 / 5)


def test_an_auc_without_a_known_positive_never_holds(tmp_path):
    spec = spec_of(tmp_path, [0, 0, None], [0.1, 0.2, 0.9], [0] * 3, {"c": score("auc") | {"above": 0.5}})
    assert answered(spec)["claims"][0]["verdict"] == "unproven"


def test_an_auc_with_a_missing_score_is_undecided(tmp_path):
    spec = spec_of(tmp_path, [0, 1, 1], [0.1, 0.2, None], [0] * 3, {"c": score("auc") | {"above": 0.5}})
    assert answered(spec)["exit"] == 3


def test_an_auc_beside_an_assumption_has_outer_bounds(tmp_path):
    spec = spec_of(tmp_path, [0, 1, None], [0.1, 0.2, 0.7], [0] * 3, {"c": score("auc") | {"above": 0.4}})
    (claim,) = answered(spec | {"assume": [{"event": FRAUD, "at_least": 0.5}]})["claims"]
    assert (ends(claim), claim["sharp"], claim["verdict"]) == ([0.5, 1], False, "holds")


def test_an_infinite_log_loss_is_shown(tmp_path):
    claims = {"one": score("log_loss") | {"below": 1}, "both": score("log_loss") | {"minus": score("log_loss", "q")}}
    one, both = answered(spec_of(tmp_path, [1, 1, 0], [0, 0.9, 0.1], [0.9, 0, 0.1], claims))["claims"]
    assert (one["lower"], one["verdict"]) == ("inf", "refuted")
    assert "undefined" in both["reason"]


def test_a_log_loss_has_an_upper_limit_only_with_light_tails_or_a_narrower_range(tmp_path):
    random = np.random.default_rng(0)
    scores = random.uniform(0.2, 0.8, 500).round(3)
    labels = (random.random(500) < scores).astype(int).tolist()
    spec = spec_of(tmp_path, labels, scores, scores, {"c": score("log_loss") | {"below": 0.8}}, confidence=0.95)
    assert answered(spec)["claims"][0]["confidence"]["upper"] == "inf"
    for declared in ({"range": [0, 1], "tails": "light"}, {"range": [0.01, 0.99]}):
        assert answered(spec | {"outcomes": OUTCOMES | {"p": declared}})["exit"] == 0


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        (score("brier", "q"), "outside [0, 1]"),
        (score("auc") | {"minus": score("brier")}, "cannot take `brier` from `auc`"),
        (score("auc") | {"above": 80}, "80%"),
    ],
)
def test_a_slip_is_named(tmp_path, claim, message):
    spec = spec_of(tmp_path, [0, 1], [0.1, 0.2], [1, 2], {"c": claim})
    assert message in error_of(spec | {"outcomes": OUTCOMES | {"q": {"range": [0, 9]}}})
