"""Claims and assumptions, from their keys to symbolic statements. All data here are invented."""

from fractions import Fraction

import pytest

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError
from safeprob_cli.model.events import AllOf, Comparison, HasLabel, Numeric, SameAs
from safeprob_cli.model.quantities.paired import Paired
from safeprob_cli.model.quantities.quantile import Quantile
from safeprob_cli.model.quantities.scores import F1
from safeprob_cli.model.statements import Contrast, quantity_in_words

ROWS = "arm,grade,guess,score,change\ndrug,low,low,1,-3.5\ndrug,high,low,3,\nplacebo,,mid,2,0.25\n"
LABELLED = "arm: [drug, placebo], grade: [low, mid, high], guess: [low, mid, high], score: 1..3"
HEAD = f"outcomes: {{{LABELLED}}}\nobserved: {{file: rows.csv}}\n"
NUMERIC = f"outcomes: {{{LABELLED}, change: {{range: [-9, inf]}}}}\nobserved: {{file: rows.csv}}\n"
ARMS = "given: {arm: drug}, versus: {arm: placebo}"


@pytest.fixture
def compiled(tmp_path):
    (tmp_path / "rows.csv").write_text(ROWS)
    return lambda text: SpecFile("spec.yaml", text.encode(), tmp_path).compile()


def claim(keys, head=NUMERIC):
    return f"{head}claims:\n  c: {{{keys}}}\n"


def assumed(keys):
    return f"{NUMERIC}assume:\n  - {{{keys}}}\n"


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("event: {change: {at_most: -7}}", "P(change at most -7)"),
        ("event: {change: {above: 0, below: 1/2}, arm: drug}", "P(change above 0 and change below 0.5 and arm=drug)"),
        ("event: {change: 3..6}", "P(change at least 3 and change at most 6)"),
        ("event: {change: [0, {above: 5}]}", "P(change equals 0 or change above 5)"),
        ("event: {score: {not: {at_least: 2}}}", "P(not score at least 2)"),
        ("event: {guess: {same_as: grade}}", "P(guess same as grade)"),
        ("event: {change: {same_as: score}}", "P(change same as score)"),
        ("median: change, given: {arm: drug}", "median(change given arm=drug)"),
        ("mean: change, minus: {mean: score}", "mean(change) - mean(score)"),
        (f"mean: change, {ARMS}, compare: Ratio", "mean(change given arm=drug) / mean(change given arm=placebo)"),
    ],
)
def test_quantities(compiled, keys, words):
    (statement,) = compiled(claim(keys)).claims
    assert quantity_in_words(statement) == words


def test_the_parts_of_a_statement(compiled):
    spec = compiled(claim(f"quantile: {{of: change, at: 90%}}, {ARMS}, by: grade, below: 0, at_least: -1/2"))
    arm, grade, _, _, change = spec.variables
    (statement,) = spec.claims
    assert isinstance(change, Numeric)
    assert (change.low, change.high) == (-9, float("inf"))
    assert statement.quantity == Quantile(change, Fraction(9, 10))
    assert (statement.given, statement.versus) == (HasLabel(arm, (0,)), HasLabel(arm, (1,)))
    assert (statement.by, statement.thresholds) == ((grade,), {"at_least": Fraction(-1, 2), "below": 0})


def test_f1_and_a_paired_comparison(compiled):
    spec = compiled(
        claim("f1: {predicted: {guess: high}, actual: {grade: high}}")
        + "  d: {event: {guess: {same_as: grade}}, minus: {event: {score: {above: 1}}}, above: -0.1}"
    )
    _, grade, guess, score, _ = spec.variables
    f1, paired = (statement.quantity for statement in spec.claims)
    assert f1 == F1(HasLabel(guess, (2,)), HasLabel(grade, (2,)))
    assert isinstance(paired, Paired)
    assert (paired.first.event, paired.second.event) == (SameAs(guess, grade), Comparison(score, "above", 1))


