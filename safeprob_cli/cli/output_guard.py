"""The one check that `--output` replaces nothing that the run was given to read."""

import glob
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from safeprob_cli.compile.load import SpecFile

_INPUT_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv", ".gz", ".parquet", ".bif")
"""No report is in such a file, so one that is already there is spared even if this run does not name it."""


def guard_output(output: Path, specs: Sequence[SpecFile], files: Sequence[str], data: str | None) -> None:
    """Raises a usage error, before any spec is answered, so that a faulty spec's files are spared too.

    `files` are those on the command line, where `-` is standard input, and `data` is the value of `--data`.
    """
    if not output.parent.is_dir():
        raise click.BadParameter("its folder does not exist", param_hint="--output")
    if not output.is_file():
        return
    if any(_is_or_holds(path, output) for path in _inputs(specs, files, data)):
        raise click.BadParameter("it would overwrite a spec, or a file that is to be read", param_hint="--output")
    for spec in specs:
        # In a faulty spec the key before a file's name may be what is wrong. The cheap question comes first.
        if any(_is_or_holds(path, output) for path in spec.mentioned_files(output.name)) and spec.is_faulty():
            message = "it would overwrite a file that a faulty spec names; run without it to see the faults"
            raise click.BadParameter(message, param_hint="--output")
    if output.suffix.lower() in _INPUT_SUFFIXES:
        raise click.BadParameter("it would overwrite what looks like a spec or data", param_hint="--output")


def _inputs(specs: Sequence[SpecFile], files: Sequence[str], data: str | None) -> Iterator[str | Path]:
    yield from files
    if data is not None:
        yield data
        yield from glob.iglob(data, recursive=True)
    for spec in specs:
        yield from spec.named_files()


def _is_or_holds(path: str | Path, output: Path) -> bool:
    """Under any name or link. A folder of data, such as a partitioned table, holds every file below it."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
        resolved = output.resolve()
        return any(os.path.samestat(status, place.stat()) for place in (resolved, *resolved.parents))
    return False
