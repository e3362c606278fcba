"""A run as a whole: its page of findings and gates, the flat list that CI sees, and one line that sums it up."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from safeprob_cli.errors import Fault
from safeprob_cli.limits.report import MAX_GATES_SHOWN
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.report.answer import Answer, Findings, exit_code
from safeprob_cli.report.blocks import Block, Heading, Paragraph, Span, Table, say
from safeprob_cli.report.exits import GATE_EXIT, STATUS, Exit
from safeprob_cli.report.faults import place, with_hint
from safeprob_cli.report.view import View, count_of, judged, listing

NO_GATES = "no gates"


def run_page(answers: Sequence[Answer], view: View, *, with_faults: bool) -> list[Block]:
    """A terminal has shown the faults already, on standard error; a file must hold them itself."""
    blocks: list[Block] = []
    for answer in answers:
        if with_faults or not answer.faults:
            blocks.append(Heading(answer.name, 1, answer.file))
            blocks += _body(answer, view)
    if len(answers) > 1:
        blocks += _tally(answers)
    return blocks


def _tally(answers: Sequence[Answer]) -> list[Block]:
    """How many specs passed, and which did not."""
    others = [answer for answer in answers if answer.exit is not Exit.PASSED]
    verb = "answered" if all(answer.findings.gates is None for answer in answers) else "passed"
    heading = Heading(f"{len(answers) - len(others):,} of {count_of(len(answers), 'spec')} {verb}", 1)
    if not others:
        return [heading]
    rows: list[list[str | Span]] = [[judged(STATUS[answer.exit]), answer.file] for answer in others]
    return [heading, Table(["status", "spec"], rows)]


def _body(answer: Answer, view: View) -> list[Block]:
    if answer.faults:
        return [_fault_line(fault) for fault in answer.faults]
    findings = answer.findings
    blocks = list(findings.page(view))
    if findings.undecided:
        blocks.append(say(judged("undecided", ": "), findings.undecided))
    if findings.gates is None:
        return blocks
    if not findings.gates:
        advice = "There are none, so nothing here can fail. Add `expect`, or bound a claim."
        return [*blocks, Heading("Gates"), say(advice)]

    unshown = [gate for gate in findings.gates if not findings.shows_gate(gate, view)]
    if unshown:
        blocks += [Heading("Gates"), _gates_table(unshown, view)]
    if view.brief:
        return blocks + _assumptions_behind_passes(findings, view)
    return blocks + _reasons_for_decisions(findings, view, blocks)


def _fault_line(fault: Fault) -> Paragraph:
    return say(Span(f"{place(fault.file, fault.line, fault.column)}: ", "bad"), with_hint(fault))


def _gates_table(gates: Sequence[Gate], view: View) -> Table:
    """The failed gates, then the undecided ones, all of which are shown; then those that passed."""
    rows: list[list[str | Span]] = []
    for gate in sorted(gates, key=lambda gate: [False, None, True].index(gate.passed)):
        status = judged(STATUS[GATE_EXIT[gate.passed]])
        rows.append([status, f"{gate.kind} {gate.title}", gate.expected, gate.found])
    most = max(MAX_GATES_SHOWN, sum(not gate.passed for gate in gates))
    return view.table(["status", "gate", "expected", "found"], rows, most)


def _assumptions_behind_passes(findings: Findings, view: View) -> list[Block]:
    """A sentence for each set of assumptions, which a brief page would otherwise lose."""
    titles: dict[str, list[str]] = {}
    for gate in findings.gates or ():
        assumptions = findings.rests_on(gate, view) if gate.passed else ""
        if assumptions:
            titles.setdefault(assumptions, []).append(f"'{gate.title}'")
    return [say(f"The pass of {listing(names)} rests on {assumptions}.") for assumptions, names in titles.items()]


def _reasons_for_decisions(findings: Findings, view: View, page: Sequence[Block]) -> list[Block]:
    """Most decisions have no section on the page of `check`, so their gates say here what they ran into."""
    blocks: list[Block] = []
    for gate in findings.gates or ():
        reason = findings.why(gate, view) if gate.kind == "decision" and not gate.passed else ""
        if reason and say(reason) not in page:
            blocks.append(say(f"{gate.title}: {reason}"))
    return blocks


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
