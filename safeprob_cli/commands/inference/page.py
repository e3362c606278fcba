"""The page of `safeprob check` for a statistical model."""

import math
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from safeprob_cli.commands.inference.analysis import Judged
from safeprob_cli.commands.inference.figures import (
    belief_text,
    coverage_text,
    false_confidence_text,
    theta_text,
    typed,
    where_text,
)
from safeprob_cli.commands.inference.methods.assess import curves
from safeprob_cli.commands.inference.methods.results import Assessment, Belief, Coverage, Curves, Gambling, Points
from safeprob_cli.commands.inference.methods.rounding import VALIDITY
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.inference import Binomial, Hypothesis, Kind, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import short
from safeprob_cli.report.blocks import Block, Heading, LineChart, Plot, Span, Table, filled_table, say
from safeprob_cli.report.view import View, count_of, judged, listing

_CONTOURS = (Kind.CLOPPER_PEARSON, Kind.POSSIBILITY)
_NATS_DIGITS = 5
_FAINT = 1e-4
_SHOWN_MISSES = 3
"""A coverage plot reaches down to at least this many times the allowed chance of a miss."""

Drawn = Callable[[], Sequence[Curves]]
Row = list[str | Span]


def methods_page(found: Judged, view: View) -> list[Block]:
    study, assessments = found.study, found.assessments
    blocks: list[Block] = [
        say(_setting(study), " ", Span("Figures are floats (~).", "dim")),
        _uses(study, assessments, view),
        *_ungated(found),
    ]
    if view.brief:
        return blocks
    drawn = cache(lambda: curves(study))
    return [
        *blocks,
        *_intervals(study, assessments, view, drawn),
        *_beliefs(study, assessments, view),
        *_actions(study, assessments, view),
        *_contour(study, assessments, view, drawn),
        *_bets(assessments, view, drawn),
    ]


def method_reason(found: Judged, gate: Gate, view: View) -> str:
    """The figures behind a gate's verdict."""
    study, aspect = found.study, gate.scope.get("aspect")
    own = next(own for own in found.assessments if own.method == gate.name)
    parts: dict[str, Coverage | Belief | None] = {"coverage": own.coverage, "hypothesis": own.hypothesis}
    sentences = []
    for name, part in parts.items():
        if part is None or aspect not in (None, name) or part.verdict != gate.found:
            continue
        if isinstance(part, Coverage):
            figure = f"Its worst coverage is {coverage_text(study, part, view)}"
            limit = f"the level is {typed(study.level)}"
        else:
            figure = f"Its false confidence is {false_confidence_text(study, part, view)}"
            limit = f"the limit is {typed(1 - study.level)}"
        where = "" if part.at is None else f", {where_text(study, part, view, 'θ = ')}"
        sentences.append(f"{figure}{where}; {limit}{f' ({part.reason})' if part.reason else ''}.")
    return " ".join(sentences)


def _percent(study: Study) -> str:
    return f"{short(float(100 * study.level), 14)}%"


def _setting(study: Study) -> str:
    model, data = study.model, study.data
    if isinstance(model, Binomial):
        seen = "" if data is None else f", with {int(data):,} success{'es' * (data != 1)}"
        return f"θ is the chance of success in {count_of(model.n, 'trial')}{seen}."
    seen = "" if data is None else f"; the sample mean is {typed(data)}"
    return f"θ is the mean of {count_of(model.n, 'normal draw')} with sd {typed(model.sd)}{seen}."


def _hypothesis(hypothesis: Hypothesis) -> str:
    return f"θ is {'inside' if hypothesis.inside else 'outside'} [{typed(hypothesis.low)}, {typed(hypothesis.high)}]"


def _uses(study: Study, assessments: Sequence[Assessment], view: View) -> Table:
    rows: list[Row] = []
    for own in assessments:
        uses = {f"{_percent(study)} intervals": own.coverage.verdict}
        if own.hypothesis is not None:
            uses["the hypothesis"] = own.hypothesis.verdict
        if own.gambling is not None:
            uses[f"bets (to {view.text(own.gambling.worst_regret, digits=3)} nats)"] = Verdict.SAFE
        row: Row = [own.method]
        for verdict in (Verdict.SAFE, Verdict.UNSAFE, Verdict.UNDECIDED):
            names = ", ".join(use for use, found in uses.items() if found is verdict)
            row.append(Span(names, judged(verdict).tone) if names else "-")
        rows.append(row)
    return filled_table(["method", "safe for", "not safe for", "undecided"], rows)


