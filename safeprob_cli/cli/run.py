"""Run a command on each spec, write the answers, and exit with their code."""

import glob
import importlib
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

import click

from safeprob_cli.api.answering import Analysis, answer_spec, open_spec
from safeprob_cli.cli.options import Options
from safeprob_cli.cli.output import WINDOWS, print_faults, print_result, progress, write_whole
from safeprob_cli.cli.output_guard import guard_output, inputs_of
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.model.data import FileSource, PipedSource, TableSource
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.numerics.progress import listening
from safeprob_cli.report.answer import Answer, exit_code
from safeprob_cli.report.faults import crash_fault
from safeprob_cli.report.view import View
from safeprob_cli.spec.files import find_specs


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
