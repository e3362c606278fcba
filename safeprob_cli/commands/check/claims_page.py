"""The part of `check`'s page that answers the claims."""

import math
from collections.abc import Sequence

import numpy as np

from safeprob_cli.claims.answer import Claim
from safeprob_cli.claims.tipping import bias_curve
from safeprob_cli.commands.shared.assumptions import statement_text
from safeprob_cli.commands.shared.members import suppose
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import LinearStatement, Problem
from safeprob_cli.numerals import Number, short
from safeprob_cli.numerics.indexing import starts_run
from safeprob_cli.numerics.ratios import Mask, as_float
from safeprob_cli.report.blocks import Block, Heading, LineChart, Plot, Span, filled_table, say
from safeprob_cli.report.view import View, digits_for, judged


def claim_blocks(solver: ProblemSolver, claims: Sequence[Claim], view: View) -> list[Block]:
    header = ["claim", "bounds", "at random", "complete", "holds to bias", "verdict"]
    blocks: list[Block] = [filled_table(header, [_row(claim, view) for claim in claims])]
    if not view.brief:
        for claim in view.cut(sorted(claims, key=lambda claim: (claim.holds is not False, claim.reason is None))):
            blocks += _details(solver, claim, view)
    return blocks


def _digits(claim: Claim) -> int:
    """Enough that a bound which misses its threshold is not printed as meeting it."""
    ends = [end for end in (claim.lower, claim.upper) if end is not None]
    return max((digits_for(end - bound) for end in ends for bound in claim.statement.bounds.values()), default=4)


def _row(claim: Claim, view: View) -> list[str | Span]:
    def figure(value: Number | None) -> str:
        return "-" if value is None else view.text(value)

    bounds = "-"
    if claim.lower is not None and claim.upper is not None:
        bounds = view.interval(claim.lower, claim.upper, digits=_digits(claim))
    tipping = "-"
    if claim.tipping is not None:
        words = {"always": "any", "never": "none", "undecided": "undecided"}
        tipping = words.get(claim.tipping.status) or view.text(claim.tipping.bias or math.inf)
    verdict = judged(claim.gate().found) if claim.statement.bounds or claim.reason else "-"
    estimates = claim.estimates
    return [
        claim.statement.name,
        bounds,
        figure(estimates.at_random),
        figure(estimates.complete_cases),
        tipping,
        verdict,
    ]


def _details(solver: ProblemSolver, claim: Claim, view: View) -> list[Block]:
    statement, estimates, sentences = claim.statement, claim.estimates, []
    if claim.reason:
        sentences.append(f"It is undecided: {claim.reason}.")
    if claim.may_be_empty:
        sentences.append("No case is known to be among those given. The bounds suppose that some is.")
    if (limits := claim.confidence) is not None:
        ends = f"[{short(limits.lower)}, {short(limits.upper)}]"
        sentences.append(f"With sampling error, at {short(float(100 * limits.level), 10)}%: {ends} ({limits.method}).")
        if claim.holds is False and claim.breach is None:
            sentences.append("It holds for these counts, but there are too few to rule out chance.")
    if claim.tipping is not None:
        sentences.append(_tipping(solver, claim))
    complete = estimates.complete_cases
    if claim.lower is not None and claim.upper is not None and complete is not None:
        margin = 0 if claim.exact else 1e-9
        if complete < claim.lower - margin or complete > claim.upper + margin:
            sentences.append(f"The complete-case figure, {view.text(complete)}, lies outside what is possible.")
    if not estimates.unique:
        sentences.append("The data do not determine the at-random figure: others fit them just as well.")
    if not estimates.allowed:
        sentences.append("The at-random figure is from the data alone: the rest of the spec rules it out.")
    blocks: list[Block] = [Heading(statement.name), say(Span(statement_text(statement), "dim"))]
    blocks += [say(" ".join(sentences))] * bool(sentences)
    if claim.breach is not None:
        exact, focus = solver.credal.exact, _reports_that_matter(solver.problem, statement)
        tasks = [task for task, gain in statement.quantity.denominator.items() if gain.any()]
        mechanism = suppose(solver.problem, claim.breach.member, focus, view, exact, tasks[0], statement.variables)
        blocks.append(say(f"{mechanism} Then it is {view.text(claim.breach.value, exact, _digits(claim))}."))
    return [*blocks, Plot(lambda: _chart(solver, claim))]


def _tipping(solver: ProblemSolver, claim: Claim) -> str:
    assert claim.tipping is not None
    (status, bias, reason), observed = claim.tipping, solver.problem.observed
    it = "It" if claim.confidence is None else "Without sampling error, it"
    if status == "undecided":
        return f"Its tipping point is undecided: {reason}."
    if status == "always":
        return f"{it} holds whatever the bias."
    if status == "never" and len(solver.family.free):
        return (
            f"{it} fails at every bias, but bias leaves free the outcomes that were never seen on their own. "
            "To bind more of them, declare fewer variables or set `observed.smoothing`."
        )
    if status == "never":
        return f"{it} fails even under the least bias that the spec allows."
    if bias == math.inf:
        return f"{it} holds under every finite bias, but not without a bound on it."
    smoothed = " That figure moves with `smoothing`." if observed is not None and observed.smoothing else ""
    return f"{it} holds until reports shift the odds by a factor of more than {short(bias or 0.0)}.{smoothed}"


def _reports_that_matter(problem: Problem, statement: LinearStatement) -> Mask:
    """With data, those whose outcomes differ for the statement; otherwise, those that it is given."""
    report = problem.reports.cell_report
    focus = np.zeros(len(problem.reports.labels), dtype=np.bool_)
    if problem.observed is not None:
        for gain in (gain for side in statement.averages for part in side[:2] for gain in part.values()):
            focus[report[starts_run(gain) & ~starts_run(report)]] = True
        return focus
    for gains in (statement.quantity.denominator, statement.quantity.numerator):
        focus[:] = False
        for gain in gains.values():
            focus[report[gain != 0]] = True
        if not focus.all():
            break
    return focus


def _chart(solver: ProblemSolver, claim: Claim) -> LineChart | None:
    curve = bias_curve(solver, claim.statement, claim.tipping)
    if len(curve) < 2:
        return None
    lines = [
        ("lower bound", [(b, lower) for b, lower, _ in curve]),
        ("upper bound", [(b, upper) for b, _, upper in curve]),
    ]
    levels = [
        (f"{key.replace('_', ' ')} {short(as_float(b))}", as_float(b)) for key, b in claim.statement.bounds.items()
    ]
    tips = claim.tipping.bias if claim.tipping is not None else None
    marks = [(f"tips at {short(tips)}", tips)] if tips is not None and tips <= curve[-1][0] else []
    if (own := solver.problem.message_selector.bias) is not None and own <= curve[-1][0]:
        marks.append((f"assumed: {short(float(own))}", float(own)))
    title = f"{claim.statement.name}: bounds against bias{', without sampling error' * (claim.confidence is not None)}"
    return LineChart(title, "bias", "value", lines, levels, marks, log_x=True, band=True)
