"""Run a command on each spec, write the answers, and exit with their code."""

import importlib
import io
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from safeprob_cli.cli.options import Options
from safeprob_cli.cli.output import print_faults, print_result, progress, write_whole
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError, UndecidedError, refuse
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Answer, Findings, exit_code
from safeprob_cli.report.faults import crash_fault
from safeprob_cli.report.view import View
from safeprob_cli.spec.files import find_specs, read_spec

if TYPE_CHECKING:
    from safeprob_cli.model.inference import Inference

INTERRUPTED = 130
_INPUT_SUFFIXES = (".yaml", ".yml", ".csv", ".tsv", ".gz", ".parquet", ".bif")

Analyse = Callable[[Problem, Detail, Progress], Findings]
AnalyseInference = Callable[["Inference", Detail, Progress], Findings]


def run(options: Options, analyse: Analyse, on_inference: AnalyseInference | None = None) -> NoReturn:
    files = [file for spec in options.specs for file in find_specs(spec)]
    _check_output(options.output, files)
    with progress(not options.quiet) as show:
        answers = [_answer(file, options, analyse, on_inference, show) for file in files]
        show("writing")
        text = _render(answers, options)
    print_faults(fault for answer in answers for fault in answer.faults)
    if text and options.output:
        write_whole(options.output, text)
    elif text:
        print_result(text)
    sys.exit(exit_code(answers))


def _check_output(output: Path | None, files: Sequence[str]) -> None:
    if output is None:
        return
    if not output.parent.is_dir():
        raise click.BadParameter("its folder does not exist", param_hint="--output")
    if output.exists() and any(Path(file).is_file() and output.samefile(file) for file in files):
        raise click.BadParameter("it would overwrite a spec", param_hint="--output")
    if output.is_file() and output.suffix.lower() in _INPUT_SUFFIXES:
        raise click.BadParameter("it would overwrite what looks like a spec or data", param_hint="--output")


def _check_data_is_spared(output: Path | None, problem: Problem, folder: Path) -> None:
    accounts = (problem.marginal.accounting, problem.observed and problem.observed.accounting)
    files = [folder / name for account in accounts if account for name in account.files]
    if output is not None and output.exists() and any(map(output.samefile, files)):
        raise click.BadParameter("it would overwrite a spec's data", param_hint="--output")


def _answer(
    file: str,
    options: Options,
    analyse: Analyse,
    on_inference: AnalyseInference | None,
    show: Progress,
) -> Answer:
    show(f"{file}: reading")
    detail = Detail(options.brief, options.everything, charts=options.format == "html")
    spec = SpecFile(file, b"", Path(), options.overrides)
    try:
        spec = SpecFile(file, read_spec(file), Path() if file == "-" else Path(file).parent, options.overrides)
        declared = spec.load()
        show(file)
        if isinstance(declared, Problem):
            _check_data_is_spared(options.output, declared, spec.folder)
            findings = analyse(declared, detail, lambda step: show(f"{file}: {step}"))
        elif on_inference is None:
            raise refuse(
                "this command needs a spec with `outcomes`",
                ("inference",),
                "use `safeprob check`",
                on_key=True,
            )
        else:
            findings = on_inference(declared, detail, show)
    except InputError as error:
        faults = sorted(spec.place(error.faults), key=lambda fault: (fault.file != file, fault.file, fault.line or 0))
        return Answer(file, spec.name, faults=faults)
    except UndecidedError as error:
        findings = Findings(undecided=str(error))
    except click.ClickException:
        raise
    except Exception as error:
        return Answer(file, spec.name, faults=[crash_fault(file, error)], crashed=True)

    def gate_places() -> list[Fault]:
        return spec.place([Fault(gate.title, gate.path, on_key=True) for gate in findings.gates or ()])

    return Answer(file, spec.name, findings, gate_places=gate_places)


def _render(answers: Sequence[Answer], options: Options) -> str:
    if options.quiet and options.output is None:
        return ""
    view = View(options.exact, options.brief, options.everything)
    stream = sys.stdout if options.output is None else io.StringIO()
    text: str = importlib.import_module(f"safeprob_cli.report.formats.{options.format}").render(answers, view, stream)
    return text
