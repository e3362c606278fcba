"""From a spec to its answer: the one way by which every command runs."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from safeprob_cli.commands.simulate.result import Selector
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError, UndecidedError
from safeprob_cli.model.data import TableSource
from safeprob_cli.model.detail import Detail
from safeprob_cli.numerics.progress import announce
from safeprob_cli.report.answer import Answer, Findings
from safeprob_cli.spec.files import read_spec
from safeprob_cli.spec.overrides import Override

Analysis = Callable[[SpecFile, Detail], Findings]
"""A function of `analyses`, with its own options bound."""


def open_spec(file: str, overrides: Sequence[Override], data: TableSource | None) -> SpecFile:
    """The spec in a file, or on standard input for `-`. Raises InputError if it cannot be read."""
    return SpecFile(file, read_spec(file), Path(file).parent, overrides, data)


def open_selector(text: str | None) -> Selector | None:
    """What `simulate` is told to play: `uniform`, a file, or else YAML."""
    if text is None:
        return None
    if text == "uniform":
        return "uniform"
    if os.path.exists(text) and not os.path.isdir(text):
        return text, read_spec(text)
    return "--selector", text.encode(errors="surrogateescape")


def answer_spec(spec: SpecFile, analysis: Analysis, detail: Detail) -> Answer:
    """Compile a spec and analyse it. Bad input gives an answer with faults, and a limit gives one that is undecided."""
    try:
        announce("reading")
        findings = analysis(spec, detail)
    except InputError as error:
        return Answer(spec.file, spec.name, faults=_in_reading_order(spec.place(error.faults), spec.file))
    except UndecidedError as error:
        findings = Findings(undecided=str(error))

    def gate_places() -> list[Fault]:
        return spec.place([Fault(gate.title, gate.path, on_key=True) for gate in findings.gates or ()])

    return Answer(spec.file, spec.name, findings, gate_places=gate_places)


def _in_reading_order(faults: Sequence[Fault], spec_file: str) -> list[Fault]:
    """The spec's own faults, then those of each other file, from the top down."""
    return sorted(faults, key=lambda fault: (fault.file != spec_file, fault.file, fault.line or 0))