@pytest.mark.parametrize(("keys", "stored"), [("median: grade, at_least: HIGH", 2), ("median: score, at_least: 3", 3)])
def test_a_threshold_on_ranked_labels_is_an_index(compiled, keys, stored):
    assert compiled(claim(keys)).claims[0].thresholds == {"at_least": stored}


def test_an_assumed_ratio_becomes_differences(compiled):
    spec = compiled(assumed(f"event: {{grade: low}}, {ARMS}, compare: ratio, at_least: 1/2, at_most: 2"))
    found = [(statement.contrast, statement.times, statement.thresholds) for statement in spec.assumptions]
    assert found == [(Contrast.DIFFERENCE, Fraction(1, 2), {"at_least": 0}), (Contrast.DIFFERENCE, 2, {"at_most": 0})]


def test_words_of_the_language_may_be_labels_and_variables(compiled):
    spec = compiled(
        "outcomes: {range: [0, 1], above: [above, same_as, range]}\nmarginal: uniform\n"
        "claims: {c: {event: {range: 1, above: [above, same_as]}}}"
    )
    first, second = spec.variables
    assert first.labels.names == ("0", "1")
    assert spec.claims[0].quantity.event == AllOf((HasLabel(first, (1,)), HasLabel(second, (0, 1))))


BANDS = "derived: {band: {down: {change: {below: 0}}, up: {change: {%s: 0}}}}\n"
BINNED = (
    "outcomes: {change: [-5, 5]}\nobserved: {file: rows.csv, columns: {Change: {bins: {-5: [-9, 0], 5: [0, 9]}}}}\n"
)
WITH_ADJUST = NUMERIC.replace("rows.csv", "rows.csv, adjust: [%s]")

MISUSES = [
    (claim("event: {grade: {above: 1}}"), "above", "needs numeric labels"),
    (claim("event: {score: {above: 50}}"), "score", "from 1 to 3"),
    (claim("event: {change: {below: -9}}"), "change", "from -9 to inf"),
    (claim("event: {change: {above: 2, at_most: 2}}"), "change", "no value"),
    (claim("event: {change: {abov: 2}}"), "abov", "did you mean 'above'?"),
    (claim("event: {change: {above: score}}"), "above", "is a variable"),
    (claim("event: {change: big}"), "change", "not a number"),
    (claim("event: {above: 2}"), "above", "below the name of a variable"),
    (claim("event: {arm: {same_as: grade}}"), "same_as", "no label in common"),
    (claim("event: {arm: {same_as: arm}}"), "same_as", "itself"),
    (claim("event: {change: {same_as: grade}}"), "same_as", "numeric labels"),
    (claim("mean: change, median: change"), "median", "cannot stand beside"),
    (claim("above: 0"), "c", "event, mean, f1, auc"),
    (claim("quantile: {of: change, at: 90}"), "at", "write 90%"),
    (claim("quantile: {of: change, at: 1}"), "at", "strictly between"),
    (claim("quantile: {of: change}"), "quantile", "'at' is missing"),
    (claim("median: grade, at_least: 2"), "at_least", "unknown label"),
    (claim(f"median: grade, {ARMS}"), "versus", "not rising numbers"),
    (claim("median: change, minus: {mean: score}"), "minus", "from `median`"),
    (claim("mean: change, minus: {mean: grade}"), "mean", "numeric labels"),
    (claim("mean: change, compare: ratio"), "compare", "needs `versus`"),
    (claim(f"mean: change, {ARMS}, compare: odds ratio"), "compare", "`event`"),
    (claim(f"mean: change, {ARMS}, compare: ratio, times: 2"), "times", "only goes with a difference"),
    (claim(f"event: {{grade: low}}, {ARMS}, at_most: 5"), "at_most", "write 5%"),
    (claim(f"event: {{grade: low}}, {ARMS}, compare: ratio, above: -1"), "above", "ratio cannot be -1"),
    (claim("f1: {predicted: {guess: low}, actual: {grade: low}}, at_most: 80"), "at_most", "write 80%"),
    (claim("mean: score, by: [arm, change]"), 1, "`derived`"),
    (claim("mean: change", BINNED), "mean", "range: [low, high]"),
    (assumed("median: change, at_most: 0"), "median", "not linear"),
    (assumed("mean: change, by: arm, at_most: 0"), "by", "claims only"),
    (assumed(f"event: {{grade: low}}, {ARMS}, compare: odds ratio, at_most: 2"), "compare", "not linear"),
    (assumed(f"mean: change, {ARMS}, compare: ratio, at_most: 2"), "compare", "can be negative"),
    (assumed(f"f1: {{predicted: {{}}, actual: {{}}}}, {ARMS}, at_most: 0"), "versus", "not linear"),
    (NUMERIC + BANDS % "above", "band", "no label for the outcome 'change=0'"),
    (NUMERIC + BANDS.replace("below", "at_most") % "at_least", "up", "'change=0' is both 'down' and 'up'"),
    (NUMERIC + "tasks: {t: arm}", "tasks", "'change' is a number"),
    (NUMERIC + "marginal: uniform", "marginal", "must be unknown"),
    ("outcomes: {x: {range: [0, 1]}}", "x", "needs a data file"),
    (NUMERIC.replace("-9, inf", "9, -9"), "range", "write [-9, 9]"),
    (NUMERIC.replace("range", "rang"), "rang", "did you mean 'range'?"),
    (HEAD.replace("rows.csv", "rows.csv, adjust: []") + "marginal: uniform", "adjust", "unknown"),
    ("outcomes: [a]\nobserved: {counts: {nothing: 1}, adjust: []}", "adjust", "needs a data file"),
]


