"""A run as CI sees it: a flat list of what passed and what did not, and one line that sums it up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.errors import Fault
from safeprob_cli.report.answer import GATE_EXIT, Answer, Exit, exit_code
from safeprob_cli.report.blocks import Block, Paragraph, Span, say
from safeprob_cli.report.pages import STATUS, run_page
from safeprob_cli.report.view import View, count_of, judged

NO_GATES = "no gates"


class Entry(NamedTuple):
    """Of a gate, or of a fault or a limit that kept the gates from being checked."""

    title: str
    status: Exit
    message: str
    file: str | None
    """None for standard input."""
    line: int | None = None
    column: int | None = None


def entries(answer: Answer, view: View) -> list[Entry]:
    def placed(title: str, status: Exit, message: str, place: Fault) -> Entry:
        file = place.file or answer.file
        if file != answer.file and file.startswith("--set "):
            file, message = answer.file, f"{file}: {message}"
        if file == "-":
            return Entry(title, status, f"line {place.line}: {message}" if place.line else message, None)
        return Entry(title, status, message, file, place.line, place.line and place.column)

    title = "internal error" if answer.crashed else "invalid spec"
    found = [placed(title, answer.exit, f"{f.message} ({f.hint})" if f.hint else f.message, f) for f in answer.faults]
    if answer.findings.undecided:
        found.append(placed("undecided spec", Exit.UNDECIDED, f"undecided: {answer.findings.undecided}", Fault("")))
    for gate, place in zip(answer.gates, answer.gate_places(), strict=True):
        title = f"{gate.kind} {gate.title}"
        why = "" if gate.passed else answer.findings.why(gate, view)
        message = f"{title}: expected {gate.expected}, found {gate.found}. {why}".rstrip()
        found.append(placed(title, GATE_EXIT[gate.passed], message, place))
    return found


def lacks_gates(answer: Answer) -> bool:
    """Whether it passes only because nothing in it can fail."""
    return answer.findings.gates is not None and not answer.gates and answer.exit is Exit.PASSED


def summary(answers: Sequence[Answer]) -> tuple[str, str]:
    """The run's status, and its counts. Neither holds any of the user's text."""
    checked = f"; {len(answers):,} specs checked" * (len(answers) > 1)
    if all(map(lacks_gates, answers)):
        return NO_GATES, f"nothing here can fail{checked}"
    gates = Counter(gate.passed for answer in answers for gate in answer.gates)
    exits = Counter(answer.exit for answer in answers)
    troubles = [
        (gates[False], "gate", "failed"),
        (gates[None], "gate", "undecided"),
        (exits[Exit.BAD_INPUT], "spec", "invalid"),
        (exits[Exit.CRASHED], "spec", "crashed"),
        (sum(bool(answer.findings.undecided) for answer in answers), "spec", "undecided"),
        (sum(map(lacks_gates, answers)), "spec", f"with {NO_GATES}"),
    ]
    parts = [f"{count_of(count, noun)} {word}" for count, noun, word in troubles if count]
    if gates or not parts:
        parts.append(f"{count_of(gates[True], 'gate')} passed")
    return STATUS[exit_code(answers)], ", ".join(parts) + checked


def document(answers: Sequence[Answer], view: View) -> list[Block]:
    """The page for a file. It is read from the top, so it starts with how the gates went."""
    blocks = run_page(answers, view, with_faults=True)
    if any(answer.findings.gates is not None or answer.exit is not Exit.PASSED for answer in answers):
        blocks.insert(1 if len(answers) == 1 else 0, _status(answers))
    return blocks


def _status(answers: Sequence[Answer]) -> Paragraph:
    status, counts = summary(answers)
    return say(judged(status), Span(f" ({counts})", "dim"))
