"""The page of `safeprob decide`."""

import math
from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.decide.analysis import Decided, Decisions
from safeprob_cli.commands.decide.beliefs import leaves_open, occurring
from safeprob_cli.commands.decide.criteria import CRITERIA, Standing
from safeprob_cli.commands.decide.figures import Figures, amount, digits_apart
from safeprob_cli.commands.decide.reasons import breach_text, tolerated_text
from safeprob_cli.commands.shared.assumptions import TAKEN_AS_FIXED, assumption_blocks, sets_task_selector_aside
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Decision, Scoring
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.blocks import Block, Heading, Span, Table, say
from safeprob_cli.report.view import View, count_of, judged, listing
from safeprob_cli.updates.forecast import Forecast

_SIDE_BY_SIDE = 3
"""The columns of a table that compares reports."""
_RULE_COLUMNS = 4
_ACTION_ROWS = 10
_NAMED = 5
_SURVEYED = 200
"""Up to this many reports, criteria that have a closed form are worked out for the hidden ones too."""
_LARGEST_EXPONENT = 700

_ANSWERS = {True: Span("yes", "good"), False: Span("no"), None: Span("undecided", "warn")}
_SCORES = {
    Loss.LOG: "expected log loss in nats",
    Loss.BRIER: "expected Brier loss, summed over the values",
    Loss.ZERO_ONE: "the chance of a wrong guess",
}


def decide_page(found: Decisions, view: View) -> list[Block]:
    blocks = [block for decided in found.decided for block in _Page(found.solver, decided, view).blocks()]
    if not view.brief:
        return blocks + assumption_blocks(found.solver, deciding=True)
    return blocks + [say(Span(TAKEN_AS_FIXED, "warn"))] * sets_task_selector_aside(found.solver.problem)


def _sense(decision: Decision, figures: Figures) -> str:
    choice = decision.choice
    if not isinstance(choice, Scoring):
        return f"Figures are expected {figures.sense}: {'more' if figures.sense == 'utility' else 'less'} is better."
    if choice.odds is None:
        return f"Figures are {_SCORES[choice.loss]}: less is better."
    return (
        "Kelly bets. Figures are expected loss in nats, which is minus the logarithm of what 1 becomes: "
        "less is better, and below 0 the capital grows."
    )


