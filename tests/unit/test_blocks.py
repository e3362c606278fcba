"""Tables, sentences and gates, as each format lays them out."""

import re
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from safeprob_cli.errors import Fault
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.report.answer import Answer, Findings
from safeprob_cli.report.blocks import Bullets, Code, Heading, Span, Table, say
from safeprob_cli.report.escaping import visible
from safeprob_cli.report.formats import github, html, junit, markdown, text
from safeprob_cli.report.view import View
from tests.support.pages import Page, annotations, cases, from_markdown, rendered

PIECES = [*"\\`*_[]()<>|~#$&@:!-+=.1 z\n\t", "    ", "```", "&#35;", "1. ", "www.", "://", "<!--", "é"]
PARSERS = [(markdown, from_markdown), (html, Page)]
TABLE = Table(["claim", "cases"], [["a", "7"], ["bb", "120,000"]], numeric=["cases"], notes=["a note on a", ""])


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=6).map("".join).filter(str.strip))
def test_any_text_in_any_block_reads_back(typed):
    def blocks(words):
        prose = [Heading(words), say(words), say(Span(words, "bad")), say(Span(words, "code")), Bullets([words])]
        return [*prose, Table([words], [[words]], notes=[words]), Code(f"a: {words!r}")]

    for module, parse in PARSERS:
        page, plain = parse(rendered(module, *blocks(typed))), parse(rendered(module, *blocks("a")))
        assert page.elements == plain.elements
        assert [run.strip() for run in page.texts].count(visible(typed).strip()) == 8


@pytest.mark.parametrize(("module", "parse"), PARSERS)
def test_only_safeprobs_own_spans_are_code(module, parse):
    sentence = "Set `bias: 1` or `--all`, and run `safeprob check` on `my label` or `bias: <b>`."
    page = parse(rendered(module, say(sentence)))
    assert [tag for tag, _ in page.elements].count("code") == 3
    assert {"bias: 1", "--all", "safeprob check", " on `my label` or `bias: <b>`."} <= set(page.texts)
    assert sentence[:30] in rendered(text, say(sentence))


@pytest.mark.parametrize("most_wrapped", [1, 1000])
def test_numbers_stand_right_and_notes_below_their_rows(most_wrapped, monkeypatch):
    monkeypatch.setattr(text, "MAX_WRAPPED_ROWS", most_wrapped)
    lines = rendered(text, TABLE).splitlines()
    assert lines[2:] == ["claim    cases", "a            7", "  a note on a", "bb     120,000"]


def test_numbers_and_notes_in_pages():
    assert "| --- | ---: | --- |\n| a | 7 | a note on a |" in rendered(markdown, TABLE)
    cells = [attributes for tag, attributes in Page(rendered(html, TABLE)).elements if tag == "td"]
    assert cells == [{}, {"class": "number"}, {"class": "note", "colspan": "2"}, {}, {"class": "number"}]


def test_the_style_sheet_reaches_nothing_outside_the_report():
    style = html.fragment([Answer("", "name")], View()).split("<style>")[1].split("</style>")[0]
    rules = re.findall(r"^\s*([^@\s{}/][^{}\n]*)\{", style, re.MULTILINE)
    assert len(rules) > 30
    assert all(".safeprob" in selector for rule in rules for selector in rule.split(","))


def gated(**parts):
    gates = [Gate("claim", "won", "holds", "holds", True, ()), Gate("claim", "lost", "holds", "fails", False, ())]
    places = [Fault("", file="a.yaml", line=line) for line in (3, 4)]
    return [Answer("a.yaml", "a", Findings(gates=gates, **parts), gate_places=lambda: places)]


def test_short_formats_keep_what_a_pass_rests_on():
    answers = gated(rests_on=lambda gate, view: "a bias of at most 2")
    assert "The pass of 'won' rests on a bias of at most 2." in text.render(answers, View(brief=True), None)
    (notice,) = annotations(github.render(answers, View(), None), "notice")
    assert notice["message"] == "a.yaml:3: claim won: the pass rests on a bias of at most 2."
    won, lost = cases(junit.render(answers, View(), None))
    assert "a bias of at most 2" in won.find("system-out").text and lost.find("system-out") is None


def test_gates_that_the_page_shows_are_not_repeated():
    page = text.render(gated(shows_gate=lambda gate, view: gate.passed), View(), None)
    assert "claim lost" in page and "claim won" not in page
    assert "Gates" not in text.render(gated(shows_gate=lambda gate, view: True), View(), None)


def test_exact_numbers_may_have_more_digits_than_python_writes():
    assert View(exact=True).json(Fraction(1, 10**5000)) == "1/1" + "0" * 5000
