"""The JSON of `safeprob decide`."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from safeprob_cli.commands.decide.analysis import Conduct, Decided, Decisions
from safeprob_cli.commands.decide.beliefs import occurring
from safeprob_cli.commands.decide.criteria import CRITERIA, Standing
from safeprob_cli.commands.decide.figures import Figures
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.commands.shared.members import joint_rows
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import Scoring
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.report.view import Json, View
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import expected

MAX_RULE_ENTRIES = 500_000
"""The marginal of a large task, written again for each report, can take gigabytes."""


def _entries(rule: Forecast, reports: list[int]) -> int:
    return int(np.bincount(rule.row_group, minlength=rule.groups)[rule.group[reports]].sum())


def decide_fields(found: Decisions, view: View) -> dict[str, Any]:
    decisions = [_Fields(found.solver, decided, view).decision() for decided in found.decided]
    return {"decisions": decisions, "assumptions": assumptions(found.solver, deciding=True)}


class _Fields:
    def __init__(self, solver: ProblemSolver, decided: Decided, view: View) -> None:
        self.solver, self.decided, self.view, self.figures = solver, decided, view, Figures(decided.stakes)
        self.labels, self.reports = solver.problem.reports.labels, np.flatnonzero(occurring(solver)).tolist()

    def decision(self) -> dict[str, Any]:
        decided, choice = self.decided, self.decided.decision.choice
        fields: dict[str, Any] = {
            "name": decided.decision.name,
            "kind": ("kelly" if choice.odds else str(choice.loss)) if isinstance(choice, Scoring) else "actions",
            "sense": self.figures.sense,
        }
        fields |= {"actions": {}, "criteria": {}} if decided.before is None else self._standing(decided.before)
        if not self.view.brief:
            standings = [] if decided.criteria is None else decided.criteria.given(self.reports)
            fields["given"] = {self.labels[r]: self._standing(s) for r, s in zip(self.reports, standings, strict=False)}
        fields["updates"] = {conduct.update.name: self._conduct(conduct) for conduct in decided.conducts}
        if isinstance(decided.minimax, str):
            return fields | {"minimax": {"value": None, "rule": None, "reason": decided.minimax}}
        value, rule, _ = decided.minimax
        exact = rule.exact and isinstance(value, Fraction)
        minimax = {"value": self._number(value, exact), "exact": exact, "rule": self._chances(rule)}
        return fields | {"minimax": minimax}

    def _number(self, loss: Number, exact: bool = True) -> Json:
        return self.view.json(self.figures.own(loss), exact)

    def _range(self, losses: tuple[Number, Number] | None, exact: bool = True) -> dict[str, Json]:
        lower, upper = (None, None) if losses is None else self.figures.ends(losses)
        return {"lower": self.view.json(lower, exact), "upper": self.view.json(upper, exact)}

    def _standing(self, standing: Standing) -> dict[str, Any]:
        names, exact, choices = self.figures.actions, self.solver.credal.exact, standing.choices
        ranges: list[tuple[Number, Number] | None] = [None] * len(names)
        if standing.lower is not None and standing.upper is not None:
            ranges = list(zip(standing.lower, standing.upper, strict=True))
        means = [self._number(mean, standing.expected_exact) for mean in standing.expected or ()]
        fields = {
            "actions": {name: self._range(ends, exact) for name, ends in zip(names, ranges, strict=True)},
            "criteria": {key: [names[a] for a in choices[key]] if key in choices else None for key in CRITERIA},
            "expectations": dict(zip(names, means, strict=True)) if means else None,
            "exact": exact,
            "expectations_exact": standing.expected_exact,
        }
        return fields if standing.reason is None else fields | {"reason": standing.reason}

    def _by_report(self, rule: Forecast, write: Callable[[Sequence[str], slice], Any]) -> dict[str, Any]:
        """For the reports that can occur and have a prediction."""
        starts, groups = starts_of(rule.row_group, rule.groups).tolist(), rule.group.tolist()
        name = cache(self.figures.name)

        @cache
        def own(group: int) -> Any:
            rows = slice(starts[group], starts[group + 1])
            return write(list(map(name, rule.row_value[rows].tolist())), rows)

        return {self.labels[report]: own(groups[report]) for report in self.reports if own(groups[report])}

    def _chances(self, rule: Forecast) -> dict[str, Any]:
        chances = self.view.json_all(rule.probability, rule.exact)
        return self._by_report(rule, lambda names, rows: dict(zip(names, chances[rows], strict=True)))

    def _conduct(self, conduct: Conduct) -> dict[str, Any]:
        play, safety = conduct.play, conduct.safety
        fields: dict[str, Any] = {"rule": None}
        if play is not None and not self.view.everything and _entries(play.rule, self.reports) > MAX_RULE_ENTRIES:
            fields["omitted"] = f"the rule has more than {MAX_RULE_ENTRIES:,} entries (--all writes them)"
        elif play is not None and self.figures.forecasts:
            fields = {} if self.view.brief else {"rule": self._chances(play.rule)}
        elif play is not None:
            fields["rule"] = self._by_report(play.rule, lambda names, _: names)
            if play.optimal:
                fields["chances"] = self._chances(play.rule)
        fields |= self._range(conduct.yields, safety.exact) | {
            "promised": self._range(conduct.promises, safety.exact),
            "decision_safety": safety.verdict,
            "minimax": conduct.minimax,
            "admissible": conduct.admissible,
            "exact": conduct.safety.exact,
            "counterexample": self._counterexample(conduct),
        }
        if play is not None and play.doubt is not None:
            fields["near_ties"] = [self.labels[report] for report in self.reports if play.doubt[report]]
        tolerated = self.view.json(safety.tolerated, safety.exact and play is not None and play.infinite is None)
        optional = {"tolerated": tolerated, "reason": safety.reason, "undecided": conduct.undecided}
        return fields | {key: value for key, value in optional.items() if value}

    def _counterexample(self, conduct: Conduct) -> dict[str, Any] | None:
        if (breach := conduct.safety.breach) is None or conduct.play is None:
            return None
        exact, problem = conduct.safety.exact and conduct.play.infinite is None, self.solver.problem
        fields: dict[str, Any] = {
            "promised": self._number(breach.promised, exact),
            "actual": self._number(expected(breach.mass, conduct.play.losses), exact),
        }
        if not self.view.brief:
            member = Member.of(breach.mass)
            fields["joint"] = joint_rows(problem, member, self.view, self.solver.credal.exact, by_task=False)
        return fields
