"""The `safeprob` command."""

import errno
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from safeprob_cli import __version__
from safeprob_cli.cli.interrupts import exit_on_interrupt
from safeprob_cli.cli.output import discard, exit_with, unwritable
from safeprob_cli.errors import InputError
from safeprob_cli.report.exits import Exit
from safeprob_cli.report.faults import crash_fault

COMMANDS = ("check", "sweep", "robust", "decide", "explain", "simulate", "init", "schema")


class _LazyGroup(click.Group):
    """Imports a command only when it runs, so that `--version` loads no analysis."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = "init" if cmd_name == "init" else "commands"
        command: click.Command = getattr(importlib.import_module(f"safeprob_cli.cli.{module}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        """Give each error its exit code. Python's own, 1, would say that a gate failed."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except InputError as error:
            exit_with(error.faults, Exit.BAD_INPUT)
        except Exception as error:
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EPIPE):
                raise  # From click, as it prints a command's help.
            exit_with([crash_fault("safeprob", error)], Exit.CRASHED)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="safeprob", message="%(prog)s %(version)s")
def cli() -> None:
    """Check whether a probability update is safe.

    Describe outcomes, messages and what you know of how they are chosen in a YAML spec. safeprob says whether
    conditioning is right under every mechanism that fits, how wrong it can be, and what to use instead.

    \b
    To begin:
      safeprob init monty.yaml --example monty-hall
      safeprob check monty.yaml
    """


def main() -> None:
    """Set up the process, which `cli` alone leaves untouched."""
    _prepare_streams()
    exit_on_interrupt()
    # The matrices are small or sparse, and more threads only compete with one another.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A large spec is millions of objects without cycles, which the default threshold would scan again and again.
    gc.set_threshold(10_000_000)
    sys.set_int_max_str_digits(0)
    try:
        cli(prog_name="safeprob", windows_expand_args=False)  # Expanding `--data *.csv` would turn data into specs.
    except OSError as error:  # From click, as it prints the help or the version.
        discard(sys.stdout)
        exit_with(unwritable("standard output", error).faults, Exit.BAD_INPUT)
    finally:
        gc.freeze()


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