@pytest.mark.parametrize(("text", "key", "words"), MISUSES, ids=[f"{n}-{case[1]}" for n, case in enumerate(MISUSES)])
def test_a_misuse_has_one_error_at_its_key(compiled, text, key, words):
    with pytest.raises(InputError) as caught:
        compiled(text)
    (fault,) = caught.value.faults
    assert fault.path[-1] == key
    assert words in f"{fault.message} {fault.hint}"


def test_adjust_may_name_bands_of_a_number(compiled):
    spec = compiled(WITH_ADJUST % "band, arm" + BANDS % "at_least")
    assert [variable.name for variable in spec.adjust] == ["band", "arm"]
    assert compiled(NUMERIC).adjust is None


def test_a_number_has_no_grid(compiled):
    with pytest.raises(InputError) as caught:
        compiled(claim("mean: change")).whole_problem()
    assert "needs every variable to have labels" in str(caught.value)


def test_forty_columns_compile_without_their_grid(compiled, tmp_path):
    names = [f"q{index}" for index in range(40)]
    (tmp_path / "wide.csv").write_text(",".join(names) + "\n" + ",".join(["3", ""] * 20) + "\n")
    head = f"outcomes: {{{', '.join(f'{name}: 1..5' for name in names)}}}\nobserved: {{file: wide.csv}}\n"
    derived = "derived: {top: {yes: {q1: 4..5}, no: {q1: {below: 4}}}}\nmessage_selector: {bias: 2}\n"
    spec = compiled(claim("event: {top: yes}, given: {missing: q3}", head + derived))
    assert (spec.data_alone, spec.judges_updates, spec.bias, len(spec.cases.columns)) == (True, False, 2, 40)
    with pytest.raises(InputError) as caught:
        spec.whole_problem()
    assert "the limit is" in str(caught.value)


@pytest.mark.parametrize(
    ("more", "judges"),
    [("", False), ("expect:", False), ("tasks: {t: arm}", True), ("expect: {naive: safe}", True)],
)
def test_claims_alone_judge_no_updates(compiled, more, judges):
    assert compiled(claim("event: {arm: drug}", HEAD) + more).judges_updates is judges


def test_a_claim_about_a_row_finds_it_among_the_reports(compiled):
    spec = compiled(claim("event: {report: 'score=2, arm=placebo, grade=?, guess=mid'}", HEAD))
    (report,) = spec.claims[0].quantity.event.reports
    assert spec.whole_problem().reports.labels[report] == "arm=placebo, grade=?, guess=mid, score=2"
