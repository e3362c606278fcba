"""Validation into a typed spec, specs as Python mappings, and the files that a spec names."""

import copy
import random
import subprocess
import sys
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError
from safeprob_cli.model.data import FileSource
from safeprob_cli.model.verdicts import Level
from safeprob_cli.spec.document import parse_document
from safeprob_cli.spec.overrides import parse_override
from safeprob_cli.spec.python_values import node_of
from tests.support.running import MONTY, SPECS


def spec_file(source, folder=Path(), **options):
    return SpecFile("spec", source.encode() if isinstance(source, str) else source, folder, **options)


def faults_of(source, **options):
    spec = spec_file(source, **options)
    with pytest.raises(InputError) as caught:
        spec.compile()
    return spec.place(caught.value.faults)


@pytest.mark.parametrize(
    ("line", "column", "words"),
    [
        ("updates: {u: {keep: {a: b}}}", 21, "expected a name, found a mapping"),
        ("updates: {u: {keep: colour}}", 21, "unknown variable 'colour'"),
        ("updates: {u: {kep: []}}\nexpect: {u: safe}", 14, "did you mean 'keep'?"),
        ("updates: {u: {pretend: [{chose: {}}]}}", 26, "did you mean 'choose'?"),
        ("updates: {u: {pretend: [{pick: {}}]}}", 26, "'when', 'choose'"),
        ("updates: {u: {pretend: [{when: a}]}}", 25, "'choose' is missing"),
        ("update: {u: {keep: []}}\nexpect: {u: safe}", 1, "did you mean 'updates'?"),
        ("message_selector: {bias:2}", 20, "space after the colon"),
        ("message_selector: [bias]", 19, "expected a mapping"),
        ("assume: {event: a, equals: 1}", 9, "start each item"),
        ("tasks: {}\nexpect: {naive: {t: safe}}", 8, "at least one"),
        ("claims: {'': {event: a}}", 10, "a key is empty"),
        ("claims: {c: {event: a, times: 1e9999, versus: b}}", 31, "exponent"),
        ("expect: {naive: {level: pivotal, within: outcome}}", 25, "'right_on_average'"),
        ("decisions: {d: {loss: brier, odds: {a: 2}}}", 30, "`loss: log`"),
    ],
)
def test_one_mistake_gives_one_fault(line, column, words):
    (fault,) = faults_of(MONTY + line)
    assert (fault.line, fault.column) == (6, column)
    assert words in f"{fault.message} {fault.hint}"


def test_a_faulty_claim_does_not_hide_the_next():
    faults = faults_of(MONTY + "claims:\n  first: {event: a, at_lest: 0}\n  second: {event: d}")
    assert [fault.line for fault in faults] == [7, 8]


def test_within_is_a_key_or_the_name_of_a_task():
    spec = (
        MONTY
        + "tasks: {within: [a]}\nexpect: {naive: {within: safe}, marginal: {level: right_on_average, within: outcome}}"
    )
    of_task, of_level = spec_file(spec).compile().whole_problem().expectations
    assert (of_task.aspect, of_task.within) == ("within", None)
    assert (of_level.aspect, of_level.expected, of_level.within.size) == (None, Level.RIGHT_ON_AVERAGE, 3)


def places_in(node):
    for key in node if isinstance(node, dict) else range(len(node)):
        yield node, key
        if not isinstance(node[key], str):
            yield from places_in(node[key])


