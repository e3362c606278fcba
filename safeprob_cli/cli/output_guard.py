"""The one check that `--output` replaces no spec and no data."""

import glob
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import click

from safeprob_cli.cli.options import FORMAT_OF_SUFFIX, Options
from safeprob_cli.compile.load import SpecFile

_INPUT_SUFFIXES = {
    *(".yaml", ".yml", ".bif", ".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".gz", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
}


def guard_output(output: Path, inputs: Iterable[str | Path], *, all_known: bool) -> None:
    """Raises a usage error if `output` is one of the inputs, or looks like a spec or data.

    A faulty spec may name a file in a way that was not understood. So unless the inputs are `all_known`, only a
    file with a report's suffix is replaced.
    """
    if not output.is_file() or not output.stat().st_size:
        return
    may_be_input = not all_known and output.suffix.lower() not in FORMAT_OF_SUFFIX
    if may_be_input or _looks_like_input(output) or any(_is_or_holds(path, output) for path in inputs):
        raise click.BadParameter("it would overwrite what may be a spec or data", param_hint="--output")


def inputs_of(options: Options, specs: Iterable[SpecFile], files: Sequence[str]) -> Iterator[str | Path]:
    """The files and folders that a run reads. `files` are those on the command line, where `-` is standard input."""
    yield from files
    if options.data is not None:
        yield options.data
        yield from glob.iglob(options.data, recursive=True)
    for spec in specs:
        yield from spec.named_files()


def _looks_like_input(file: Path) -> bool:
    """By its suffix, or else by its first bytes: no report is binary, and none starts as JSON Lines do."""
    start = b""
    with suppress(OSError), file.open("rb") as stream:
        start = stream.read(512)
    is_json_lines = start.startswith(b'{"') and not start.startswith(b'{"format": 1,')
    return file.suffix.lower() in _INPUT_SUFFIXES or b"\0" in start or is_json_lines


def _is_or_holds(path: str | Path, output: Path) -> bool:
    """Under any name or link. A folder of data, such as a partitioned table, holds every file below it."""
    with suppress(OSError, ValueError):
        status = os.fstat(sys.stdin.fileno()) if path == "-" else os.stat(path)
        resolved = output.resolve()
        return any(os.path.samestat(status, place.stat()) for place in (resolved, *resolved.parents))
    return False
