"""The shell recipes in the docs."""

import csv
import io
import json
import os
import re
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.running import ROOT, SAFEPROB, invoke

PAGE = (ROOT / "docs/recipes.md").read_text(encoding="utf-8")
DATABASE_RECIPE, *RECIPES = re.findall(r"```sh\n(.*?)```", PAGE, re.DOTALL)


def test_counts_from_a_database(tmp_path):
    """SQLite stands in for the server. The reviews are invented."""
    reviews = [("spam", "yes")] * 30 + [("ham", "yes")] * 55 + [("ham", "no")] * 5 + [("spam", None)] * 10
    counts = io.StringIO()
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("CREATE TABLE reviews (predicted, correct)")
        database.executemany("INSERT INTO reviews VALUES (?, ?)", reviews)
        rows = database.execute(re.search('"(SELECT .*)"', DATABASE_RECIPE)[1])
        csv.writer(counts).writerows([[column[0] for column in rows.description], *rows])
    spec = tmp_path / "reviews.yaml"
    spec.write_text(re.search(r"```yaml\n(.*?)```", PAGE, re.DOTALL)[1])

    result = invoke("check", spec, "--data", "-", "--format", "json", stdin=counts.getvalue())
    (claim,) = json.loads(result.stdout)["specs"][0]["claims"]
    assert (result.exit_code, claim["lower"], claim["upper"]) == (0, 0.85, 0.95)
    assert invoke("check", spec, "--data", "-", stdin="").exit_code == 2, "a query that failed prints nothing"


@pytest.mark.skipif(not shutil.which("jq"), reason="needs jq")
@pytest.mark.parametrize("recipe", [recipe for recipe in RECIPES if "check specs " not in recipe], ids=lambda _: "")
def test_a_recipe_prints_answers(recipe):
    environment = os.environ | {"PATH": f"{Path(SAFEPROB).parent}{os.pathsep}{os.environ['PATH']}"}
    result = subprocess.run(["bash", "-c", recipe], cwd=ROOT, env=environment, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.strip() and "null" not in result.stdout
