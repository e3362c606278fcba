"""Run a command on each spec, write the answers where they replace no input, and exit with their code."""

import glob
import importlib
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click

from safeprob_cli.api.answering import Analysis, answer_spec, open_spec
from safeprob_cli.cli.options import FORMAT_OF_SUFFIX, Options
from safeprob_cli.cli.output import WINDOWS, print_faults, print_result, progress, write_whole
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.model.data import FileSource, PipedSource, TableSource
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.numerics.progress import listening
from safeprob_cli.report.answer import Answer, exit_code
from safeprob_cli.report.faults import crash_fault
from safeprob_cli.report.view import View
from safeprob_cli.spec.files import find_specs

_INPUT_SUFFIXES = {
    *(".yaml", ".yml", ".bif", ".csv", ".tsv", ".tab", ".jsonl", ".ndjson", ".gz", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".sav", ".zsav", ".por", ".dta", ".sas7bdat", ".xpt"),
}


def run(options: Options, analysis: Analysis, other_inputs: Sequence[str] = ()) -> NoReturn:
    """`other_inputs` are the files that the command's own options name."""
    files = [file for pattern in options.specs for name in _expanded(pattern) for file in find_specs(name)]
    data = _table_source(options)
    opened = [_open(file, options, data) for file in files]
    charts, page_only = options.format == "html", options.format != "json"
    detail = Detail(options.brief, options.everything, charts, page_only)
    with progress(not options.quiet) as show:
        answers = [_answer(spec, analysis, detail, show) if isinstance(spec, SpecFile) else spec for spec in opened]
        if options.quiet or options.format in ("junit", "github"):
            answers = list(map(_insisting_on_gates, answers))
        show("writing")
        text = _render(answers, options)
    print_faults(fault for answer in answers for fault in answer.faults)
    if options.output is None:
        print_result(text)
    elif text:  # Errors alone leave an earlier file as it was.
        specs = [spec for spec in opened if isinstance(spec, SpecFile)]
        inputs = inputs_of(options, specs, [*files, *other_inputs])
        guard_output(options.output, inputs, all_known=not any(answer.faults for answer in answers))
        write_whole(options.output, text)
    sys.exit(exit_code(answers))


def _expanded(pattern: str) -> list[str]:
    """The shells of Windows leave wildcards to the program."""
    matches = sorted(glob.glob(pattern, recursive=True)) if WINDOWS and not Path(pattern).exists() else []
    return matches or [pattern]


def _table_source(options: Options) -> TableSource | None:
    if options.data is None:
        return None
    if options.data != "-":
        return FileSource(Path(), options.data)
    if "-" in options.specs:
        raise click.UsageError("standard input can hold the spec or the data, but not both")
    return PipedSource(sys.stdin.buffer.read())


def _open(file: str, options: Options, data: TableSource | None) -> SpecFile | Answer:
    """The spec, or else the answer that it cannot be read."""
    try:
        return open_spec(file, options.overrides, data)
    except InputError as error:
        return Answer(file, Path(file).stem, faults=error.faults)


def _answer(spec: SpecFile, analysis: Analysis, detail: Detail, show: Progress) -> Answer:
    """A crash on one spec still leaves the others their answers."""
    try:
        with listening(lambda step: show(f"{spec.file}: {step}")):
            return answer_spec(spec, analysis, detail)
    except Exception as error:
        return Answer(spec.file, spec.name, faults=[crash_fault(spec.file, error)], crashed=True)


def _insisting_on_gates(answer: Answer) -> Answer:
    """Where only the verdict is seen, a spec in which nothing can fail would look like a pass."""
    if not answer.lacks_gates:
        return answer
    hint = "add `expect`, or give a claim a threshold such as `above: 0.5`"
    fault = Fault("this spec has no gates, so nothing in it can fail", hint=hint, file=answer.file)
    return Answer(answer.file, answer.name, faults=[fault])


def _render(answers: Sequence[Answer], options: Options) -> str:
    if options.quiet and options.output is None:
        return ""
    view = View(options.exact, options.brief, options.everything)
    stream = sys.stdout if options.output is None else None
    module = importlib.import_module(f"safeprob_cli.report.formats.{options.format}")
    text: str = module.render(answers, view, stream)
    return text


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
