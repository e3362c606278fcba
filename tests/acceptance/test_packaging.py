"""What is installed: the examples in the wheel, the pre-commit hook, and shell completion."""

import os
import shlex
import shutil
import subprocess
import sys
import tomllib

import pytest
import yaml
from click.testing import CliRunner

from safeprob_cli.cli.main import COMMANDS, cli
from tests.support.running import ROOT, SPECS, invoke


def test_examples_are_found_in_the_layout_of_the_wheel(tmp_path):
    """Building one would fetch its build backend, so this lays the files out as pyproject.toml says."""
    wheel = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["targets"]["wheel"]
    site = tmp_path / "site"
    for source, target in ({name: name for name in wheel["packages"]} | wheel["force-include"]).items():
        shutil.copytree(ROOT / source, site / target)
    (site / wheel["force-include"]["specs"] / "slovenia.yaml").rename(site / "safeprob_cli/examples/packed.yaml")
    arguments = [sys.executable, "-m", "safeprob_cli", "init", "copy.yaml", "--example", "packed"]
    subprocess.run(arguments, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(site)}, check=True)
    assert invoke("check", tmp_path / "copy.yaml").exit_code == 0


def test_the_hook_fails_when_only_the_data_change(tmp_path, monkeypatch):
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = [*shlex.split(hook["entry"]), *hook["args"]]
    assert (program, hook["always_run"], hook["pass_filenames"]) == ("safeprob", True, False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "specs").mkdir()
    assert invoke(*arguments).exit_code == 2
    for name in ("slovenia.yaml", "slovenia.csv"):
        shutil.copy(SPECS / name, "specs")
    assert invoke(*arguments).exit_code == 0
    with open("specs/slovenia.csv", "a") as data:
        data.write("no,no,5000\n")
    assert invoke(*arguments).exit_code == 1


def complete(instruction, **variables):
    result = CliRunner().invoke(cli, prog_name="safeprob", env={"_SAFEPROB_COMPLETE": instruction, **variables})
    assert result.exit_code == 0, result.exception
    return result.stdout


@pytest.mark.parametrize("shell", ["bash", "zsh", "fish"])
def test_completion(shell):
    assert f"_SAFEPROB_COMPLETE={shell}_complete" in complete(f"{shell}_source")
    for typed, wanted in [
        ("", COMMANDS),
        ("check --fo", ["--format"]),
        ("check --format j", ["json", "junit"]),
        ("init --example monty-h", ["monty-hall"]),
        ("init --from da", ["file"]),
    ]:
        words = ["safeprob", *typed.split(" ")]
        word = words[-1] if shell == "fish" else str(len(words) - 1)
        offered = complete(f"{shell}_complete", COMP_WORDS=" ".join(words), COMP_CWORD=word)
        assert set(wanted) <= set(offered.replace(",", " ").split())
