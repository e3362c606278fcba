"""Every kind of claim on small, invented tables, against brute force over all ways to fill their gaps."""

import itertools
import math
import random
from collections import Counter
from fractions import Fraction

import pytest

from tests.support.running import answer

VALUES = {"arm": ["a", "b"], "site": ["n", "s"], "guess": ["yes", "no"], "truth": ["yes", "no"], "x": [0, 1, 2, 5]}
OUTCOMES = {name: labels for name, labels in VALUES.items() if name != "x"}


def average(pairs):
    """Of (value, weight) pairs; None without weight."""
    size = sum(weight for _, weight in pairs)
    return sum(Fraction(value) * weight for value, weight in pairs) / size if size else None


def quantile(cases, level):
    size, reached = sum(weight for _, weight in cases), 0
    for case, weight in sorted(cases, key=lambda entry: entry[0]["x"]):
        reached += weight
        if weight and reached >= level * size:
            return Fraction(case["x"])
    return None


def f1(cases):
    size = sum(((case["guess"] == "yes") + (case["truth"] == "yes")) * weight for case, weight in cases)
    hits = sum(weight for case, weight in cases if case["guess"] == case["truth"] == "yes")
    return Fraction(2 * hits) / size if size else None


def mean_of(value):
    return lambda cases: average([(value(case), weight) for case, weight in cases])


QUANTITIES = {
    "event": ({"event": {"truth": "yes"}}, mean_of(lambda case: case["truth"] == "yes")),
    "small": ({"event": {"x": {"at_most": 1}}}, mean_of(lambda case: case["x"] <= 1)),
    "agree": ({"event": {"guess": {"same_as": "truth"}}}, mean_of(lambda case: case["guess"] == case["truth"])),
    "mean": ({"mean": "x"}, mean_of(lambda case: case["x"])),
    "median": ({"median": "x"}, lambda cases: quantile(cases, Fraction(1, 2))),
    "upper": ({"quantile": {"of": "x", "at": "0.8"}}, lambda cases: quantile(cases, Fraction(4, 5))),
    "f1": ({"f1": {"predicted": {"guess": "yes"}, "actual": {"truth": "yes"}}}, f1),
    "paired": (
        {"event": {"guess": "yes"}, "minus": {"event": {"truth": "yes"}}},
        mean_of(lambda case: (case["guess"] == "yes") - (case["truth"] == "yes")),
    ),
    "mixed": (
        {"mean": "x", "minus": {"event": {"truth": "yes"}}},
        mean_of(lambda case: case["x"] - (case["truth"] == "yes")),
    ),
}


def quotient(top, bottom):
    """None where it is undefined."""
    if top == bottom and top in (0, math.inf):
        return None
    if bottom == math.inf:
        return 0
    return top / bottom if bottom else math.inf


CONTRASTS = {
    "difference": lambda one, other: one - other,
    "ratio": quotient,
    "odds ratio": lambda one, other: quotient(quotient(one, 1 - one), quotient(other, 1 - other)),
}


def all_claims():
    """Each claim's keys, and its value on a list of weighted complete cases."""
    for name, (keys, value) in QUANTITIES.items():

        def side(cases, arm, value=value):
            return value([(case, weight) for case, weight in cases if case["arm"] == arm])

        yield name, keys, value
        yield f"{name} given", keys | {"given": {"arm": "a"}}, lambda cases, side=side: side(cases, "a")
        for compare, contrast in CONTRASTS.items():
            is_signed = name in ("paired", "mixed")
            if (compare == "odds ratio" and list(keys) != ["event"]) or (compare == "ratio" and is_signed):
                continue

            def versus(cases, side=side, contrast=contrast):
                one, other = side(cases, "a"), side(cases, "b")
                return None if one is None or other is None else contrast(one, other)

            sides = {"given": {"arm": "a"}, "versus": {"arm": "b"}, "compare": compare}
            yield f"{name} {compare}", keys | sides, versus


CLAIMS = {name: (keys, value) for name, keys, value in all_claims()}


