"""What the terminal report says."""

from tests.support.running import MONTY, SPECS, answer, run


def words(spec, *options):
    return " ".join(run(spec, *options).stdout.split())


def survey(tmp_path, rows, lines):
    (tmp_path / "data.csv").write_text(rows)
    (tmp_path / "spec.yaml").write_text(lines)
    return tmp_path / "spec.yaml"


def test_a_counterexample_names_the_message_and_the_variables_that_matter():
    assert "for 'looks=well' the message is 'swab' with chance 9/10" in words(SPECS / "triage-desk.yaml")


def test_the_offer_can_be_pasted_beside_other_updates():
    spec = """\
outcomes: 1..4
marginal: uniform
messages: {a: [1, 2], b: [2, 3], c: [4]}
updates:
  Finest: {pretend: uniform}
"""
    snippet = run(spec).stdout.split("`updates`:\n")[1].split("\n\n")[0]
    assert answer(spec + snippet)["verdicts"]["finest 2"] == "safe"


def test_parts_that_can_make_no_difference_are_named():
    page = words(MONTY + "  never: []\ntasks: {settled: []}")
    assert "No possible outcome fits the message 'never'" in page
    assert "Only one value is possible for 'settled'" in page


def test_a_claim_on_a_group_that_may_be_empty_says_so(tmp_path):
    spec = "outcomes: {arm: [a, b], y: [0, 1]}\nobserved: {file: data.csv}\nclaims: {c: {mean: y, given: {arm: b}}}"
    assert "No case is known to be among those given" in words(survey(tmp_path, "arm,y\na,1\n,0\n", spec))


def test_a_failed_claim_speaks_only_of_its_own_variables(tmp_path):
    spec = "outcomes: {x: [a, b], t: 1..9}\nobserved: {file: data.csv}\nclaims: {c: {mean: t, at_most: 4}}"
    page = words(survey(tmp_path, "x,t\na,1\na,3..8\nb,3..8\n", spec))
    assert "Suppose that 't=3..8' (count 2) hides only 't=8'." in page


KNOWN = """
outcomes: [yes, no]
marginal: {yes: 0.65, no: 0.35}
observed: {file: data.csv, count: n, confidence: 0.95}
claims: {c: {event: yes, above: 0.6}}
"""


def test_a_known_marginal_leaves_no_sampling_error_and_may_rule_out_randomness(tmp_path):
    (claim,) = answer(survey(tmp_path, "outcome,n\nyes,60\nno,30\n,10\n", KNOWN))["claims"]
    assert (claim["holds"], claim["estimate"], claim["estimate_from_data_alone"]) == (True, None, "2/3")
