"""Each file below cases/ is one run of safeprob on invented data, with its right answer.

| key | holds |
|---|---|
| `why` | what the case guards, in a sentence |
| `spec` | the spec, as text |
| `files` | the other files that it reads, by name, as text |
| `command` | the words before the spec's name; `check` if left out |
| `exit` | the exit code |
| `json` | fields of the spec's entry under `--exact`, by dotted path; a float is compared to six digits |
| `says`, `never_says` | phrases of the terminal report or the errors, however they are wrapped |
"""

import shlex
from pathlib import Path

import pytest
import yaml

from tests.support.running import answer, run

FOLDER = Path(__file__).parent / "cases"
KEYS = {"why", "spec", "files", "command", "exit", "json", "says", "never_says"}


def field(entry, path):
    for step in path.split("."):
        entry = entry[int(step)] if isinstance(entry, list) else entry[step]
    return entry


def as_number(found):
    top, _, bottom = str(found).partition("/")
    return int(top) / int(bottom) if bottom else float(top)


@pytest.mark.parametrize("file", sorted(FOLDER.rglob("*.yaml")), ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_case(file, tmp_path):
    case = yaml.safe_load(file.read_text(encoding="utf-8"))
    assert case["why"] and set(case) <= KEYS
    for name, text in {"spec.yaml": case["spec"], **case.get("files", {})}.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    command, *options = shlex.split(case.get("command", "check"))

    entry = answer(tmp_path / "spec.yaml", *options, command=command)
    assert entry["exit"] == case["exit"], entry
    for path, expected in case.get("json", {}).items():
        if isinstance(expected, float):
            assert as_number(field(entry, path)) == pytest.approx(expected, rel=1e-6), path
        else:
            assert field(entry, path) == expected, path

    report = run(tmp_path / "spec.yaml", *options, command=command)
    assert report.exit_code == case["exit"]
    text = " ".join(report.output.split())
    for phrase in case.get("says", []):
        assert phrase in text
    for phrase in case.get("never_says", []):
        assert phrase not in text
