"""`safeprob sweep`. All data are invented."""

from fractions import Fraction

import pytest

from safeprob_cli import sweep
from tests.support.running import answer, run

ROWS = "arm,y\n" + "".join(
    f"{arm},{y}\n" for arm, values in (("a", "1 2 3 NA"), ("b", "4 6 NA NA")) for y in values.split()
)
SIDES = "given: {arm: a}, versus: {arm: b}"


@pytest.fixture
def spec(tmp_path):
    (tmp_path / "data.csv").write_text(ROWS)
    (tmp_path / "spec.yaml").write_text(f"""
outcomes: {{arm: [a, b], y: {{range: [0, 10]}}}}
observed: {{file: data.csv}}
claims:
  lower: {{mean: y, {SIDES}, below: 0}}
  high: {{event: {{y: {{above: 2}}}}, given: {{arm: a}}, above: 0.3}}
  middle: {{median: y}}
  each: {{mean: y, by: [arm]}}
""")
    return tmp_path / "spec.yaml"


def points(spec, *options):
    entry = answer(spec, *options, command="sweep")
    assert entry["exit"] == 0, entry["errors"]
    return entry["sweep"]


def test_a_delta_moves_a_mean_by_the_share_that_is_missing(spec):
    found = points(spec, "--claim", "lower", "--given", "0,4,12", "--versus", "-2,0")
    assert len(found) == 6
    for point in found:
        value = (2 + Fraction(point["given"]) / 4) - (5 + Fraction(point["versus"]) / 2)
        assert (Fraction(point["value"]), point["holds"], point["lower"]) == (value, value < 0, None)


def test_an_odds_ratio_tilts_the_missing_cases_of_an_event(spec):
    found = points(spec, "--claim", "high", "--given", "1/2,1,4")
    assert [point["value"] for point in found] == ["3/10", "1/3", "5/12"]
    assert [(point["holds"], point["versus"]) for point in found] == [(False, None), (True, None), (True, None)]


@pytest.mark.parametrize("claim", ["lower", "high"])
def test_the_default_grid_reaches_past_the_tipping_point(spec, claim):
    assert {point["holds"] for point in points(spec, "--claim", claim)} == {True, False}
    page = run(spec, "--claim", claim, command="sweep").stdout
    assert "The verdict changes at" in " ".join(page.split()) and max(map(len, page.splitlines())) <= 80


def test_the_tipping_shift_is_exact(spec):
    """The difference is -3. It gains a quarter of the first shift, and loses half of the second."""
    assert answer(spec, "--claim", "lower", command="sweep")["tipping"] == {"given": "12", "versus": "-6"}


def test_a_quantile_is_swept_by_a_delta(spec):
    assert [point["value"] for point in points(spec, "--claim", "middle", "--given", "-9,0,9")] == ["1", "3", "4"]


def test_a_group_is_swept_by_its_name(spec):
    assert [point["value"] for point in points(spec, "--claim", "each [arm=b]", "--given", "2")] == ["6"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ((), "name one of the 5 claims"),
        (("--claim", "each"), "name one of the 2 claims"),
        (("--claim", "lowr"), "did you mean 'lower'"),
        (("--claim", "high", "--given", "0"), "above 0"),
        (("--claim", "high", "--versus", "1"), "has no `versus`"),
        (("--claim", "high", "--given", "much"), "give numbers"),
    ],
)
def test_a_sweep_that_makes_no_sense_is_refused(spec, options, cause):
    result = run(spec, *options, command="sweep")
    assert result.exit_code == 2 and cause in result.stderr


def test_python_callers_get_the_same_grid(spec):
    report = sweep(spec, claim="lower", given=[0.5], versus=[0])
    assert report.to_dict()["sweep"][0]["value"] == -2.875
    assert "<svg" in run(spec, "--claim", "lower", "--format", "html", command="sweep").stdout
