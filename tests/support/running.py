"""Running safeprob on a spec that is given as YAML text, a dictionary or a path."""

import json
import sys
import textwrap
from pathlib import Path

from click.testing import CliRunner

from safeprob_cli.cli.main import cli
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.credal.solver import ProblemSolver

ROOT = Path(__file__).parents[2]
SPECS = ROOT / "specs"
SAFEPROB = str(Path(sys.executable).with_name("safeprob"))

MONTY = """\
outcomes: [a, b, c]
marginal: uniform
messages:
  opens c: [a, b]
  opens b: [a, c]
"""


def as_text(spec):
    return textwrap.dedent(spec) if isinstance(spec, str) else json.dumps(spec, default=str, ensure_ascii=False)


def invoke(*arguments, stdin=None):
    environment = {"COLUMNS": "80", "FORCE_COLOR": None, "TTY_COMPATIBLE": None}
    return CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, env=environment, catch_exceptions=False)


def run(spec, *options, command="check"):
    if isinstance(spec, Path):
        return invoke(command, spec, *options)
    return invoke(command, "-", *options, stdin=as_text(spec))


def answer(spec, *options, command="check"):
    """The spec's entry in the envelope, with exact numbers as strings, and with the exit code."""
    result = run(spec, "--format", "json", "--exact", *options, command=command)
    assert result.exit_code != 4, result.stderr
    (entry,) = json.loads(result.stdout)["specs"]
    return entry | {"exit": result.exit_code}


def result_of(entry, update, task=None):
    assert not entry["errors"], entry["errors"]
    return next(r for r in entry["results"] if r["update"] == update and task in (None, r["task"]))


def compiled(spec):
    if isinstance(spec, Path):
        return SpecFile(str(spec), spec.read_bytes(), spec.parent).compile()
    return SpecFile("-", as_text(spec).encode(), Path()).compile()


def solver_of(spec):
    return ProblemSolver(compiled(spec).whole_problem())


def is_idle_selector(entry):
    """Whether a spec was refused for a part of a selector that does nothing, as a random one may have."""
    phrases = ("never applies", "can never be sent", "always asks it", "no outcome that this rule covers")
    return any(phrase in error["message"] for error in entry["errors"] for phrase in phrases)