def random_rows(draw, gappy, gaps):
    """Each arm has a true positive, so that every claim is about some case."""
    rows = [{name: draw.choice(labels) for name, labels in VALUES.items()} for _ in range(draw.randint(4, 8))]
    for row, name in draw.sample(list(itertools.product(rows, gappy)), gaps):
        row[name] = None
    return rows + [{"arm": arm, "site": "n", "guess": "yes", "truth": "yes", "x": 2} for arm in "ab"]


def checked(folder, rows, numeric=True, observed=(), extra=(), **keys):
    header = list(rows[0])
    lines = [",".join("" if row[name] is None else str(row[name]) for name in header) for row in rows]
    (folder / "data.csv").write_text("\n".join([",".join(header), *lines]) + "\n")
    spec = {
        "outcomes": OUTCOMES | {"x": {"range": [0, 5]} if numeric else VALUES["x"]} | dict(extra),
        "observed": {"file": str(folder / "data.csv"), **dict(observed)},
        "claims": {name: claim for name, (claim, _) in CLAIMS.items()},
    }
    entry = answer(spec | keys)
    assert not entry["errors"], entry["errors"]
    return {claim["name"]: claim for claim in entry["claims"]}


def number(field):
    return Fraction(field) if isinstance(field, str) and "inf" not in field else float(field)


def ends(claim):
    return number(claim["lower"]), number(claim["upper"])


def completions(rows):
    def fillings(row):
        choices = [VALUES[name] if row[name] is None else [row[name]] for name in VALUES]
        return [(dict(zip(VALUES, chosen, strict=True)), 1) for chosen in itertools.product(*choices)]

    return list(itertools.product(*map(fillings, rows)))


def assert_range(name, claim, values, attained):
    defined = [value for value in values if value is not None]
    lower, upper = ends(claim)
    assert all(lower <= value <= upper for value in defined), name
    if attained and len(defined) == len(values):
        assert (lower, upper) == (min(defined), max(defined)), name
        assert claim["sharp"], name


@pytest.mark.parametrize("seed", range(12))
def test_worst_case_is_the_range_over_all_completions(seed, tmp_path):
    draw = random.Random(seed)
    arm_is_complete = seed % 3 > 0
    rows = random_rows(draw, ["guess", "truth", "x"] + ([] if arm_is_complete else ["arm"] * 2), 4)
    found, filled = checked(tmp_path, rows, numeric=seed % 2), completions(rows)
    for name, (keys, value) in CLAIMS.items():
        # Where the arm is missing, a contrast can be greatest with a fraction of a case on each side.
        attained = "versus" not in keys or all(row["arm"] for row in rows)
        assert_range(name, found[name], [value(cases) for cases in filled], attained)


def tilted_fillings(rows, gappy, bias):
    """Within each arm and site, every way to give the factor `bias` to some of the values seen there."""
    strata = {}
    for row in rows:
        strata.setdefault((row["arm"], row["site"]), []).append(row)
    choices = []
    for own in strata.values():
        seen, gaps = Counter(row[gappy] for row in own if row[gappy] is not None), [r for r in own if r[gappy] is None]
        complete, options = [(row, 1) for row in own if row[gappy] is not None], []
        for factors in itertools.product((1, bias), repeat=len(seen) if gaps else 0):
            odds = {value: count * factor for (value, count), factor in zip(seen.items(), factors, strict=False)}
            shares = {value: Fraction(weight) / sum(odds.values()) for value, weight in odds.items()}
            options.append(
                complete + [(row | {gappy: value}, share) for row in gaps for value, share in shares.items()]
            )
        choices.append(options)
    return [list(itertools.chain(*chosen)) for chosen in itertools.product(*choices)]


