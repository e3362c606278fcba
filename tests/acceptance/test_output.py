"""No data are lost: what `--output` may replace, and what Ctrl-C leaves behind."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.running import MONTY, SAFEPROB, invoke, run

ROWS = "vote\nyes\nno\n"
POLL = "outcomes: {vote: [yes, no]}\n"


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_output_is_whole_or_absent(tmp_path, monkeypatch):
    target = tmp_path / "out.json"
    assert run(MONTY + "expect: {marginal: safe}", "--format", "json", "--output", target).stdout == ""
    before = target.read_text()
    assert json.loads(before)["passed"]

    def full_disk(path, data):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("pathlib.Path.write_bytes", full_disk)
    assert run(MONTY, "--output", target).exit_code == 2
    assert (target.read_text(), os.listdir(tmp_path)) == (before, ["out.json"])


def test_errors_alone_leave_the_output_as_it_was(tmp_path):
    (tmp_path / "report.txt").write_text("old")
    assert run("", "--output", "report.txt").exit_code == 2
    assert (tmp_path / "report.txt").read_text() == "old"
    assert "Gates" in run(MONTY, "--output", "-").stdout


@pytest.mark.parametrize("output", ["data/poll.txt", "link.txt"])
@pytest.mark.parametrize(
    ("spec", "words"),
    [
        (POLL + "observed: {file: data/poll.txt}", ["check"]),
        (POLL + "observed: {file: data/*.txt}", ["check"]),
        (POLL + "observed: {file: data}", ["check"]),
        (POLL + "marginal: {file: data/poll.txt}", ["robust"]),
        ("marginal: {network: data/poll.txt}", ["check"]),
        ("outcomes: {vote: [a, b]}\nobserved: {file: data/poll.txt, typo: 1}", ["check"]),
        (POLL + "observed: {file: data/poll.txt}\nclaims: [unclosed", ["check"]),
        ("claims: {a: b: c}\nobserved:\n  file: data/poll.txt", ["check"]),
        (POLL + "observed: {file: data/poll.txt}", ["check", "--data", "other.csv"]),
        (POLL, ["check", "--set", "observed.file=data/poll.txt"]),
        (POLL, ["check", "--data", "data/poll.txt"]),
        (POLL, ["check", "--data", "data/*.txt"]),
        (POLL, ["check", "--data", "data"]),
        (MONTY, ["simulate", "--selector", "data/poll.txt"]),
        (MONTY, ["check", "data/poll.txt"]),
    ],
)
def test_output_never_replaces_an_input(spec, words, output, tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/poll.txt").write_text(ROWS)
    (tmp_path / "link.txt").symlink_to("data/poll.txt")
    (tmp_path / "spec.yaml").write_text(spec)
    result = invoke(*words, "spec.yaml", "--format", "json", "--output", output)
    assert (result.exit_code, "would overwrite" in result.stderr) == (2, True)
    assert (tmp_path / "data/poll.txt").read_text() == ROWS


def test_output_never_replaces_what_comes_on_standard_input(tmp_path):
    (tmp_path / "poll.txt").write_text(ROWS)
    (tmp_path / "spec.yaml").write_text(POLL)
    with open("poll.txt") as rows:
        command = [SAFEPROB, "check", "spec.yaml", "--data", "-", "--format", "json", "--output", "poll.txt"]
        assert subprocess.run(command, stdin=rows, capture_output=True).returncode == 2
    assert (tmp_path / "poll.txt").read_text() == ROWS


BUSY = """
import sys, tempfile
import safeprob_cli.api.analyses
from safeprob_cli.cli.main import main
{setup}

def analysis(*_):
    with tempfile.TemporaryDirectory():
        print("busy", file=sys.stderr, flush=True)
        {work}

safeprob_cli.api.analyses.check = analysis
main()
"""
MARKET_SPLIT = """
import highspy, numpy
highs = highspy.Highs()
highs.silent()
x = highs.addBinaries(60)
for row in numpy.random.default_rng(0).integers(100, size=(7, 60)):
    highs.addConstr(highs.qsum(int(a) * x[i] for i, a in enumerate(row)) == int(row.sum() // 2))
"""
HOURS_OF_WORK = {
    "python": ("", "while True: pass"),
    "numpy": ("import numpy", "numpy.broadcast_to(1.0, 10**14).sum()"),
    "duckdb": ("import duckdb", "duckdb.connect().sql('SELECT sum(hash(range)) FROM range(1e14::BIGINT)').fetchall()"),
    "highs": (MARKET_SPLIT, "highs.run()"),
}


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("library", HOURS_OF_WORK)
def test_ctrl_c_exits_130_and_leaves_nothing(library, tmp_path):
    setup, work = HOURS_OF_WORK[library]
    (tmp_path / "spec.yaml").write_text(MONTY)
    script = BUSY.format(setup=setup, work=work)
    child = subprocess.Popen(
        [sys.executable, "-c", script, "check", "spec.yaml", "spec.yaml", "--format", "json", "-o", "out.json"],
        stderr=subprocess.PIPE,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        assert child.stderr.readline() == b"busy\n"
        time.sleep(0.2)
        child.send_signal(signal.SIGINT)
        _, errors = child.communicate(timeout=30)
    finally:
        child.kill()
    assert (child.returncode, errors, os.listdir(tmp_path)) == (130, b"", ["spec.yaml"])
