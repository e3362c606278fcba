"""What a command has to say about each spec, in a form that every format can take."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from safeprob_cli.errors import Fault
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.report.blocks import Block
from safeprob_cli.report.exits import GATE_EXIT, Exit, gravest
from safeprob_cli.report.view import View


class Findings(NamedTuple):
    """A command's result, with the functions that lay it out."""

    page: Callable[[View], list[Block]] = lambda _: []
    fields: Callable[[View], dict[str, Any]] = lambda _: {}
    """The command's own part of the JSON envelope."""
    gates: Sequence[Gate] | None = None
    """None for a command that has no gates."""
    undecided: str | None = None
    """Why the command as a whole has no certain answer."""
    why: Callable[[Gate, View], str] = lambda gate, view: ""
    """What a gate that did not pass ran into, for formats that show no page."""
    result: object = None
    """The plain result that the page and the fields lay out."""
    rests_on: Callable[[Gate, View], str] = lambda gate, view: ""
    """The assumptions without which a gate that passed would not have, as a phrase to follow "rests on"."""
    shows_gate: Callable[[Gate, View], bool] = lambda gate, view: False
    """Whether the page itself says how a gate went, so that the table of gates can leave it out."""


class Answer(NamedTuple):
    """A spec's findings, or the faults that kept it from having any."""

    file: str
    name: str
    findings: Findings = Findings()
    faults: Sequence[Fault] = ()
    """Each has its `file`."""
    crashed: bool = False
    gate_places: Callable[[], Sequence[Fault]] = tuple
    """For each gate, its file, line and column. Finding them reads the spec again."""

    @property
    def gates(self) -> Sequence[Gate]:
        return self.findings.gates or ()

    @property
    def exit(self) -> Exit:
        if self.faults:
            return Exit.CRASHED if self.crashed else Exit.BAD_INPUT
        exits = [GATE_EXIT[gate.passed] for gate in self.gates]
        if self.findings.undecided:
            exits.append(Exit.UNDECIDED)
        return gravest(exits)

    @property
    def lacks_gates(self) -> bool:
        """Whether it passes only because nothing in it can fail."""
        return self.findings.gates is not None and not self.gates and self.exit is Exit.PASSED


def exit_code(answers: Sequence[Answer]) -> Exit:
    return gravest(answer.exit for answer in answers)
