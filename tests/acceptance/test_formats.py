"""JUnit, GitHub annotations, Markdown and HTML, each read back by a parser."""

import json
import os
import re
import subprocess
import textwrap
from xml.etree import ElementTree

import pytest

from safeprob_cli.errors import UndecidedError
from safeprob_cli.report.escaping import visible
from tests.support.pages import Page, annotations, cases, from_markdown
from tests.support.running import MONTY, ROOT, SAFEPROB, SPECS, invoke, run

LABELS = [
    "<script>alert(1)</script>",
    '"><img src=x>]]>--> &amp; id="a"',
    "a|b \\| `c` *d* _e_ ~~f~~",
    "[a](http://example.com) ![b](c) <http://example.com>",
    "www.example.com a@example.com @name #1 :smile:",
    "two\n::warning::lines\r\n# three",
    "::warning::%0A%25 ##[error]a, b",
    "\x1b[31m\x00\x07\u202e\ufffe",
    "$\\frac{$ and $x$",
    "日本語 🎲",
]
UNDECIDED = """\
inference:
  model: {binomial: 1}
  methods: [laplace]
  level: 0.75
  hypothesis: {inside: [0.5, 1]}
expect:
  laplace: {hypothesis: safe}
"""
SURVEY = """\
outcomes: [yes, no]
messages: {yes: [yes], no: [no], silent: [yes, no]}
observed:
  counts: {yes: 6, no: 2, silent: 2}
"""


def labelled(label):
    """A spec that fails, with the label as its name, an outcome, a message, a task and a claim."""
    spec = {
        "name": label,
        "outcomes": [label, "b", "c"],
        "marginal": "uniform",
        "messages": {label: [label, "b"], "other": [label, "c"]},
        "claims": {label: {"event": label, "given": {"message": label}, "at_least": "1/4"}},
        "expect": {"naive": "safe"},
    }
    text = json.dumps(spec, ensure_ascii=False)
    return "".join(c if c.isprintable() else f"\\u{ord(c):04x}" for c in text)


def output_for(label, format):
    result = run(labelled(label), "--format", format)
    assert (result.exit_code, result.stderr) == (1, "")
    assert all(line.isprintable() for line in result.stdout.split("\n"))
    assert "##[" not in result.stdout
    assert format == "github" or not re.search(r"^\s*::", result.stdout, re.MULTILINE)
    return result.stdout


@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text_in_junit(label):
    suite = ElementTree.fromstring(output_for(label, "junit")).find("testsuite")
    assert suite.get("name") == visible(label)
    assert [case.get("name") for case in suite] == [f"claim {visible(label)}", "update naive"]


@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text_in_annotations(label):
    claim, _ = annotations(output_for(label, "github"))
    assert claim.keys() == {"title", "message"}
    assert claim["title"].replace("\\u005b", "[") == f"safeprob: claim {visible(label)}"


@pytest.mark.parametrize("label", LABELS)
def test_labels_stay_text_in_markdown(label):
    output = output_for(label, "markdown")
    page, plain = from_markdown(output), from_markdown(output_for("a", "markdown"))
    assert page.elements == plain.elements
    assert visible(label) in [text.strip() for text in page.texts]
    # What GitHub adds to CommonMark: bare links, addresses, mentions, issues, emoji and maths.
    prose = re.sub(r"^(`{3,})yaml.*?^\1$", "", output, flags=re.DOTALL | re.MULTILINE)
    assert not re.search(r"\w://|www\.|[@$](?!<!---->)|#\d|:\w+:", prose)


def test_labels_stay_text_in_html():
    label = " ".join(LABELS)
    # A plot has an element for each line of a label, so inside plots only the kinds of tag can be compared.
    outputs = output_for(label, "html"), output_for("a", "html")
    assert Page(outputs[0]).tags == Page(outputs[1]).tags
    page, plain = (Page(re.sub("<svg.*?</svg>", "", output, flags=re.DOTALL)) for output in outputs)
    assert [tag for tag, _ in page.elements] == [tag for tag, _ in plain.elements]
    assert visible(label) in page.texts


def test_annotations_point_at_each_gate_that_did_not_pass(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a, 100%.yaml").write_text(f"{MONTY}expect:\n  marginal: safe\n  naive: safe\n")
    (tmp_path / "b.yaml").write_text(UNDECIDED)
    (tmp_path / "c.yaml").write_text("outcomes: [a]\nmarginal: uniforn\n")
    result = invoke("check", ".", "--format", "github")
    failed, undecided, invalid = found = annotations(result.stdout)
    places = [(own["file"], own["line"], own["col"]) for own in found]
    assert places == [("a, 100%.yaml", "8", "3"), ("b.yaml", "7", "13"), ("c.yaml", "2", "11")]
    assert "expected safe, found unsafe" in failed["message"] and "is 0, not 1/2" in failed["message"]
    assert failed["message"].startswith("a, 100%.yaml:8: update naive"), "the log shows nothing but the message"
    assert "rounding" in undecided["message"]
    assert "did you mean 'uniform'" in invalid["message"]
    assert result.stdout.splitlines()[-1] == (
        "safeprob bad spec: 1 gate failed, 1 gate undecided, 1 spec invalid, 1 gate passed; 3 specs checked"
    )


def test_the_log_says_when_github_drops_annotations(tmp_path):
    for number in range(11):
        (tmp_path / f"{number}.yaml").write_text("")
    output = run(tmp_path, "--format", "github").stdout
    assert len(annotations(output)) == 11 and "only the first 10" in output


def test_a_junit_class_is_the_spec_and_its_package_the_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "specs").mkdir()
    for name in ("trial.yaml", "trial.yml", "v1.2.yaml"):
        (tmp_path / "specs" / name).write_text(MONTY)
    found = cases(invoke("check", "specs", "--format", "junit").stdout)
    assert [case.get("classname") for case in found] == ["specs.trial", "specs.trial_yml", "specs.v1_2"]