def _ungated(found: Judged) -> list[Block]:
    """Without this, a run that passes beside an unsafe hypothesis would seem to vouch for it."""
    gated = {gate.name for gate in found.gates if gate.scope.get("aspect") != "coverage"}
    left = {own.method: own.hypothesis for own in found.assessments if own.hypothesis and own.method not in gated}
    if not left:
        return []
    risky = [method for method, belief in left.items() if belief.verdict is not Verdict.SAFE]
    example = (risky or list(left))[0]
    key = f'"{example}"' if "," in example else example
    sentence = (
        f"The hypothesis is not gated{f' for {listing(list(left))}' if gated else ''}. To gate it, list each method "
        f"under `expect`, as in `{key}: {{coverage: safe, hypothesis: safe}}`."
    )
    return [say(Span(sentence, "warn" if risky else "dim"))]


def _reasons(parts: Sequence[tuple[str, Coverage | Belief]]) -> list[Block]:
    methods: dict[str, list[str]] = {}
    for method, part in parts:
        if part.reason:
            methods.setdefault(part.reason, []).append(method)
    return [say(Span(f"{listing(names)}: {reason}.", "dim")) for reason, names in methods.items()]


def _intervals(study: Study, assessments: Sequence[Assessment], view: View, drawn: Drawn) -> list[Block]:
    def row(own: Assessment) -> Row:
        interval = f"[{', '.join(theta_text(study, end, view) for end in own.interval)}]" if own.interval else "-"
        coverage = own.coverage
        worst = coverage_text(study, coverage, view)
        return [own.method, interval, worst, where_text(study, coverage, view), judged(coverage.verdict)]

    def chart(index: int) -> LineChart:
        own, worst = drawn()[index], assessments[index].coverage
        name = own.method if plotted == len(assessments) else "every method"
        levels, floor = [(f"level {typed(study.level)}", float(study.level))], _floor(own.coverage, study)
        if worst.worst < floor:
            levels.append(("cut off here", floor))
        line = [(theta, max(value, floor)) for theta, value in own.coverage]
        marks = [] if worst.at is None else [(f"worst {coverage_text(study, worst, view)}", worst.at)]
        return LineChart(f"Coverage of {name}", "θ", "coverage", [(name, line)], levels, marks)

    # The normal's methods share one interval, so one plot stands for all.
    plotted = len(assessments) if isinstance(study.model, Binomial) else 1
    return [
        Heading(f"{_percent(study)} intervals"),
        say(f"Safe if their coverage at the worst θ is at least {typed(study.level)}."),
        filled_table(["method", "interval", "coverage", "worst θ", "verdict"], list(map(row, assessments))),
        *_reasons([(own.method, own.coverage) for own in assessments]),
        *(Plot(partial(chart, index)) for index in range(plotted)),
    ]


def _floor(coverage: Points, study: Study) -> float:
    """Where to cut off the narrow dips that would flatten the rest. Nine tenths of the parameters lie above it."""
    thetas, values = np.array(coverage).T
    spread = np.interp(np.linspace(thetas[0], thetas[-1], len(thetas)), thetas, values)
    return min(float(1 - _SHOWN_MISSES * (1 - study.level)), float(np.quantile(spread, 0.1)))


def _beliefs(study: Study, assessments: Sequence[Assessment], view: View) -> list[Block]:
    if study.hypothesis is None:
        return []
    beliefs = [(own.method, own.hypothesis) for own in assessments if own.hypothesis is not None]
    rows: list[Row] = [
        [
            method,
            "-" if own.belief is None else belief_text(study, own.belief, view),
            false_confidence_text(study, own, view),
            "-" if own.at is None else where_text(study, own, view),
            judged(own.verdict),
        ]
        for method, own in beliefs
    ]
    return [
        Heading(f"The hypothesis that {_hypothesis(study.hypothesis)}"),
        say(
            f"False confidence is the greatest chance of believing it to {typed(study.level)} when it is false. ",
            f"Safe if at most {typed(1 - study.level)}.",
        ),
        filled_table(["method", "belief", "false confidence", "worst θ", "verdict"], rows),
        *_reasons([(method, own) for method, own in beliefs if own.reason != VALIDITY]),
    ]


