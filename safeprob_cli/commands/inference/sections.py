"""The sections of a statistical model's page, one for each use of a method. A section with nothing to show is empty.

There are no charts unless the analysis worked out the curves.
"""

from collections.abc import Mapping

from safeprob_cli.commands.inference.figures import (
    belief_text,
    capital_text,
    coverage_text,
    error_rate_text,
    percent,
    theta_text,
    typed,
    where_text,
)
from safeprob_cli.commands.inference.result import Curves, InferenceResult, MethodAssessment
from safeprob_cli.model.inference import APPROXIMATE_INTERVALS, CONTOURS, Binomial, Normal, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.report.blocks import Block, Heading, LineChart, Span, Table, filled_table, say
from safeprob_cli.report.view import View, judged, listing

_NATS_DIGITS = 5

_Row = list[str | Span]


def intervals(result: InferenceResult, view: View) -> list[Block]:
    study = result.study
    rows: list[_Row] = []
    for found in result.assessments:
        interval = "-"
        if found.interval is not None:
            low, high = (theta_text(study, end, view) for end in found.interval)
            interval = f"[{low}, {high}]"
        worst, where = coverage_text(study, found.coverage, view), where_text(study, found.coverage, view)
        rows.append([found.method.name, interval, worst, where, judged(found.coverage.verdict)])
    return [
        Heading(f"{percent(study.level)} intervals"),
        say(f"Safe if their coverage at the worst θ is at least {typed(study.level)}."),
        filled_table(["method", "interval", "coverage", "worst θ", "verdict"], rows),
        *_reason_notes({found.method.name: found.coverage.reason for found in result.assessments}),
        *_coverage_charts(result, view),
    ]


def pivots(result: InferenceResult, view: View) -> list[Block]:
    by_method = {found.method.name: found.pivot for found in result.assessments if found.pivot}
    if not by_method:
        return []
    rows: list[_Row] = []
    for name, pivot in by_method.items():
        distances = [view.text(distance, digits=3) for _, distance in pivot.distances[::2]]
        rows.append([name, *distances, judged(pivot.verdict)])
    first = next(iter(by_method.values()))
    thetas = [f"θ = {_table_theta(result.study, theta, view)}" for theta, _ in first.distances[::2]]
    return [
        Heading("The distribution function as a pivot"),
        say(
            "Safe if the posterior chance below the true θ is uniform, whatever θ is. ",
            "The figures are its Kolmogorov distance from uniform.",
        ),
        Table(["method", *thetas, "verdict"], rows),
        *_reason_notes({name: pivot.reason for name, pivot in by_method.items()}),
    ]


def beliefs(result: InferenceResult, view: View) -> list[Block]:
    study, hypothesis = result.study, result.study.hypothesis
    if hypothesis is None:
        return []
    rows: list[_Row] = []
    reasons = {}
    for found in result.assessments:
        belief = found.hypothesis
        assert belief is not None
        at_data = "-" if belief.belief is None else belief_text(study, belief.belief, view)
        chance = error_rate_text(study, belief.false_confidence, belief.verdict, view)
        where = "-" if belief.at is None else where_text(study, belief, view)
        rows.append([found.method.name, at_data, chance, where, judged(belief.verdict)])
        # A contour is safe for every hypothesis by one theorem, which the page states elsewhere.
        if found.method.kind not in CONTOURS or belief.verdict is not Verdict.SAFE:
            reasons[found.method.name] = belief.reason
    side = "inside" if hypothesis.inside else "outside"
    meaning = [
        f"False confidence is the greatest chance of believing it to {typed(study.level)} when it is false. ",
        f"Safe if at most {typed(1 - study.level)}.",
    ]
    if any(method.kind in APPROXIMATE_INTERVALS for method in study.methods):
        meaning.append(" A method with only an interval believes it when it is true throughout the interval.")
    return [
        Heading(f"The hypothesis that θ is {side} [{typed(hypothesis.low)}, {typed(hypothesis.high)}]"),
        say(*meaning),
        filled_table(["method", "belief", "false confidence", "worst θ", "verdict"], rows),
        *_reason_notes(reasons),
    ]


def actions(result: InferenceResult, view: View) -> list[Block]:
    study = result.study
    if study.loss is None:
        return []
    heading = Heading(f"Actions under {study.loss} loss")
    if study.data is None:
        return [heading, say("There are none without `data`.")]
    rows: list[_Row] = []
    for found in result.assessments:
        if found.action is not None:
            rule = "Choquet (upper)" if found.method.kind in CONTOURS else "Bayes"
            action = "none" if found.action.value is None else theta_text(study, found.action.value, view)
            rows.append([found.method.name, rule, action, view.text(found.action.expected_loss)])
    return [heading, Table(["method", "rule", "action", "expected loss"], rows)]


def overruns(result: InferenceResult, view: View) -> list[Block]:
    study, alpha = result.study, 1 - result.study.level
    by_method = {found.method.name: found.overrun for found in result.assessments if found.overrun}
    if not by_method:
        return []
    rows: list[_Row] = []
    for name, overrun in by_method.items():
        chance = error_rate_text(study, overrun.chance, overrun.verdict, view)
        rows.append([name, chance, where_text(study, overrun, view), judged(overrun.verdict)])
    return [
        Heading("Overruns of the expected loss"),
        say(
            f"In an overrun, the action loses more than {typed(1 / alpha)} times its expected loss. ",
            f"Safe if the chance of one at the worst θ is at most {typed(alpha)}.",
        ),
        Table(["method", "chance", "worst θ", "verdict"], rows),
        *_reason_notes({name: overrun.reason for name, overrun in by_method.items()}),
    ]