def test_a_run_that_passes_has_only_its_summary():
    assert run(SPECS / "monty-hall.yaml", "--format", "github").stdout == "safeprob passed: 2 gates passed\n"


def test_a_pass_names_the_assumption_that_it_rests_on():
    spec = SURVEY + "message_selector: {bias: 2}\nclaims: {most: {event: yes, above: 0.7}}"
    for options in (["--brief"], ["--format", "github"], ["--format", "junit"]):
        result = run(spec, *options)
        assert result.exit_code == 0
        assert re.search("rests on .* is at most 2", " ".join(result.stdout.split()))


def test_no_gates_never_looks_like_a_pass(tmp_path):
    spec = SURVEY + "claims: {open: {event: yes}}"
    for format, parse in (("markdown", from_markdown), ("html", Page)):
        assert "no gates" in parse(run(spec, "--format", format).stdout).texts
    for options in (["--quiet"], ["--format", "junit"], ["--format", "github"]):
        result = run(spec, *options)
        assert (result.exit_code, "has no gates" in result.stderr) == (2, True)
    (case,) = cases(run(spec, "--format", "junit").stdout)
    assert "no gates" in case.find("error").get("message")
    (tmp_path / "a.yaml").write_text(spec)
    output = invoke("check", tmp_path, SPECS / "monty-hall.yaml", "--format", "github").stdout
    assert output.endswith("safeprob bad spec: 1 spec invalid, 2 gates passed; 2 specs checked\n")


def test_plot_labels_are_whole_and_the_legend_is_the_charts_own():
    page = Page(run(SPECS / "slovenia.yaml", "--format", "html", command="explain").stdout)
    assert "given attend=?, independence=yes" in page.texts and not any("…" in text for text in page.texts)
    assert ("td", {"data-title": "says"}) in page.elements, "a wide table's cells name their columns"
    texts = Page(run(MONTY, "--format", "html", command="simulate").stdout).texts
    assert "seen (95% interval)" in texts and "what can be true" not in texts


def test_an_overridden_gate_points_at_its_spec():
    spec = SPECS / "monty-hall.yaml"
    (found,) = annotations(run(spec, "--format", "github", "--set", "expect.naive=safe").stdout)
    assert (found["file"], found.get("line")) == (spec.as_posix(), None)
    assert found["message"].startswith(f"{spec.as_posix()}: --set expect.naive=safe: ")


def test_an_error_in_a_data_file_points_there(tmp_path):
    (tmp_path / "rows.csv").write_text("x\na\nc\n")
    (tmp_path / "spec.yaml").write_text("outcomes: {x: [a, b]}\nobserved: {file: rows.csv}\n")
    (found,) = annotations(run(tmp_path / "spec.yaml", "--format", "github").stdout)
    assert found["file"].endswith("rows.csv") and found["line"] == "3"


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        (MONTY + "tasks: {b: [b], a: [a]}\nexpect: {naive: {a: safe}}", "unsafe for 'a', by a gap of 1/2. Suppose"),
        (MONTY + "decisions: {d: {loss: {stay: {a: 0, b: 1, c: 1}}, expect: {naive: safe}}}", "Suppose that"),
        (MONTY + "expect: {marginal: unsafe}", "No mechanism that fits the spec breaks it."),
        (MONTY + "expect: {marginal: valid}", "it is safe, but not valid."),
        (MONTY + "expect: {naive: calibrated}", "found not calibrated. It is unsafe for 'outcome'"),
        (
            SURVEY + "claims: {most: {event: yes, above: 0.7}}",
            "bounds are [0.6000, 0.8000]. It holds only up to a bias of 3.",
        ),
        (
            SURVEY + "  confidence: 0.95\nclaims: {most: {event: yes, above: 0.5}}",
            "With sampling error the limits are [",
        ),
        (
            "inference: {model: {binomial: 18}, methods: [fiducial]}",
            "~0.9251, just below θ = ~0.3266; the level is 0.95.",
        ),
    ],
)
def test_a_failure_says_why(spec, reason):
    (case,) = cases(run(spec, "--format", "junit").stdout)
    assert reason in case.find("failure").get("message")
    (found,) = annotations(run(spec, "--format", "github").stdout)
    assert reason in found["message"]


