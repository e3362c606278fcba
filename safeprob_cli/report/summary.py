"""A run as CI sees it: a flat list of what passed and what did not, and one line that sums it up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.errors import Fault
from safeprob_cli.report.answer import Answer, exit_code
from safeprob_cli.report.blocks import Block, Span, say
from safeprob_cli.report.exits import GATE_EXIT, STATUS, Exit
from safeprob_cli.report.faults import place, with_hint
from safeprob_cli.report.pages import run_page
from safeprob_cli.report.view import View, count_of, judged, listing

NO_GATES = "no gates"


class LogEntry(NamedTuple):
    """Of a gate, or of a fault or a limit that kept the gates from being checked."""

    title: str
    status: Exit
    message: str
    """Empty for a pass that rests on no assumption."""
    file: str | None
    """None for standard input."""
    line: int | None = None
    column: int | None = None

    @property
    def placed_message(self) -> str:
        """The message after `file:line`, for logs that show nothing else."""
        return f"{place(self.file, self.line)}: {self.message}" if self.file else self.message


def entries(answer: Answer, view: View) -> list[LogEntry]:
    """A spec's faults, the limit that it reached, and its gates."""
    found = []
    for fault in answer.faults:
        title = "internal error" if answer.crashed else "invalid spec"
        found.append(_placed(LogEntry(title, answer.exit, with_hint(fault), answer.file), fault))
    if answer.findings.undecided:
        message = f"undecided: {answer.findings.undecided}"
        found.append(_placed(LogEntry("undecided spec", Exit.UNDECIDED, message, answer.file), Fault("")))
    for gate, where in zip(answer.gates, answer.gate_places(), strict=True):
        title = f"{gate.kind} {gate.title}"
        if gate.passed:
            assumptions = answer.findings.rests_on(gate, view)
            message = f"{title}: the pass rests on {assumptions}." if assumptions else ""
        else:
            # A claim's reason has its verdict, which may be only "unproven" where its gate says "fails".
            result = "the gate failed" if gate.found == "fails" else f"expected {gate.expected}, found {gate.found}"
            message = f"{title}: {result}. {answer.findings.why(gate, view)}".rstrip()
        found.append(_placed(LogEntry(title, GATE_EXIT[gate.passed], message, answer.file), where))
    return found


def _placed(entry: LogEntry, where: Fault) -> LogEntry:
    """The entry, which names its spec, at a place. What is no file, such as an option, goes into the message."""
    file = where.file or entry.file
    prefix = ""
    if file and file != entry.file and file.startswith("--"):
        prefix = f"{file}: "
        file = entry.file
    if file == "-" and where.line:
        prefix = f"line {where.line}: {prefix}"
    if entry.message:
        entry = entry._replace(message=prefix + entry.message)
    if file == "-":
        return entry._replace(file=None)
    return entry._replace(file=file, line=where.line, column=where.column if where.line else None)


def summary(answers: Sequence[Answer]) -> tuple[str, str]:
    """The run's status, and its counts. Neither holds any of the user's text."""
    checked = f"; {len(answers):,} specs checked" if len(answers) > 1 else ""
    if all(answer.lacks_gates for answer in answers):
        return NO_GATES, f"nothing here can fail{checked}"
    gates = Counter(gate.passed for answer in answers for gate in answer.gates)
    exits = Counter(answer.exit for answer in answers)
    troubles = [
        (gates[False], "gate", "failed"),
        (gates[None], "gate", "undecided"),
        (exits[Exit.BAD_INPUT], "spec", "invalid"),
        (exits[Exit.CRASHED], "spec", "crashed"),
        (sum(bool(answer.findings.undecided) for answer in answers), "spec", "undecided"),
        (sum(answer.lacks_gates for answer in answers), "spec", f"with {NO_GATES}"),
    ]
    parts = [f"{count_of(count, noun)} {word}" for count, noun, word in troubles if count]
    if gates or not parts:
        parts.append(f"{count_of(gates[True], 'gate')} passed")
    return STATUS[exit_code(answers)], ", ".join(parts) + checked


def document(answers: Sequence[Answer], view: View) -> list[Block]:
    """The page for a file. It is read from the top, so it starts with how the gates went."""
    blocks = run_page(answers, view, with_faults=True)
    if any(answer.findings.gates is not None or answer.exit is not Exit.PASSED for answer in answers):
        status, counts = summary(answers)
        position = 1 if len(answers) == 1 else 0  # A lone spec's title comes first.
        blocks[position:position] = [say(judged(status), Span(f" ({counts})", "dim")), *_expected_failures(answers)]
    return blocks


def _expected_failures(answers: Sequence[Answer]) -> list[Block]:
    """A pass above a verdict such as "unsafe" would look like a contradiction."""
    passed = (gate for answer in answers for gate in answer.gates if gate.passed)
    foreseen = [f"{gate.title} to be {gate.found}" for gate in passed if judged(gate.found).tone == "bad"]
    if not foreseen:
        return []
    expected = listing(list(dict.fromkeys(foreseen)))
    return [say(f"A gate passes when the result is the one that the spec expects. Here it expects {expected}.")]