def contour(result: InferenceResult, view: View) -> list[Block]:
    table = next((found.contour for found in result.assessments if found.contour), None)
    if table is None:
        return []
    alpha = typed(1 - result.study.level)
    blocks: list[Block] = [
        Heading("The possibility contour"),
        say(
            "It is ",
            judged(table.validity),
            f": a false alarm, a contour of at most {alpha} at the true θ, has chance at most {alpha}.",
        ),
    ]
    if table.values:
        rows = [
            [_table_theta(result.study, theta, view), view.text(value), view.text(alarm)]
            for (theta, value), (_, alarm) in zip(table.values, table.false_alarms, strict=True)
        ]
        blocks.append(Table(["θ", "contour", "false alarm"], rows))
    return [*blocks, *_contour_charts(result)]


def frequency_bet(result: InferenceResult, view: View) -> list[Block]:
    study = result.study
    if not study.bet:
        return []
    rows: list[_Row] = []
    for found in result.assessments:
        bet = found.bet
        if bet is not None:
            where = "everywhere" if bet.at is None else f"at {theta_text(study, bet.at, view)}"
            rows.append([found.method.name, view.text(bet.promised), view.text(bet.worst), where, judged(bet.verdict)])
    terms = [f"{typed(payoff.gain)} in [{typed(payoff.low)}, {typed(payoff.high)}]" for payoff in study.bet]
    return [
        Heading("The bet on the frequency of successes"),
        say(
            f"It gains {listing(terms)}. ",
            "Safe if its average gain at every θ is what the prior promises, before any data.",
        ),
        Table(["method", "promised gain", "worst gain", "worst θ", "verdict"], rows),
    ]


def sequential_bets(result: InferenceResult, view: View) -> list[Block]:
    by_method = {found.method.name: found.gambling for found in result.assessments if found.gambling}
    if not by_method:
        return []
    regrets, redundancies = [], []
    for name, play in by_method.items():
        regret = view.text(play.worst_regret, digits=_NATS_DIGITS)
        regrets.append([name, regret, f"{play.worst_successes:,}", capital_text(play.capital, play.log_capital, view)])
        nats = [view.text(round(value, 12), digits=_NATS_DIGITS) for _, value in play.redundancy[::2]]
        redundancies.append([name, *nats])
    first = next(iter(by_method.values()))
    thetas = [f"θ = {theta:g}" for theta, _ in first.redundancy[::2]]
    meaning = ["Regret is log loss, in nats, beyond the best fixed θ in hindsight."]
    if first.capital is not None:
        meaning.append(" Capital is what Kelly bets at even odds make of 1.")
    return [
        Heading("Bets on each trial in turn"),
        say(*meaning),
        filled_table(["method", "worst regret", "at successes", "capital"], regrets),
        say("Redundancy is expected log loss beyond that of knowing θ."),
        Table(["method", *thetas], redundancies),
        *_redundancy_charts(result),
    ]


def _table_theta(study: Study, theta: float, view: View) -> str:
    """A parameter value that was chosen for a table, and so has no mark of rounding."""
    if isinstance(study.model, Binomial):
        return typed(theta)
    return theta_text(study, theta, view).removeprefix("~")


def _reason_notes(reasons: Mapping[str, str | None]) -> list[Block]:
    """From each method's reason, a line for each different one, with the methods that share it."""
    methods: dict[str, list[str]] = {}
    for method, reason in reasons.items():
        if reason:
            methods.setdefault(reason, []).append(method)
    return [say(Span(f"{listing(names)}: {reason}.", "dim")) for reason, names in methods.items()]


def _coverage_charts(result: InferenceResult, view: View) -> list[LineChart]:
    study = result.study
    named = [(found.method.name, found) for found in result.assessments]
    if isinstance(study.model, Normal) and len(named) > 1:
        # The normal's methods share one interval, so one chart stands for all.
        named = [("every method", result.assessments[0])]
    return [_coverage_chart(study, name, found, found.curves, view) for name, found in named if found.curves]


def _coverage_chart(study: Study, name: str, assessment: MethodAssessment, curves: Curves, view: View) -> LineChart:
    coverage, floor = assessment.coverage, curves.coverage_floor
    levels = [(f"level {typed(study.level)}", float(study.level))]
    if coverage.worst < floor:
        levels.append(("cut off here", floor))
    marks = [] if coverage.at is None else [(f"worst {coverage_text(study, coverage, view)}", coverage.at)]
    line = [(theta, max(value, floor)) for theta, value in curves.coverage]
    return LineChart(f"Coverage of {name}", "θ", "coverage", [(name, line)], levels, marks)


def _contour_charts(result: InferenceResult) -> list[LineChart]:
    lines = [(name, curves.contour) for name, curves in _curves(result).items() if curves.contour]
    if not lines:
        return []
    alpha = 1 - result.study.level
    levels = [(f"1 - level = {typed(alpha)}", float(alpha))]
    return [LineChart("The possibility contour at the data", "θ", "possibility", lines, levels)]


def _redundancy_charts(result: InferenceResult) -> list[LineChart]:
    lines = [(name, curves.redundancy) for name, curves in _curves(result).items() if curves.redundancy]
    if not lines:
        return []
    return [LineChart(f"Redundancy of {listing([name for name, _ in lines])}", "θ", "nats", lines)]


def _curves(result: InferenceResult) -> dict[str, Curves]:
    return {found.method.name: found.curves for found in result.assessments if found.curves}