def test_junit_has_a_case_for_each_gate_and_counts_them():
    output = run(MONTY + "expect: {naive: safe, marginal: safe}", "--format", "junit").stdout
    assert [(case.get("name"), [part.tag for part in case]) for case in cases(output)] == [
        ("update naive", ["failure"]),
        ("update marginal", []),
    ]
    root = ElementTree.fromstring(output)
    for suite in (root, root.find("testsuite")):
        assert [suite.get(key) for key in ("tests", "failures", "errors")] == ["2", "1", "0"]


@pytest.mark.parametrize(
    ("spec", "raised", "status"),
    [
        (UNDECIDED, None, "undecided"),
        ("outcomes: [", None, "bad spec"),
        (MONTY, UndecidedError("too large"), "undecided"),
        (MONTY, ZeroDivisionError(), "crashed"),
    ],
)
def test_no_answer_never_looks_like_a_pass(spec, raised, status, monkeypatch):
    def fail(*_):
        raise raised

    monkeypatch.setattr("safeprob_cli.commands.check.analysis.check", fail)
    (case,) = cases(run(spec, "--format", "junit").stdout)
    assert case.find("error").get("type") == status
    output = run(spec, "--format", "github").stdout
    assert len(annotations(output)) == 1 and f"safeprob {status}:" in output
    for format, parse in (("markdown", from_markdown), ("html", Page)):
        assert status in parse(run(spec, "--format", format).stdout).texts


def test_html_is_self_contained_and_the_same_on_every_run(tmp_path):
    """The second run is a new process, with its own Matplotlib settings and a label that its font lacks."""
    (tmp_path / "dice.yaml").write_text(labelled("日本語"), encoding="utf-8")
    (tmp_path / "matplotlibrc").write_text("text.usetex: True\nlines.linewidth: 9\nunknown.key: 1\n")
    arguments = [
        "check",
        str(ROOT / "tests/acceptance/snapshots/doors.yaml"),
        str(tmp_path / "dice.yaml"),
        "--format",
        "html",
    ]
    output = invoke(*arguments).stdout
    environment = os.environ | {"MATPLOTLIBRC": str(tmp_path / "matplotlibrc")}
    again = subprocess.run([SAFEPROB, *arguments], capture_output=True, encoding="utf-8", env=environment)
    assert (again.stdout, again.stderr) == (output, "")

    page = Page(output)
    ids = [attributes["id"] for _, attributes in page.elements if "id" in attributes]
    targets = re.findall(r'(?:href="|src="|url\()([^")]*)', output)
    assert len(ids) == len(set(ids))
    assert targets and set(targets) <= {f"#{name}" for name in ids}
    assert page.tags.isdisjoint({"script", "link", "img", "iframe"}) and "://" not in output
    assert sum(tag == "svg" for tag, _ in page.elements) == 6
    assert "tips at 3" in page.texts
    assert not re.search(r"(fill|stroke): #", output), "every colour follows the theme"


def test_the_html_page_stands_alone():
    output = run(SPECS / "monty-hall.yaml", "--format", "html").stdout
    assert "Here it expects naive to be unsafe." in output
    assert {"Safe", "Gap", "Naive", "Marginal"} <= set(Page(output).texts) and "Max bias" not in output
    assert (output.count("<svg"), output.count("<th>")) == (1, 2 + 4 + 3 + 4), "a chart, and no column of bars"
    claims = Page(run(SURVEY + "claims: {most: {event: yes, above: 0.5}}", "--format", "html").stdout).texts
    assert "Max bias" in claims and "Gap" not in claims


def test_a_cut_table_names_its_option_only_outside_html():
    spec = "outcomes: 1..30\nmarginal: uniform\nmessages: {low: 1..20, high: 10..30}"
    assert "more rows (--all shows them)" in run(spec).stdout
    text = " ".join(Page(run(spec, "--format", "html").stdout).texts)
    assert "more rows" in text and "--all" not in text


def test_a_long_name_is_never_broken_in_the_terminal():
    name = "share_of_the_respondents_who_said_yes_in_the_first_wave"
    output = run(SURVEY + f"claims: {{{name}: {{event: yes, above: 0.5}}}}", "--brief").stdout
    assert f"\n{name}\n" in output and "verdict: holds" in output
    assert max(map(len, output.splitlines())) <= 80


def test_grouped_reports_with_commas_in_their_names_stay_apart():
    spec = """
    outcomes: [a, b, c]
    marginal: uniform
    messages: {"one, two": [a, b], "two, three": [b, c], "one, three": [a, c], other: [a]}
    updates: {pooled: {coarsen: {some: ["one, two", "two, three", "one, three"]}}}
    """
    output = run(textwrap.dedent(spec), "--format", "markdown", "--all").stdout
    assert "one, two or two, three or one, three" in output


def test_a_log_gives_a_claim_without_gaps_its_value_and_no_bounds():
    spec = "outcomes: [a, b]\nmarginal: uniform\nmessages: {m: {}}\nclaims: {most: {event: a, above: 0.6}}"
    assert (
        "the gate failed. It is refuted that P(a) > 0.6: its value is 0.5000." in run(spec, "--format", "github").stdout
    )