def test_a_spec_with_any_node_replaced_compiles_or_has_a_fault():
    """Never a crash, and never a refusal without a reason."""
    trees = [parse_document(path.read_bytes()).root for path in sorted(SPECS.glob("*.yaml"))]
    trees = [tree for tree in trees if "file" not in tree.get("observed", ())]
    junk = ["", "x", "-1", "0", "inf", "1..2", [], {}, [[]], [""], {"not": ""}, {"": ""}, {"above": "0"}, ["0", "1"]]
    rng = random.Random(0)
    refused = 0
    for _ in range(1500):
        tree = copy.deepcopy(rng.choice(trees))
        places = list(places_in(tree))
        parent, key = rng.choice(places)
        other_parent, other_key = rng.choice(places)
        parent[key] = copy.deepcopy(rng.choice([rng.choice(junk), other_parent[other_key]]))
        try:
            spec_file(tree, SPECS).compile()
        except InputError as error:
            assert error.faults, tree
            refused += 1
    assert 750 < refused < 1500


@pytest.mark.parametrize(
    ("value", "node"),
    [
        (0.1, "0.1"),
        (np.float32(0.1), "0.1"),
        (1e-7, "1e-07"),
        (-float("inf"), "-inf"),
        (Fraction(1, 3), "1/3"),
        (Decimal("0.50"), "0.50"),
        ((True, np.False_, None), ["true", "false", ""]),
        (np.array([1, 2]), ["1", "2"]),
        (range(1, 7), "1..6"),
        (range(0, 5, 2), ["0", "2", "4"]),
        ({1: Path("rows.csv")}, {"1": "rows.csv"}),
    ],
)
def test_python_values_become_text(value, node):
    assert node_of(value) == node


@pytest.mark.parametrize(
    ("change", "place", "words"),
    [
        ({"outcomes": {"yes", "no"}}, "spec['outcomes']", "use a list"),
        ({"marginal": {1: 1, "1": 0}}, "spec['marginal']['1']", "duplicate key"),
        ({"name": object()}, "spec['name']", "of type object"),
        ({"claims": {"c": {"event": True}}}, "spec['claims']['c']['event']", "did you mean 'yes'?"),
        ({"updates": {"u": {"keep": "x"}}}, "spec['updates']['u']['keep']", "unknown variable"),
    ],
)
def test_a_fault_in_a_mapping_is_placed_by_subscripts(change, place, words):
    (fault,) = faults_of({"outcomes": ["yes", "no"], "marginal": "uniform"} | change)
    assert (fault.file, fault.line) == (place, None)
    assert words in f"{fault.message} {fault.hint}"


def test_a_mapping_that_holds_itself_is_refused():
    spec = {"outcomes": []}
    spec["outcomes"].append(spec)
    (fault,) = faults_of(spec)
    assert "at most" in fault.message


@pytest.mark.parametrize("observed", ["", "observed:", "observed: {confidence: 0.9}", "observed: {file: absent.csv}"])
def test_data_replace_the_file(tmp_path, observed):
    (tmp_path / "rows.csv").write_text("x\na\nb\na\n")
    spec = spec_file(f"outcomes: {{x: [a, b]}}\n{observed}", data=FileSource(tmp_path, "rows.csv"))
    assert spec.compile().whole_problem().observed.counts.tolist() == [2, 1]


def test_data_are_refused_beside_counts():
    (fault,) = faults_of("outcomes: [a]\nobserved: {counts: {nothing: 1}}", data=FileSource(Path(), "rows.csv"))
    assert fault.path == ("observed", "counts")


def test_a_file_is_named_even_if_an_override_replaces_it(tmp_path):
    for name in ("old.csv", "new.csv"):
        (tmp_path / name).touch()
    overrides = [parse_override("observed.file=new.csv")]
    spec = spec_file("outcomes: [a]\nobserved: {file: old.csv}", tmp_path, overrides=overrides)
    assert [path.name for path in spec.named_files()] == ["old.csv", "new.csv"]


def test_pyyaml_without_libyaml_is_a_clear_error():
    script = "import sys; sys.modules['yaml._yaml'] = None; from safeprob_cli.cli.main import main; main()"
    command = [sys.executable, "-c", script, "check", SPECS / "monty-hall.yaml"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, "without libyaml" in result.stderr, "Traceback" in result.stderr) == (2, True, False)
