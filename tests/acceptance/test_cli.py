"""Options, streams and exit codes."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from safeprob_cli import __version__
from safeprob_cli.cli.main import cli
from tests.support.running import MONTY, SAFEPROB, SPECS, answer, invoke, run

SAFE = MONTY + "expect: {marginal: safe}\n"
LONG = {"outcomes": "1..3000", "marginal": "uniform", "messages": {"low": "1..2000", "high": "1000..3000"}}


def test_version_and_help():
    assert invoke("--version").stdout == f"safeprob {__version__}\n"
    assert "a gate failed" in invoke("check", "--help").stdout


def test_all_specs_are_checked_and_the_gravest_code_wins(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / ".hidden").mkdir()
    for name, text in {"a.yaml": SAFE, "deep/b.yml": MONTY, ".hidden/c.yaml": "x", "notes.txt": "x"}.items():
        (tmp_path / name).write_text(text)
    result = invoke("check", tmp_path, "--format", "json")
    assert [(spec["name"], spec["passed"]) for spec in json.loads(result.stdout)["specs"]] == [
        ("a", True),
        ("b", False),
    ]
    assert result.exit_code == 1
    result = invoke("check", tmp_path / "absent.yaml", tmp_path)
    assert (result.exit_code, "1 of 3 specs passed" in result.stdout) == (2, True)


def test_a_folder_without_specs_does_not_pass(tmp_path):
    result = invoke("check", tmp_path)
    assert (result.exit_code, "no spec found" in result.stderr) == (2, True)


def test_an_internal_error_is_exit_4(monkeypatch):
    monkeypatch.setattr("safeprob_cli.commands.check.analysis.check", lambda *_: 1 / 0)
    result = run(SAFE, "--format", "json")
    assert (result.exit_code, json.loads(result.stdout)["passed"], "internal error" in result.stderr) == (
        4,
        False,
        True,
    )


def test_numbers_are_floats_unless_exact():
    assert json.loads(run(MONTY, "--format", "json").stdout)["specs"][0]["results"][0]["gap"] == 0.5


def test_brief_leaves_out_groups_and_joint():
    result = answer(MONTY, "--brief")["results"][0]
    assert ("groups" in result, "joint" in result["counterexample"]) == (False, False)


def test_quiet_prints_nothing():
    result = run(MONTY, "--quiet")
    assert (result.exit_code, result.output) == (1, "")


def test_set_reaches_into_lists_and_leaves_aliases_alone():
    spec = "outcomes: [a, b]\nmarginal: uniform\nmessages: {m.1: &both [a, b], n: *both}"
    groups = answer(spec, "--set", 'messages."m.1".1=a')["results"][0]["groups"]
    assert [list(group["values"]) for group in groups] == [["a"], ["a", "b"]]
    assert run(spec, "--set", "nonsense").exit_code == 2


def test_linked_folders_are_followed_once(tmp_path):
    for name in ("specs", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "failing.yaml").write_text(MONTY)
    result = invoke("check", tmp_path / "specs", "--format", "json")
    assert (result.exit_code, len(json.loads(result.stdout)["specs"])) == (1, 1)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize(("redirection", "code"), [(">/dev/full", 2), (">&-", 0), ("- <&-", 2)])
def test_streams_that_fail_are_no_internal_error(redirection, code):
    command = ["sh", "-c", f'"$0" check "$1" {redirection}', SAFEPROB, SPECS / "monty-hall.yaml"]
    assert subprocess.run(command, capture_output=True, check=False).returncode == code


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("arguments", [["schema"], ["init", "--list"], ["--version"], ["check", "--help"]])
def test_a_full_disk_is_named(arguments):
    with open("/dev/full", "w") as full:
        result = subprocess.run([SAFEPROB, *arguments], stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 2
    assert result.stderr == "standard output: error: cannot write this: No space left on device\n"


@pytest.mark.parametrize("columns", ["0", "2", "20"])
def test_any_width_gives_the_whole_report(columns):
    result = CliRunner().invoke(cli, ["check", "-"], input=MONTY, env={"COLUMNS": columns})
    assert result.exit_code == 1
    assert "Suppose that" in " ".join(result.stdout.split())


def test_html_needs_no_backend():
    environment = os.environ | {"MPLBACKEND": "not_installed"}
    command = [SAFEPROB, "check", SPECS / "monty-hall.yaml", "--format", "html"]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", env=environment)
    assert (result.returncode, result.stderr, "<svg" in result.stdout) == (0, "", True)


@pytest.mark.parametrize("observed", ["{file: absent.csv}", "{}"])
def test_data_comes_from_the_working_directory_or_standard_input(observed, tmp_path, monkeypatch):
    rows = "vote\nyes\nyes\nno\nNA\n"
    monkeypatch.chdir(tmp_path)
    (tmp_path / "poll.csv").write_text(rows)
    (tmp_path / "specs").mkdir()
    for name in ("a", "b"):
        spec = f"outcomes: {{vote: [yes, no]}}\nobserved: {observed}\nclaims: {{c: {{event: {{vote: yes}}}}}}"
        (tmp_path / f"specs/{name}.yaml").write_text(spec)
    for data in ("poll.csv", "-"):
        result = invoke("check", "specs", "--data", data, "--format", "json", stdin=rows)
        claims = [spec["claims"][0] for spec in json.loads(result.stdout)["specs"]]
        assert [(claim["lower"], claim["upper"]) for claim in claims] == [(0.5, 0.75)] * 2


def test_standard_input_is_not_both_spec_and_data():
    result = run(MONTY, "--data", "-")
    assert (result.exit_code, "not both" in result.stderr) == (2, True)


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r")])
def test_specs_as_editors_save_them(tmp_path, encoding, newline):
    spec = tmp_path / "stdin.yaml"
    spec.write_text(MONTY, encoding=encoding, newline=newline)
    assert answer(spec) | {"file": "-"} == answer(MONTY)


def test_long_tables_show_their_worst_rows():
    assert "and 3,995 more rows" in run(LONG).stdout
    assert len(run(LONG, "--all").stdout.splitlines()) > 4001


@pytest.mark.parametrize(
    "label", ["[/x]", "[bold]a", "\x1b[2Ja", "a\n::error::b", "::warning::a", "##[error]a", "\u202ea"]
)
def test_labels_stay_text(label):
    spec = {"name": label, "outcomes": [label, "b"], "marginal": "uniform", "messages": {label: {}, "n": [label]}}
    for result in (run(spec), run(spec | {label: 1})):
        assert result.exit_code in (1, 2)
        assert all(line.isprintable() and not line.lstrip().startswith("::") for line in result.output.splitlines())
        assert "##[" not in result.output
    assert answer(spec)["name"] == label


def test_a_closed_pipe_is_no_traceback():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([SAFEPROB, "check", "-"], **pipes) as child:
        child.stdout.close()
        child.stdin.write(MONTY.encode())
        child.stdin.close()
        assert (child.stderr.read(), child.wait()) == (b"", 1)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(variables, coloured):
    reader, writer = os.openpty()
    environment = {"TERM": "xterm", "PATH": os.environ["PATH"], **variables}
    subprocess.run(
        [SAFEPROB, "check", SPECS / "monty-hall.yaml", "--brief"], stdout=writer, env=environment, check=True
    )
    assert (b"\x1b[" in os.read(reader, 10_000)) is coloured


def test_a_plain_check_imports_no_heavy_package():
    command = [sys.executable, "-X", "importtime", "-m", "safeprob_cli", "check", SPECS / "monty-hall.yaml"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()
    assert "numpy" in imported
    assert not {"scipy", "highspy", "duckdb", "matplotlib", "numpy.ma"} & set(imported)


def test_data_given_twice_is_refused_so_that_no_file_is_dropped():
    result = run(MONTY, "--data", "one.csv", "--data", "two.csv")
    assert result.exit_code == 2 and "give it once" in result.stderr