@pytest.mark.parametrize("seed", range(8))
def test_bias_gives_the_range_over_all_tilts(seed, tmp_path):
    draw, bias = random.Random(seed), Fraction(1 + seed % 4)
    rows = random_rows(draw, ["x"], 2)
    for arm, site, x in itertools.product("ab", "ns", (1, 2)):
        rows.append({"arm": arm, "site": site, "guess": "no", "truth": "no", "x": x})
    observed, selector = {"adjust": ["arm", "site"]}, {"bias": bias}
    found = checked(tmp_path, rows, seed % 2, observed, message_selector=selector)
    filled = tilted_fillings(rows, "x", bias)
    for name, (_, value) in CLAIMS.items():
        if name.split()[0] in ("small", "mean", "median", "upper"):
            assert_range(name, found[name], [value(cases) for cases in filled], attained=True)
            assert number(found[name]["estimate"]) == value(tilted_fillings(rows, "x", 1)[0]), name


@pytest.mark.parametrize("seed", range(4))
def test_unused_columns_and_the_order_of_rows_change_no_figure(seed, tmp_path):
    draw = random.Random(seed)
    rows = random_rows(draw, ["guess", "truth", "x", "site"], 6)
    keys = {"message_selector": {"bias": 2}} if seed % 2 else {}
    plain = checked(tmp_path, rows, observed={"adjust": []}, **keys)
    wider = [row | {"noise": draw.choice(["p", "q", None])} for row in rows]
    draw.shuffle(wider)
    other = checked(tmp_path, wider, observed={"adjust": []}, extra={"noise": ["p", "q"]}, **keys)
    for name, field in itertools.product(CLAIMS, ("lower", "upper", "estimate", "complete_cases", "incomplete")):
        assert other[name][field] == plain[name][field], (name, field)


@pytest.mark.parametrize("seed", range(4))
def test_finer_labels_change_no_bound_of_an_event(seed, tmp_path):
    rows = random_rows(random.Random(seed), ["x"], 3)
    keys = {"message_selector": {"bias": 3}} if seed % 2 else {}
    answers = [
        checked(tmp_path, rows, numeric=True, **keys),
        checked(tmp_path, rows, numeric=False, **keys),
        checked(tmp_path, rows, extra={"x": "0..20"}, **keys),
    ]
    for name in (name for name in CLAIMS if name.startswith("small")):
        assert len({ends(found[name]) for found in answers}) == 1, name


@pytest.mark.parametrize("seed", range(4))
def test_an_idle_assumption_sends_each_claim_through_linear_programs_to_the_same_bounds(seed, tmp_path):
    rows = random_rows(random.Random(seed), ["truth", "x"], 4)
    keys = {"message_selector": {"bias": 2}} if seed % 2 else {}
    plain = checked(tmp_path, rows, **keys)
    assumed = checked(tmp_path, rows, assume=[{"event": {"arm": "a"}, "at_least": 0}], **keys)
    for name, claim in plain.items():  # Under a regression's odds, only one of the two may know that it is exact.
        is_rounded = any(isinstance(end, float) for end in ends(claim))
        assert ends(assumed[name]) == (pytest.approx(ends(claim), rel=1e-12) if is_rounded else ends(claim)), name


@pytest.mark.parametrize("seed", range(4))
def test_a_counterexample_fits_the_data_and_has_its_value(seed, tmp_path):
    rows = random_rows(random.Random(seed), ["guess", "truth", "x", "arm"], 5)
    claims = {name: keys | {"equals": "1/7"} for name, (keys, _) in CLAIMS.items()}
    found = checked(tmp_path, rows, numeric=False, claims=claims)
    for name, (_, value) in CLAIMS.items():
        example = found[name]["counterexample"]
        if example is None:
            continue
        cases, reports = [], Counter()
        for row in example["joint"]:
            case = dict(part.split("=") for part in row["outcome"].split(", "))
            shown = dict(part.split("=") for part in row["report"].split(", "))
            assert all(shown[key] in ("?", label) for key, label in case.items())
            cases.append((case | {"x": int(case["x"])}, Fraction(row["probability"])))
            reports[tuple(shown.values())] += Fraction(row["probability"]) * len(rows)
        assert reports == Counter(tuple("?" if cell is None else str(cell) for cell in row.values()) for row in rows)
        assert value(cases) in (number(example["actual"]), None), name
