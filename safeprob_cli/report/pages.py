"""The whole page of a run: each spec's title, its findings and its gates, and a summary of several."""

from collections.abc import Sequence

from safeprob_cli.model.gates import Gate
from safeprob_cli.report.answer import GATE_EXIT, Answer, Exit
from safeprob_cli.report.blocks import Block, Heading, Span, say
from safeprob_cli.report.view import View, count_of, judged

_SHOWN_GATES = 20
STATUS = {
    Exit.PASSED: "passed",
    Exit.FAILED: "FAILED",
    Exit.UNDECIDED: "undecided",
    Exit.BAD_INPUT: "invalid",
    Exit.CRASHED: "crashed",
}


def run_page(answers: Sequence[Answer], view: View, *, with_faults: bool) -> list[Block]:
    """A terminal has shown the faults already, on standard error; a file must hold them itself."""
    blocks: list[Block] = []
    for answer in answers:
        if with_faults or not answer.faults:
            blocks += [Heading(answer.name, 1, answer.file), *_body(answer, view)]
    if len(answers) > 1:
        ordered = sorted(answers, key=lambda answer: answer.exit is Exit.PASSED)
        passed = sum(answer.exit is Exit.PASSED for answer in answers)
        verb = "answered" if all(answer.findings.gates is None for answer in answers) else "passed"
        blocks.append(Heading(f"{passed:,} of {count_of(len(answers), 'spec')} {verb}", 1))
        if passed < len(answers):
            rows: list[list[str | Span]] = [[judged(STATUS[a.exit]), a.file] for a in ordered[: len(answers) - passed]]
            blocks.append(view._replace(everything=True).table(["status", "spec"], rows))
    return blocks


def _body(answer: Answer, view: View) -> list[Block]:
    if answer.faults:
        from safeprob_cli.report.faults import place

        return [
            say(Span(f"{place(fault)}: ", "bad"), fault.message, f" ({fault.hint})" if fault.hint else "")
            for fault in answer.faults
        ]
    blocks = answer.findings.page(view)
    if answer.findings.undecided:
        blocks.append(say(judged("undecided", ": "), answer.findings.undecided))
    if answer.findings.gates is None:
        return blocks
    # Decisions have no section on the page of `check`, so their gates say here what they ran into.
    missed = [gate for gate in answer.gates if gate.kind == "decision" and not gate.passed and not view.brief]
    reasons = [say(f"{gate.title}: {why}") for gate in missed if (why := answer.findings.why(gate, view))]
    return [*blocks, *_gates(answer.gates, view), *reasons]


def _gates(gates: Sequence[Gate], view: View) -> list[Block]:
    if not gates:
        return [
            Heading("Gates"),
            say("There are none, so nothing here can fail. Add `expect`, or bound a claim."),
        ]
    ordered = sorted(gates, key=lambda gate: (gate.passed is True, gate.passed is None))
    rows: list[list[str | Span]] = [
        [judged(STATUS[GATE_EXIT[gate.passed]]), f"{gate.kind} {gate.title}", gate.expected, gate.found]
        for gate in ordered
    ]
    most = max(_SHOWN_GATES, sum(not gate.passed for gate in gates))
    return [Heading("Gates"), view.table(["status", "gate", "expected", "found"], rows, most)]
