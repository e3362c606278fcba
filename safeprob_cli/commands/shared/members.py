"""A member of the credal set: in plain words, and as rows for scripts."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.labels import mention, quote
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.model.space import Grid, Variable, row_part
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import distinct, marks, starts_of
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, total
from safeprob_cli.report.view import View, listing

_CLAUSES = 3
_NAMED = 4
"""One more than a list shows before it counts the rest."""


def joint_rows(
    problem: Problem, member: Member, view: View, exact: bool, by_task: bool | None = None
) -> list[dict[str, Any]]:
    """The cells with mass, by outcome. By default they carry their task unless the task selector is `fixed`."""
    by_task = not problem.task_selector.fixed if by_task is None else by_task
    reports, rows = problem.reports, []
    for task in range(len(problem.tasks)) if by_task else [ANY_TASK]:
        mass = member.asked(task)
        cells = np.flatnonzero(mass.num)
        extra = {} if task == ANY_TASK else {"task": problem.tasks[task].name}
        columns = reports.cell_outcome[cells].tolist(), reports.cell_report[cells].tolist()
        for outcome, report, chance in zip(*columns, view.json_all(mass[cells], exact), strict=True):
            row = {"outcome": problem.outcomes.name(outcome), "report": reports.labels[report]}
            rows.append(((outcome, report), row | extra | {"probability": chance}))
    return [row for _, row in sorted(rows, key=lambda entry: entry[0])]


def name_reports(problem: Problem, reports: Indices) -> str:
    labels = problem.reports.labels
    if len(reports) == len(labels) > 1:
        return "any report"
    return listing([labels[report] for report in reports[:_NAMED].tolist()], "or", total=len(reports))


def suppose(
    problem: Problem,
    member: Member,
    focus: Mask,
    view: View,
    exact: bool,
    task: int = ANY_TASK,
    about: Sequence[Variable] = (),
) -> str:
    """A sentence on what a member does about the reports in `focus`, and about asking a task."""
    words = _Words(problem, member, focus, view, exact)
    if problem.observed is not None:
        clauses = words.fillings(about or problem.outcomes.variables)
    else:
        clauses = ([] if problem.marginal.known else [words.marginal()]) + words.sendings()
    clauses += [] if task == ANY_TASK else words.askings(task)
    if not clauses:
        return "The spec leaves nothing open here."
    return f"Suppose that {'; '.join(clauses)}."


class _Words:
    def __init__(self, problem: Problem, member: Member, focus: Mask, view: View, exact: bool) -> None:
        self.problem, self.member, self.focus, self.view, self.exact = problem, member, focus, view, exact
        self.report, self.outcome = problem.reports.cell_report, problem.reports.cell_outcome
        self.mass, self.sent = member.mass, member.mass.num > 0

    def _name(self, outcome: int) -> str:
        return mention(self.problem.outcomes.name(outcome))

    def _names(self, outcomes: Indices) -> str:
        return listing([self._name(outcome) for outcome in outcomes[:_NAMED].tolist()], "or", total=len(outcomes))

    def _cases(self, outcomes: Indices, chosen: Indices) -> str:
        """Some of these outcomes, by the few variables that set them apart where that is possible."""
        variables, wanted = self.problem.outcomes.variables, marks(chosen, len(outcomes))
        if len(variables) == 1 or wanted.all():
            return self._names(outcomes[chosen])
        codes = {index: variable.of(outcomes) for index, variable in enumerate(variables)}
        fits = {index: marks(own[wanted], len(variables[index].labels))[own] for index, own in codes.items()}
        if (np.all(list(fits.values()), axis=0) != wanted).any():
            return self._names(outcomes[chosen])
        for index in reversed(codes):
            others = [mask for other, mask in fits.items() if other != index]
            if others and (np.all(others, axis=0) == wanted).all():
                del fits[index]
        parts = []
        for index in fits:
            labels = distinct(codes[index][wanted])[0].tolist()
            names = [quote(variables[index].labels[code]) for code in labels[:_NAMED]]
            parts.append(f"{quote(variables[index].name)}={'|'.join(names + ['...'] * (len(labels) > _NAMED))}")
        return mention(", ".join(parts))

    def _often(self, chance: Fraction) -> str:
        return (
            "always" if chance == 1 else "never" if chance == 0 else f"with chance {self.view.text(chance, self.exact)}"
        )

    def _shares(self, name: Callable[[int], str], outcomes: Indices, chances: Ratios) -> str:
        order = np.argsort(-chances.floats(), kind="stable")[:_NAMED].tolist()
        parts = [f"{mention(name(outcomes.item(i)))} ({self.view.text(chances.at(i), self.exact)})" for i in order]
        return listing(parts, total=len(outcomes))

    def marginal(self) -> str:
        outcomes, place = distinct(self.outcome[self.sent])
        if len(outcomes) == 1:
            return f"the outcome is always {self._names(outcomes)}"
        chances = self.mass[self.sent].sums(place, len(outcomes))
        return f"the outcomes are {self._shares(self.problem.outcomes.name, outcomes, chances)}"

    def fillings(self, about: Sequence[Variable]) -> list[str]:
        """What the commonest reports that leave something open truly hide, as far as these variables go."""
        observed, reports = self.problem.observed, self.problem.reports
        assert observed is not None
        chosen = np.flatnonzero(self.focus & (reports.sizes > 1) & (observed.counts > 0))
        starts = starts_of(self.report, len(reports.labels))
        alike: dict[str, tuple[Grid, list[Indices]]] = {}
        for report in chosen.tolist():
            cells = np.arange(starts[report], starts[report + 1])
            codes = [distinct(variable.of(self.outcome[cells]))[0].tolist() for variable in about]
            name = ", ".join(map(_short_part, about, codes)) if observed.accounting else reports.labels[report]
            left_open = Grid(tuple(variable for variable, own in zip(about, codes, strict=True) if len(own) > 1))
            if left_open.variables:
                alike.setdefault(name, (left_open, []))[1].append(cells[self.sent[cells]])
        groups = [(name, grid, np.concatenate(parts)) for name, (grid, parts) in alike.items()]
        groups.sort(key=lambda group: -round(float(self.mass[group[2]].floats().sum()), 12))
        clauses = []
        for name, grid, cells in groups[:_CLAUSES]:
            count = total(observed.counts[distinct(self.report[cells])[0]])
            values, place = distinct(grid.of(self.outcome[cells]))
            shares = self.mass[cells].sums(place, len(values)) * Fraction(total(observed.counts), count)
            named = grid.assignment if len(self.problem.outcomes.variables) > 1 else grid.name
            truth = (
                f"only {mention(named(values.item(0)))}" if len(values) == 1 else self._shares(named, values, shares)
            )
            clauses.append(f"{mention(name)} (count {short(Fraction(count, observed.scale), 10)}) hides {truth}")
        rest = len(groups) - len(clauses)
        return clauses + [f"and so on for {rest:,} more"] * (rest > 0)

    def sendings(self) -> list[str]:
        """How often the outcomes that have a choice send a report in focus."""
        size, inside = self.problem.outcomes.size, self.focus[self.report]
        free = (
            marks(self.outcome[inside], size)
            & marks(self.outcome[~inside], size)
            & marks(self.outcome[self.sent], size)
        )
        cells = np.flatnonzero(free[self.outcome])
        outcomes, place = distinct(self.outcome[cells])
        part, whole = ((self.mass[cells] * mask[cells]).sums(place, len(outcomes)) for mask in (inside, self.sent))
        clauses, sent = [], self.sent[cells]
        for chance, group in _by_chance(part, whole):
            own = marks(group, len(outcomes))[place]
            there, elsewhere = (self._messages(cells[own & side]) for side in (inside[cells], sent & ~inside[cells]))
            if chance == 0 and len(elsewhere) == 1:
                message = f"always {self._one_of(elsewhere)}"
            elif chance == 0:
                message = f"never {self._one_of(there)}"
            else:
                used = self._one_of(self._messages(cells[own & sent & inside[cells]]))
                message = f"always {used}" if chance == 1 else f"{used} {self._often(chance)}"
            clauses.append(f"for {self._cases(outcomes, group)} the message is {message}")
        if clauses and len(self.problem.outcomes.variables) > 1 and len(outcomes) > 1:
            clauses[0] = f"wherever there is a choice, {clauses[0]}"
        return _first_few(clauses)

    def _messages(self, cells: Indices) -> Indices:
        return distinct(self.problem.reports.message[self.report[cells]])[0]

    def _one_of(self, messages: Indices) -> str:
        names = [mention(self.problem.reports.messages[message]) for message in messages[:_NAMED].tolist()]
        return listing(names, "or", total=len(messages))

    def askings(self, task: int) -> list[str]:
        cells = np.flatnonzero(self.focus[self.report] & self.sent)
        outcomes, place = distinct(self.outcome[cells])
        part, whole = (mass[cells].sums(place, len(outcomes)) for mass in (self.member.asked(task), self.mass))
        groups = _by_chance(part, whole)
        cases = [f"{self._often(chance)} for {self._cases(outcomes, group)}" for chance, group in groups]
        if len(groups) < 2:
            return []
        return [f"{mention(self.problem.tasks[task].name)} is asked {', and '.join(_first_few(cases))}"]


def _short_part(variable: Variable, codes: Sequence[int]) -> str:
    """Like a part of a row's name, with a long run of labels as a range."""
    if _NAMED <= len(codes) < len(variable.labels) and codes[-1] - codes[0] + 1 == len(codes):
        return f"{row_part(variable, codes[:1])}..{quote(variable.labels[codes[-1]])}"
    return row_part(variable, codes)


def _by_chance(part: Ratios, whole: Ratios) -> list[tuple[Fraction, Indices]]:
    """The first few distinct values of part / whole, from the greatest down, and where each occurs."""
    chances = part.over(whole)
    levels, place = distinct(-chances.floats())
    groups = [np.flatnonzero(place == level) for level in range(min(len(levels), _CLAUSES + 1))]
    return [(chances.at(group.item(0)), group) for group in groups]


def _first_few(clauses: list[str]) -> list[str]:
    return clauses[:_CLAUSES] + ["so on for the rest"] * (len(clauses) > _CLAUSES)
