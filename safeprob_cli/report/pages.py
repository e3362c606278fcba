"""The whole page of a run: each spec's title, its findings and its gates, and a summary of several."""

from collections.abc import Sequence

from safeprob_cli.errors import Fault
from safeprob_cli.limits.report import MAX_GATES_SHOWN
from safeprob_cli.model.gates import Gate
from safeprob_cli.report.answer import Answer, Findings
from safeprob_cli.report.blocks import Block, Heading, Paragraph, Span, Table, say
from safeprob_cli.report.exits import GATE_EXIT, STATUS, Exit
from safeprob_cli.report.faults import place, with_hint
from safeprob_cli.report.view import View, count_of, judged, listing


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
