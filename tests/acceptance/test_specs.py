"""Every shipped example is a test."""

import pytest

from tests.support.running import SPECS, answer, run

EXAMPLES = sorted(SPECS.glob("*.yaml"))


@pytest.mark.parametrize("spec", EXAMPLES, ids=lambda path: path.stem)
def test_example_tells_its_story_and_passes_its_gates(spec):
    entry = answer(spec, "--brief")
    assert spec.read_text(encoding="utf-8").startswith("# ")
    assert entry["gates"]
    assert entry["exit"] == 0


@pytest.mark.parametrize("spec", EXAMPLES, ids=lambda path: path.stem)
def test_example_fits_80_columns(spec):
    result = run(spec)
    assert result.exit_code == 0
    assert max(map(len, result.stdout.splitlines())) <= 80