class _Page:
    def __init__(self, solver: ProblemSolver, decided: Decided, view: View) -> None:
        self.solver, self.decided, self.view, self.figures = solver, decided, view, Figures(decided.stakes)
        problem, reports = solver.problem, np.flatnonzero(occurring(solver))
        self.open = leaves_open(solver, decided.stakes.state)
        if problem.observed is not None:  # The commonest first, of those that leave something to decide.
            reports = reports[np.argsort(-problem.observed.counts[reports], kind="stable")]
            reports = reports[np.argsort(~self.open[reports], kind="stable")]
        self.labels, self.reports = problem.reports.labels, reports.tolist()

    def blocks(self) -> list[Block]:
        decided = self.decided
        blocks: list[Block] = [Heading(decided.decision.name), say(Span(_sense(decided.decision, self.figures), "dim"))]
        blocks += [self._updates(), *self._remarks()]
        if self.view.brief:
            return blocks
        blocks += self._rules()
        return blocks if decided.before is None else blocks + self._criteria(decided.before)

    def _range(self, losses: tuple[Number, Number] | None, exact: bool = True) -> str:
        if losses is None:
            return "-"
        lower, upper = self.figures.ends(losses)
        digits = digits_apart(lower, upper)
        low, high = (amount(self.view, end, exact, digits) for end in (lower, upper))
        return low if low == high else f"[{low}, {high}]"

    def _updates(self) -> Table:
        rows: list[list[str | Span]] = [
            [
                conduct.update.name,
                self._range(conduct.promises, conduct.safety.exact),
                self._range(conduct.yields, conduct.safety.exact),
                judged(conduct.safety.verdict),
                _ANSWERS[conduct.minimax],
                _ANSWERS[conduct.admissible],
            ]
            for conduct in self.decided.conducts
        ]
        return Table(["update", "promises", "yields", "safety", "minimax", "admissible"], rows)

    def _remarks(self) -> list[Block]:
        decided, blocks = self.decided, [self._minimax()]
        unsafe = [conduct for conduct in decided.conducts if conduct.safety.breach and not self.view.brief]
        gated = {expectation.subject for expectation in decided.decision.expectations}
        unsafe.sort(key=lambda conduct: conduct.update.name not in gated)
        explained = {conduct.update.name for conduct in (unsafe if self.view.everything else unsafe[:1])}
        open_questions: dict[str, list[str]] = {}
        for conduct in decided.conducts:
            name, safety = conduct.update.name, conduct.safety
            parts = [f": {safety.reason}." if safety.reason else "."]
            if name in explained and conduct.play is not None:
                parts.append(f" {breach_text(decided.stakes, conduct.play, safety, self.view)}")
            elif safety.tolerated and conduct.play is not None:
                parts.append(f" {tolerated_text(conduct.play, safety, self.view)}")
            if safety.reason or len(parts) > 1:
                blocks.append(say(Span(name, "strong"), " is ", judged(safety.verdict), *parts))
            if reason := conduct.undecided.get("admissible"):
                open_questions.setdefault(reason, []).append(name)
        for reason, names in open_questions.items():
            blocks.append(say(Span(f"Admissibility is undecided for {listing(names)}: {reason}.", "dim")))
        served = {conduct.update.name for conduct in decided.conducts}
        if rest := [update.name for update in self.solver.problem.updates if update.name not in served]:
            blocks.append(say(Span(f"Left out, as a table for another task: {listing(rest)}.", "dim")))
        if any(conduct.yields and not conduct.safety.exact for conduct in decided.conducts):
            blocks.append(say(Span("Where figures come from an optimiser, those within its rounding tie.", "dim")))
        return blocks

    def _minimax(self) -> Block:
        minimax, choice = self.decided.minimax, self.decided.decision.choice
        if isinstance(minimax, str):
            return say("The minimax rule is ", judged("undecided"), f": {minimax}.")
        bound = "at least" if self.figures.sense == "utility" else "at most"
        growth = ""
        if isinstance(choice, Scoring) and choice.odds and -_LARGEST_EXPONENT < minimax.value < _LARGEST_EXPONENT:
            factor = self.view.text(math.exp(-minimax.value))
            growth = f", so in the long run each bet multiplies the capital by at least {factor}"
        value = Span(amount(self.view, self.figures.own(minimax.value), minimax.rule.exact), "strong")
        return say(f"The minimax rule guarantees an expected {self.figures.sense} of {bound} ", value, f"{growth}.")

    def _mixture(self, rule: Forecast, report: int, with_chances: bool) -> str:
        start, stop = np.searchsorted(rule.row_group, rule.group[report] + np.arange(2)).tolist()
        rows = start + np.argsort(-rule.probability[start:stop].floats(), kind="stable")
        names, certain = [], len(rows) == 1 and not self.open[report]
        for row in (rows if self.view.everything else rows[:_NAMED]).tolist():
            chance = f" ({self.view.text(rule.probability.at(row), rule.exact or certain)})"
            shown = self.figures.forecasts or (with_chances and len(rows) > 1)
            names.append(self.figures.name(rule.row_value.item(row)) + chance * shown)
        return self._names(names, len(rows)) or "-"

    def _names(self, names: Sequence[str], count: int) -> str:
        shown = names if self.view.everything or count <= _NAMED else names[: _NAMED - 1]
        return ", ".join([*shown, *[f"{count - len(shown):,} more"] * (count > len(shown))])

    def _rules(self) -> list[Block]:
        """A column for each report or, if there are many, for each rule."""
        decided, reports = self.decided, self.view.cut(self.reports)
        rules = [(c.update.name, c.play.rule, c.play.optimal) for c in decided.conducts if c.play]
        rules += [] if isinstance(decided.minimax, str) else [("minimax rule", decided.minimax.rule, True)]
        cells = [[name, *(self._mixture(rule, report, own) for report in reports)] for name, rule, own in rules]
        names = [self.labels[report] for report in reports]
        if len(reports) <= _SIDE_BY_SIDE:
            return [Table(["rule", *(f"given {name}" if len(names) > 1 else "choice" for name in names)], cells)]
        blocks, hidden = list[Block](), len(self.reports) - len(reports)
        for start in range(0, len(cells), _RULE_COLUMNS):
            header, *rows = zip(["given", *names], *cells[start : start + _RULE_COLUMNS], strict=True)
            blocks.append(Table(header, rows, hidden))
        return blocks

    def _criteria(self, before: Standing) -> list[Block]:
        assert self.decided.criteria is not None
        reports = self.reports if len(self.reports) > 1 else []
        shown = reports if self.view.everything else reports[: _SIDE_BY_SIDE - 1]
        titles = ["before a report" if reports else "choice", *(f"given {self.labels[report]}" for report in shown)]
        cheap = len(reports) <= _SURVEYED and self.decided.criteria.boxes is not None
        standings = self.decided.criteria.given(reports if cheap else shown)
        columns, blocks = list(zip(titles, [before, *standings], strict=False)), list[Block]()
        for start in range(0, len(columns), _SIDE_BY_SIDE):
            blocks += self._standings(columns[start : start + _SIDE_BY_SIDE], bool(reports))
        if len(shown) < len(reports):
            undecided = sum(standing.reason is not None for standing in standings[len(shown) :])
            state = f", {undecided:,} of them partly undecided" if undecided else ""
            state = state if len(standings) == len(reports) else ", not worked out"
            more = f"and {count_of(len(reports) - len(shown), 'more report')}{state} (--all shows them)"
            blocks.append(say(Span(more, "warn" if undecided else "dim")))
        return blocks

    def _standings(self, columns: Sequence[tuple[str, Standing]], by_report: bool) -> list[Block]:
        titles, standings = zip(*columns, strict=True)
        ranges = [
            [name, *(self._action(standing, action) for standing in standings)]
            for action, name in enumerate(self.figures.actions)
        ]
        choices = [[key, *(self._choice(standing, key) for standing in standings)] for key in CRITERIA]
        blocks: list[Block] = [
            self.view.table(["action", *(titles if by_report else [self.figures.sense])], ranges, _ACTION_ROWS),
            Table(["criterion", *titles], choices),
        ]
        reasons = dict.fromkeys(standing.reason for standing in standings if standing.reason)
        return blocks + [say(judged("undecided", ": "), f"{reason}.") for reason in reasons]

    def _action(self, standing: Standing, action: int) -> str | Span:
        if standing.lower is None or standing.upper is None:
            return judged("undecided")
        return self._range((standing.lower[action], standing.upper[action]), self.solver.credal.exact)

    def _choice(self, standing: Standing, criterion: str) -> str | Span:
        if (chosen := standing.choices.get(criterion)) is None:
            return judged("undecided")
        if not chosen:
            return Span("no reference", "dim")
        if len(chosen) == len(self.figures.actions) > 2:
            return "any"
        return self._names([self.figures.actions[action] for action in chosen], len(chosen))
