"""The Python functions, and their page in the docs."""

import doctest
import json
import os
import pickle
import re
import subprocess
import sys
from fractions import Fraction

import nbformat
import pandas
import polars
import pyarrow
import pytest
import yaml
from nbclient import NotebookClient

import safeprob_cli
from safeprob_cli import SpecError, check, simulate
from tests.support.running import MONTY, ROOT, SPECS, run

PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")
POLL = {"outcomes": {"vote": ["yes", "no"]}, "claims": {"wins": {"event": {"vote": "yes"}, "above": Fraction(1, 2)}}}
VOTES = {"vote": ["yes", "yes", "no", None]}


@pytest.fixture
def files_of_the_page(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in re.findall(r"<!-- file: (.+?) -->\n```.*\n((?s:.*?))```", PAGE):
        (tmp_path / name).write_text(text, encoding="utf-8")


def test_the_examples_in_the_docs_are_true(files_of_the_page):
    sessions = "\n".join(re.findall(r"```pycon\n(.*?)```", PAGE, re.DOTALL))
    examples = doctest.DocTestParser().get_doctest(sessions, {}, "python.md", None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(examples)
    assert (failed, attempted) == (0, PAGE.count(">>> "))


def test_the_pytest_gate_passes_and_fails_with_the_whole_report(files_of_the_page, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "CI"}  # There pytest cuts nothing.
    command = [sys.executable, "-m", "pytest", "-q", "test_trial.py"]
    environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    assert subprocess.run(command, capture_output=True, env=environment).returncode == 0
    with open("trial.csv", "a") as rows:
        rows.write("drug,,500\n")
    failure = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert failure.returncode == 1
    shown = " ".join(re.sub("^E ", "", failure.stdout, flags=re.MULTILINE).split())
    assert " ".join(check("trial.yaml", data=pandas.read_csv("trial.csv")).split()) in shown


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("check", {}),
        ("robust", {"loss": "brier"}),
        ("decide", {}),
        ("explain", {"update": "naive"}),
        ("simulate", {"rounds": 500, "seed": 3, "selector": "uniform"}),
    ],
)
def test_a_function_answers_as_its_command(command, keywords, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    spec = SPECS / "monty-hall-decisions.yaml"
    options = [f"--{name}={value}" for name, value in keywords.items()]
    report = getattr(safeprob_cli, command)(spec, **keywords)

    def printed(*words):
        return run(spec, *options, *words, command=command).stdout

    assert (str(report), report.exit_code) == (printed(), 0)
    assert report.to_markdown() == printed("--format", "markdown")
    assert report.to_html() == printed("--format", "html")
    assert [report.to_dict()] == json.loads(printed("--format", "json"))["specs"]
    assert [report.to_dict(exact=True)] == json.loads(printed("--format", "json", "--exact"))["specs"]


@pytest.mark.parametrize("table", [pandas.DataFrame, polars.DataFrame, pyarrow.table])
def test_tables_of_each_library(table):
    report = check(POLL, data=table(VOTES))
    wins = report.claims["wins"]
    assert (wins.lower, wins.upper) == (Fraction(1, 2), Fraction(3, 4))
    assert (report.passed, bool(report), report.exit_code) == (False, False, 1)


def test_overrides_are_python_values_and_leave_the_mapping_alone():
    doors = yaml.safe_load(MONTY)
    changed = check(doors, overrides={"marginal": {"a": Fraction(1, 2), "b": 0.5, "c": 0}})
    assert changed.to_dict() == check(doors | {"marginal": {"a": "1/2", "b": "1/2", "c": 0}}).to_dict()
    assert doors == yaml.safe_load(MONTY)


@pytest.mark.parametrize("text", ["outcomes: [a]\nmarginal: uniforn\n", None])
def test_a_bad_spec_raises_the_errors_of_the_json(text, tmp_path):
    spec = tmp_path / "spec.yaml"
    if text:
        spec.write_text(text)
    with pytest.raises(SpecError) as raised:
        check(spec)
    result = run(spec, "--format", "json")
    assert raised.value.errors == json.loads(result.stdout)["specs"][0]["errors"]
    assert f"{raised.value}\n" == result.stderr
    assert pickle.loads(pickle.dumps(raised.value)).errors == raised.value.errors


def test_wrong_arguments_are_refused():
    with pytest.raises(TypeError, match="dta"):
        check(POLL, dta=VOTES)
    with pytest.raises(SpecError):
        check(POLL, data=42)
    with pytest.raises(ValueError, match="rounds"):
        simulate(yaml.safe_load(MONTY), rounds=0)
    with pytest.raises(SpecError, match="a path or a mapping"):
        check(MONTY)


UNCHANGED = """
import csv, decimal, gc, logging, os, random, signal, sys, tempfile, threading, warnings
import numpy

def state():
    return {
        "environment": dict(os.environ),
        "folder": os.getcwd(),
        "gc": (gc.get_threshold(), gc.isenabled(), gc.get_freeze_count()),
        "limits": (sys.get_int_max_str_digits(), sys.getrecursionlimit(), csv.field_size_limit()),
        "signal": signal.getsignal(signal.SIGINT),
        "streams": (sys.stdout, sys.stdout.errors, sys.stderr, sys.excepthook),
        "warnings": list(warnings.filters),
        "logging": (logging.root.level, list(logging.root.handlers), logging.getLogger("matplotlib").level),
        "numbers": (numpy.geterr(), numpy.get_printoptions(), decimal.getcontext().prec),
        "random": (random.getstate(), numpy.random.get_state()[1].tolist()),
        "threads": threading.active_count(),
    }

numpy.seterr(all="raise")
before = state()
import safeprob_cli
assert "safeprob_cli.api" not in sys.modules
os.chdir(sys.argv[1])
before["folder"] = os.getcwd()
for name in ("slovenia", "binomial-coverage", "triage-desk"):
    safeprob_cli.check(f"{name}.yaml").to_html()
for command in ("robust", "decide", "explain", "simulate"):
    getattr(safeprob_cli, command)("monty-hall-decisions.yaml").to_dict()
after = state()
assert before == after, [name for name in before if before[name] != after[name]]

import matplotlib
assert (matplotlib.get_backend(), matplotlib.rcParams["svg.fonttype"]) == ("pdf", "path")
assert "matplotlib.pyplot" not in sys.modules
"""


def test_calls_change_nothing_in_the_process_and_print_nothing():
    environment = os.environ | {"MPLBACKEND": "pdf"}
    result = subprocess.run([sys.executable, "-c", UNCHANGED, SPECS], capture_output=True, text=True, env=environment)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


def test_a_notebook_shows_the_page_and_keeps_its_own_plots(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    cells = [
        f"from safeprob_cli import check\nreport = check({str(SPECS / 'slovenia.yaml')!r})",
        "report",
        "print(report)",
        "import matplotlib.pyplot as plt\nplt.plot([0, 1]);",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, kernel_name="python3", timeout=120).execute()
    silent, (shown,), (printed,), (plot,) = (cell.outputs for cell in notebook.cells)
    assert silent == []
    assert "<svg" in shown.data["text/html"] and "<html" not in shown.data["text/html"]
    assert printed.text.startswith("Sloven") and "\x1b" not in printed.text
    assert "image/png" in plot.data
