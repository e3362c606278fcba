"""`--output` spares every file that a faulty spec names, and nothing that a sound spec only talks about."""

import pytest

from tests.support.running import MONTY, run


@pytest.mark.parametrize(
    ("line", "name", "options"),
    [
        ("marginal: {netwrk: net.txt}", "net.txt", []),
        ("marginal: {network: net.txt}", "net.txt", ["--set", "marginal=uniform"]),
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


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.SAV", b"x"), ("a.xlsx", b"x"), ("a.jsonl", b"x"), ("a.json", b'{"vote": 1}\n'), ("a", b"PAR1\0")],
)
def test_data_that_the_run_does_not_name_are_spared(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert run(MONTY, "-o", tmp_path / name).exit_code == 2
    assert (tmp_path / name).read_bytes() == content


@pytest.mark.parametrize(
    ("name", "start"), [("r.json", '{"format"'), ("r.HTML", "<!doctype"), ("r.md", "## "), ("r.xml", "<?xml")]
)
def test_the_suffix_gives_the_format_and_a_stale_report_never_stays(tmp_path, name, start):
    output = tmp_path / name
    assert run(MONTY + "expect: {marginal: safe}", "-o", output).exit_code == 0
    assert output.read_text().lower().startswith(start)
    assert run(MONTY + "typo: 1", "-o", output).exit_code == 2
    assert "typo" in output.read_text()
    run(MONTY, "-o", output, "--format", "text")
    assert output.read_text().startswith("stdin")
