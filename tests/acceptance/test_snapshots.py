"""One run in every format, with gates that pass, fail and are undecided, and an invalid spec.

After a change that is meant, `UPDATE_SNAPSHOTS=1 pytest tests/acceptance/test_snapshots.py` rewrites the files.
"""

import json
import os
import re
from pathlib import Path

import pytest

from tests.support.running import invoke

FOLDER = Path(__file__).parent / "snapshots"
SUFFIXES = {"text": "txt", "json": "json", "junit": "xml", "github": "log", "markdown": "md", "html": "html"}


def portable(format, output):
    """Without a float's last digits, Matplotlib's drawing, and the stylesheet."""
    if format == "json":
        return json.dumps(json.loads(output, parse_float=lambda text: round(float(text), 6)), indent=1) + "\n"
    return re.sub(r"<(svg|style)\b.*?</\1>", r"<\1></\1>", output, flags=re.DOTALL)


@pytest.mark.parametrize("format", SUFFIXES)
def test_snapshot(format, monkeypatch):
    monkeypatch.chdir(FOLDER)
    result = invoke("check", "doors.yaml", "coin.yaml", "typos.yaml", "--format", format)
    assert result.exit_code == 2
    found, snapshot = portable(format, result.stdout), FOLDER / f"check.{SUFFIXES[format]}"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        snapshot.write_text(found, encoding="utf-8")
    assert found == snapshot.read_text(encoding="utf-8")
