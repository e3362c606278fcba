"""The commands in the README and the docs print what those pages say.

`python -m tests.acceptance.test_docs [PAGE ...]` rewrites outputs that differ.

A `console` block holds `$ command` lines, each followed by its standard output at 80 columns, where a line `...` stands
for any lines. A block that follows `<!-- file: NAME -->` is written to that file, or must equal it if the repository
has it. Each page runs in a scratch folder with a copy of specs/. `$?` carries over between commands; nothing else does.
"""

import difflib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml

from tests.support.running import MONTY, ROOT, SAFEPROB, SPECS

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [path.relative_to(ROOT).as_posix() for path in MANUAL if "```console" in path.read_text(encoding="utf-8")]

BLOCK = re.compile(r"^(?:<!-- file: (?P<file>.+?) -->\n+)?```(?P<kind>.*)\n(?P<body>(?:.*\n)*?)```$", re.MULTILINE)
COMMAND = re.compile(r"^\$ (?P<command>(?:.*\\\n)*.*)\n(?P<output>(?:(?!\$ ).*\n)*)", re.MULTILINE)


def shell(script, folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if name not in ("FORCE_COLOR", "TTY_COMPATIBLE")}
    path = f"{Path(SAFEPROB).parent}{os.pathsep}{os.environ['PATH']}"
    environment = inherited | {"PATH": path, "COLUMNS": "80", "LC_ALL": "C"} | variables
    return subprocess.run(
        ["bash", "-c", script], cwd=folder, env=environment, input="", capture_output=True, encoding="utf-8"
    )


def fits(shown, printed):
    pattern = "".join(r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return bool(re.fullmatch(pattern, printed))


def most_alike(excerpt, lines, starts):
    """Of these starts, the one at which the printed lines share most words with the excerpt."""

    def likeness(start):
        window = lines[start : start + len(excerpt)]
        return difflib.SequenceMatcher(None, " ".join(excerpt).split(), " ".join(window).split()).ratio()

    return max(starts, key=likeness, default=len(lines))


def refreshed(shown, printed):
    """What was printed, cut as the page cuts it: each excerpt gives way to the printed lines most like it."""
    if fits(shown, printed):
        return shown
    excerpts = [text.splitlines() for text in re.split(r"(?m)^\.\.\.\n", shown)]
    if len(excerpts) == 1:
        return printed
    head, *middle, tail = excerpts
    lines = printed.splitlines()
    kept, position = [*lines[: len(head)], "..."], len(head)
    for excerpt in middle:
        start = most_alike(excerpt, lines, range(position, len(lines)))
        position = start + len(excerpt)
        kept += [*lines[start:position], "..."]
    kept += lines[len(lines) - len(tail) :]
    text = "".join(f"{line}\n" for line in kept)
    return text if fits(text, printed) else printed


def replay(page, folder):
    """The page as it would read if its outputs and its copies of files were true."""
    shutil.copytree(SPECS, folder / "specs")
    status = 0

    def run(match):
        nonlocal status
        result = shell(f"(exit {status}); {match['command']}", folder)
        assert not result.stderr, f"$ {match['command']}\n{result.stderr}(write 2>&1 to show an error)"
        status = result.returncode
        return f"$ {match['command']}\n{refreshed(match['output'], result.stdout)}"

    def visit(block):
        name, body = block["file"], block["body"]
        if name and (ROOT / name).is_file():
            body = (ROOT / name).read_text(encoding="utf-8")
        if name:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(body, encoding="utf-8")
        elif block["kind"] == "console":
            assert body.startswith("$ "), f"a console block must start with a command:\n{body}"
            body = COMMAND.sub(run, body)
        return page[block.start() : block.start("body")] + body + "```"

    return BLOCK.sub(visit, page)


def difference(name, page, true):
    return "".join(difflib.unified_diff(page.splitlines(True), true.splitlines(True), name, "what is printed"))


@pytest.mark.parametrize("name", PAGES)
def test_page_is_true(name, tmp_path):
    page = (ROOT / name).read_text(encoding="utf-8")
    if diff := difference(name, page, replay(page, tmp_path)):
        pytest.fail(
            f"{diff}\n`python -m tests.acceptance.test_docs` rewrites these; then read the prose again.", pytrace=False
        )


@pytest.mark.parametrize(
    ("shown", "true"),
    [
        ("a\n...\n", "a\n...\n"),
        ("a\nb\n", "a\nb\nc\nd\n"),
        ("x\n...\nd\n", "a\n...\nd\n"),
        ("...\nx\n", "...\nd\n"),
        ("...\nb 1\n...\nc 2\n...\n", "...\nb\n...\nc\n...\n"),
    ],
)
def test_a_wrong_output_is_noticed_and_rewritten(shown, true, tmp_path):
    page = "<!-- file: x -->\n```\na\nb\nc\nd\n```\n```sh\n$ false\n```\n```console\n$ cat x\n{}```\n"
    assert replay(page.format(shown), tmp_path) == page.format(true)


@pytest.mark.parametrize(("expected", "status"), [("unsafe", 0), ("safe", 1)])
def test_the_workflow_fails_with_the_gate_and_still_reports(expected, status, tmp_path):
    page = (ROOT / "docs/ci.md").read_text(encoding="utf-8")
    workflow = yaml.safe_load(next(block["body"] for block in BLOCK.finditer(page) if block["file"]))
    steps = {step.get("name"): step for step in workflow["jobs"]["check"]["steps"]}
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/monty.yaml").write_text(f"{MONTY}expect: {{naive: {expected}}}\n")
    gate, reports = (
        shell(f"set -e; {steps[name]['run']}", tmp_path, GITHUB_STEP_SUMMARY="summary") for name in ("Gate", "Reports")
    )
    assert (gate.returncode, reports.returncode) == (status, 0)
    assert ("::error file=specs/monty.yaml,line=6" in gate.stdout) == bool(status)
    assert all("naive" in (tmp_path / name).read_text(encoding="utf-8") for name in ("summary", "safeprob.html"))


if __name__ == "__main__":
    for name in sys.argv[1:] or PAGES:
        with tempfile.TemporaryDirectory() as scratch:
            page = (ROOT / name).read_text(encoding="utf-8")
            true = replay(page, Path(scratch))
        if true != page:
            print(difference(name, page, true))
            (ROOT / name).write_text(true, encoding="utf-8")
