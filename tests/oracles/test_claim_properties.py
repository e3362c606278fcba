"""What must hold of every claim on a sample: one answer however it is spelt, and limits that move the right way."""

import random
from fractions import Fraction
from itertools import pairwise

import pytest

from tests.support.running import answer
from tests.support.sampled import ARMS, MEAN, ends_of, results_of, spec_on

pytestmark = pytest.mark.filterwarnings("error")

LABELS, RANGE = "0..5", {"range": [0, 5]}
HIGH = {"event": {"y": {"at_least": 3}}}
QUANTITIES = [
    HIGH,
    MEAN,
    {"median": "y"},
    {"quantile": {"of": "y", "at": 0.75}},
    {"f1": {"predicted": {"x": 1}, "actual": HIGH["event"]}},
    HIGH | {"minus": {"event": {"x": 1}}},
    HIGH | ARMS | {"compare": "odds ratio"},
    MEAN | ARMS,
    MEAN | ARMS | {"compare": "ratio"},
    {"median": "y"} | ARMS,
    {"event": {"x": 1}, "given": HIGH["event"]},
]
DESIGNS = [{}, {"weight": "w"}, {"cluster": "c", "strata": "s"}, {"weight": "w", "cluster": "c"}]
each_quantity = pytest.mark.parametrize("seed", range(len(QUANTITIES)))


def random_rows(rng, size):
    """Of x, y, a weight, a cluster and a stratum. Gaps are commoner where x is 1."""
    rows = []
    for case in range(size):
        x = rng.randrange(2)
        y = "" if rng.random() < 0.15 + 0.2 * x else min(rng.randrange(5) + rng.randrange(2) * x, 5)
        rows.append([x, y, rng.choice([0.5, 1, 2.5]), case % 12, case % 2])
    return rows


def sampled(folder, rows, claim, y, observed, **keys):
    return spec_on(folder, rows, claim, y, header="x,y,w,c,s", observed=observed, **keys)


def with_bias(folder, rows, claim, y, design, bias):
    return sampled(folder, rows, claim, y, design | {"adjust": ["x"]}, message_selector={"bias": bias})


def figures(spec):
    (result,) = results_of(spec)
    return [float(figure) for figure in (result.at_random.value, *result.bounds, *result.confidence[1:3])]


@each_quantity
@pytest.mark.parametrize("y", [LABELS, RANGE], ids=["labels", "range"])
def test_missing_at_random_has_one_answer_in_each_spelling(tmp_path, seed, y):
    rng = random.Random(seed)
    rows, claim = random_rows(rng, 120), QUANTITIES[seed]
    for design in ({}, rng.choice(DESIGNS[1:])):
        expected = figures(with_bias(tmp_path, rows, claim, y, design, 1))
        for keys in ({"missingness": {"y": ["x"]}}, {"message_selector": {"depends_on": ["x"]}}):
            assert figures(sampled(tmp_path, rows, claim, y, design, **keys)) == expected


@pytest.mark.parametrize("design", DESIGNS[::3])
@pytest.mark.parametrize(("quantity", "sides", "y"), [(HIGH, {}, LABELS), (MEAN, ARMS, RANGE)])
def test_the_same_under_assume_has_those_bounds_and_nearly_those_limits(tmp_path, quantity, sides, y, design):
    """It says less: only that the gaps have the mean of the seen values."""
    rows, gap = random_rows(random.Random(0), 120), {"missing": "y"}
    assume = [quantity | {"given": {"x": x} | gap, "versus": {"x": x, "not": gap}, "equals": 0} for x in (0, 1)]
    expected = figures(with_bias(tmp_path, rows, quantity | sides, y, design, 1))
    found = figures(sampled(tmp_path, rows, quantity | sides, y, design, assume=assume))
    assert found[:3] == pytest.approx(expected[:3])
    assert found[3:] == pytest.approx(expected[3:], abs=0.05 * (expected[4] - expected[3]))


