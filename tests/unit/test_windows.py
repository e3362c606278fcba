"""What differs on Windows, with the system's answers stood in for."""

import errno
import io
from pathlib import Path

import pytest

from safeprob_cli.cli import output
from safeprob_cli.errors import InputError
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.formats import text
from safeprob_cli.report.view import View
from tests.support.running import invoke


def test_a_closed_pipe_is_einval(monkeypatch):
    class ClosedPipe(io.StringIO):
        def write(self, text):
            raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("sys.stdout", ClosedPipe())
    monkeypatch.setattr(output, "discard", lambda stream: None)
    monkeypatch.setattr(output, "WINDOWS", True)
    output.print_result("a")
    monkeypatch.setattr(output, "WINDOWS", False)
    with pytest.raises(InputError, match="Invalid argument"):
        output.print_result("a")


@pytest.mark.parametrize(("windows", "word"), [(True, '"my spec.yaml"'), (False, "'my spec.yaml'")])
def test_a_printed_command_has_its_shells_quotes(windows, word, monkeypatch):
    monkeypatch.setattr(output, "WINDOWS", windows)
    assert (output.shell_word("my spec.yaml"), output.shell_word("a.yaml")) == (word, "a.yaml")


def test_data_on_another_drive_is_named_in_full(tmp_path, monkeypatch):
    def across_drives(path, start):
        raise ValueError("path is on mount 'D:', start on mount 'C:'")

    data = tmp_path.resolve() / "rows.csv"
    assert output.path_from(tmp_path / "specs", data) == "../rows.csv"
    monkeypatch.setattr("os.path.relpath", across_drives)
    assert output.path_from(Path("specs"), data) == data.as_posix()


@pytest.mark.parametrize("legacy", [True, False])
def test_the_old_console_gets_no_escape_codes(legacy, monkeypatch):
    monkeypatch.setattr("rich.console.detect_legacy_windows", lambda: legacy)
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert ("\x1b[" in text.render([Answer("a.yaml", "a")], View(), io.StringIO())) is not legacy


def test_wildcards_are_expanded_for_specs_but_not_for_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("safeprob_cli.cli.run.WINDOWS", True)
    Path("poll.yaml").write_text("outcomes: {vote: [yes, no]}\nclaims: {most: {event: {vote: yes}}}")
    Path("a.csv").write_text("vote\nyes\n")
    Path("b.csv").write_text("vote\nno\n")
    assert "2 cases" in invoke("check", "*.yaml", "--data", "*.csv").stdout
