"""`--output` spares every file that a faulty spec names, and nothing that a sound spec only talks about."""

import pytest

from tests.support.running import run


@pytest.mark.parametrize(
    ("line", "name", "options"),
    [
        ("marginal: {netwrk: net.txt}", "net.txt", []),
        ("marginal: {netwrk: net.txt}", "net.txt", ["--set", "marginal=uniform"]),
        ("marginal: uniform", "net.txt", ["--set", "marginal={netwrk: net.txt}"]),
        ("marginal: {netwrk: asia}", "asia", []),
        ("marginal: [net.txt, 1]", "net.txt", []),
        ("marginal: {netwrk: ./nets/net.txt}", "nets/net.txt", []),
        ("marginal: {netwrk: 'net, #2.txt'}", "net, #2.txt", []),
        ("marginal:\n  netwrk: net [old], 2.txt # the net", "net [old], 2.txt", []),
        ("marginal: {fiel: 'rows-*.txt'}", "rows-1.txt", []),
    ],
)
def test_a_faulty_spec_keeps_its_files(tmp_path, line, name, options):
    spec, output = tmp_path / "spec.yaml", tmp_path / name
    spec.write_text(f"outcomes: [rain, sun]\n{line}\n")
    output.parent.mkdir(exist_ok=True)
    output.write_text("precious")
    result = run(spec, *options, "--format", "json", "-o", str(output))
    assert result.exit_code == 2
    assert output.read_text() == "precious"


def test_a_sound_spec_may_mention_its_report(tmp_path):
    spec, output = tmp_path / "spec.yaml", tmp_path / "report.json"
    spec.write_text("# Run with -o report.json\nname: report.json\noutcomes: [rain, sun]\nmarginal: uniform\n")
    output.write_text("stale")
    assert run(spec, "--format", "json", "-o", str(output)).exit_code == 0
    assert output.read_text().startswith("{")