@each_quantity
@pytest.mark.parametrize("censored", [False, True])
def test_labels_and_a_range_give_the_same_figures_at_random(tmp_path, seed, censored):
    """The greatest value is seen in both arms, so that no censored case lies past it."""
    rng = random.Random(seed)
    rows, design = random_rows(rng, 120), rng.choice(DESIGNS)
    for row in rows[: 30 * censored]:
        row[1] = f"{rng.randrange(1, 4)}..5"
    rows += [[x, 5, 1, 0, 0] for x in (0, 1)]
    labels, number = (figures(with_bias(tmp_path, rows, QUANTITIES[seed], y, design, 1)) for y in (LABELS, RANGE))
    assert number[:3] == pytest.approx(labels[:3], abs=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_a_worse_outcome_never_raises_the_lower_limit(tmp_path, seed):
    """So whatever the threshold, it never turns unproven into holds."""
    rng = random.Random(seed)
    rows, y, bias = random_rows(rng, rng.choice([20, 60])), rng.choice([LABELS, RANGE]), rng.choice(["inf", 1, 3])
    claim = rng.choice([HIGH, MEAN, {"median": "y"}]) | rng.choice([{}, ARMS])
    for row in rows:
        row[1] = 5 if row[0] and row[1] != "" and rng.random() < 0.7 else row[1]
    turned = [row for row in rows if row[0] and row[1]][:6]
    lowers = [ends_of(with_bias(tmp_path, rows, claim, y, {}, bias))[0]]
    for row in turned:
        row[1] = rng.randrange(row[1])
        lowers.append(ends_of(with_bias(tmp_path, rows, claim, y, {}, bias))[0])
    assert all(after <= before + 1e-9 for before, after in pairwise(lowers)), lowers


@each_quantity
def test_limits_never_narrow_as_the_bias_grows(tmp_path, seed):
    rng = random.Random(seed)
    rows, design = random_rows(rng, rng.choice([30, 120])), rng.choice(DESIGNS)
    y = rng.choice([LABELS, RANGE, RANGE | {"tails": "light"}])
    biases = [1, 1.3, 2, 2.1, 7, 30, 100, "inf"]
    limits = [ends_of(with_bias(tmp_path, rows, QUANTITIES[seed], y, design, bias)) for bias in biases]
    assert all(wide[0] <= narrow[0] and narrow[1] <= wide[1] for narrow, wide in pairwise(limits)), limits


@pytest.mark.parametrize("seed", range(12))
def test_a_sweep_rises_with_its_shift_from_the_limits_of_check(tmp_path, seed):
    rng = random.Random(seed)
    rows, design = random_rows(rng, rng.choice([30, 120])), rng.choice(DESIGNS)
    quantity, shifts = rng.choice([(HIGH, "1/20,1/2,1,2,20"), (MEAN, "-4,-1,0,1,4")])
    y, sides = rng.choice([LABELS, RANGE, RANGE | {"tails": "light"}]), rng.choice([{}, ARMS])
    spec = with_bias(tmp_path, rows, quantity | sides | {"above": 0.1}, y, design, 1)
    unshifted = ["--versus", shifts.split(",")[2]] if sides else []
    cells = answer(spec, f"--given={shifts}", *unshifted, command="sweep")["sweep"]
    lowers = [float(Fraction(cell["lower"])) for cell in cells]
    assert lowers == sorted(lowers)
    assert (lowers[2], float(Fraction(cells[2]["upper"]))) == ends_of(spec)


@pytest.mark.parametrize("seed", range(24))
def test_a_degenerate_sample_gives_no_warning(tmp_path, seed):
    """A few rows, which may be all alike, all gaps or all in one arm. A warning is an error here, and exits 4."""
    rng = random.Random(seed)
    arms, values = rng.choice([[0], [0, 1], [0, 1, ""]]), rng.choice([[0], [""], [0, ""], [5, ""], [0, 1, 5, ""]])
    rows = [[rng.choice(arms), rng.choice(values), *row[2:]] for row in random_rows(rng, rng.choice([1, 2, 5, 20]))]
    y = rng.choice([LABELS, RANGE, {"range": [0, "inf"]}, {"range": ["-inf", "inf"], "tails": "light"}])
    biases = [{"message_selector": {"bias": bias}} for bias in (1, 1e6, "inf")]
    keys = rng.choice([*biases, {"missingness": {"y": ["y"]}}, {"assume": [{"independent": ["x", "y"]}]}])
    spec = sampled(tmp_path, rows, rng.choice(QUANTITIES) | {"above": 0.5}, y, rng.choice(DESIGNS), **keys)
    assert answer(spec, command=rng.choice(["check", "check", "sweep"]))["exit"] < 4