def _actions(study: Study, assessments: Sequence[Assessment], view: View) -> list[Block]:
    if study.loss is None:
        return []
    heading = Heading(f"Actions under {study.loss} loss")
    if study.data is None:
        return [heading, say("There are none without `data`.")]
    rows: list[Row] = [
        [
            own.method,
            "Choquet (upper)" if method.kind in _CONTOURS else "Bayes",
            "none" if own.action.value is None else theta_text(study, own.action.value, view),
            view.text(own.action.expected_loss),
        ]
        for method, own in zip(study.methods, assessments, strict=True)
        if own.action is not None
    ]
    return [heading, Table(["method", "rule", "action", "expected loss"], rows)]


def _contour(study: Study, assessments: Sequence[Assessment], view: View, drawn: Drawn) -> list[Block]:
    contour = next((own.contour for own in assessments if own.contour is not None), None)
    if contour is None:
        return []
    alpha = typed(1 - study.level)

    def chart() -> LineChart:
        lines = [(own.method, _trimmed(own.contour)) for own in drawn() if own.contour]
        levels = [(f"1 - level = {alpha}", float(1 - study.level))]
        return LineChart("The possibility contour at the data", "θ", "possibility", lines, levels)

    def label(theta: float) -> str:
        return typed(theta) if isinstance(study.model, Binomial) else theta_text(study, theta, view).removeprefix("~")

    rows: list[Row] = [
        [label(theta), view.text(value), view.text(alarms)]
        for (theta, value), (_, alarms) in zip(contour.values, contour.false_alarms, strict=False)
    ]
    at_data: list[Block] = [Table(["θ", "contour", "false alarm"], rows), Plot(chart)] if rows else []
    return [
        Heading("The possibility contour"),
        say(
            "It is ",
            judged(contour.validity),
            f": a false alarm, a contour of at most {alpha} at the true θ, has chance at most {alpha}.",
        ),
        *at_data,
    ]


def _trimmed(contour: Points) -> Points:
    """Without the flat tails, beside which a large sample's contour would be a spike."""
    seen = [index for index, (_, value) in enumerate(contour) if value > _FAINT]
    return contour[max(seen[0] - 1, 0) : seen[-1] + 2]


def _capital(bets: Gambling, view: View) -> str:
    if bets.capital is None or bets.log_capital is None:
        return "-"
    return view.text(bets.capital) if 1e-300 < bets.capital < math.inf else f"exp({view.text(bets.log_capital)})"


def _bets(assessments: Sequence[Assessment], view: View, drawn: Drawn) -> list[Block]:
    players = [(own.method, own.gambling) for own in assessments if own.gambling is not None]
    if not players:
        return []

    def nats(points: Points) -> list[str]:
        return [view.text(round(value, 12), digits=_NATS_DIGITS) for _, value in points[::2]]

    def chart() -> LineChart:
        lines = [(own.method, own.redundancy) for own in drawn() if own.redundancy]
        return LineChart(f"Redundancy of {listing([name for name, _ in lines])}", "θ", "nats", lines)

    rows: list[Row] = [
        [method, view.text(own.worst_regret, digits=_NATS_DIGITS), f"{own.worst_successes:,}", _capital(own, view)]
        for method, own in players
    ]
    thetas = [f"θ = {theta:g}" for theta, _ in players[0][1].redundancy[::2]]
    return [
        Heading("Bets on each trial in turn"),
        say(
            "Regret is log loss, in nats, beyond the best fixed θ in hindsight.",
            " Capital is what Kelly bets at even odds make of 1." * (players[0][1].capital is not None),
        ),
        filled_table(["method", "worst regret", "at successes", "capital"], rows),
        say("Redundancy is expected log loss beyond that of knowing θ."),
        Table(["method", *thetas], [[method, *nats(own.redundancy)] for method, own in players]),
        Plot(chart),
    ]
