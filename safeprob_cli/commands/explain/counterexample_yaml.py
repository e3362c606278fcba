"""A member of the credal set as the keys of a spec that allow it alone."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from safeprob_cli.commands.shared.snippets import Tree, flow, scalar
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import Problem
from safeprob_cli.model.space import Variable
from safeprob_cli.numerals import MAX_CHARACTERS, MAX_DENOMINATOR_DIGITS
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.updates.chances import shares

MAX_STATEMENT_CELLS = 2 * 10**7
"""Of statements times cells. A spec with more would take too long to load."""
_LEAST_RANGE = 5

Choice = tuple[tuple[int, str], ...]
"""Options and their chances."""


def uses_assume(solver: ProblemSolver) -> bool:
    """A data file takes no rules, and rounded masses miss the counts; but what each report hides can be assumed."""
    observed = solver.problem.observed
    return observed is not None and (observed.accounting is not None or not solver.credal.exact)


def member_lines(solver: ProblemSolver, member: Member) -> Iterator[str]:
    """Lazily, so that a page can stop at what it has room for. Raises UndecidedError if no spec could load them."""
    problem = solver.problem
    if uses_assume(solver):
        yield "message_selector: unknown"
        yield from _assumptions(problem, member.mass)
    else:
        if not problem.marginal.known:
            yield from _marginal(problem, member.mass)
        yield from _message_selector(problem, member.mass)
        if problem.assumptions:  # The rest implies them, and their `given` may no longer happen.
            yield "assume: []"
    if not problem.task_selector.fixed and len(problem.tasks) > 1:
        yield from _task_selector(problem, member)


def _numbers(chances: Ratios, *, one_scale: bool = True) -> list[str]:
    texts, scale, limit = list(map(str, chances.fractions())), 1, 10**MAX_DENOMINATOR_DIGITS
    for denominator in set(chances.reduced().denominators().tolist()) if one_scale else ():
        if (scale := math.lcm(scale, denominator)) >= limit:
            break
    if scale >= limit or max(map(len, texts), default=0) > MAX_CHARACTERS:
        raise UndecidedError("its fractions are longer than a spec may hold")
    return texts


def _marginal(problem: Problem, mass: Ratios) -> Iterator[str]:
    marginal = mass.sums(problem.reports.cell_outcome, problem.outcomes.size)
    outcomes, table = np.flatnonzero(marginal.num), dict[str, Any]()
    for outcome, chance in zip(outcomes.tolist(), _numbers(marginal[outcomes]), strict=True):
        *outer, last = problem.outcomes.labels(outcome)
        level = table
        for label in outer:
            level = level.setdefault(label, {})
        level[last] = chance
    yield from ("marginal:", "  probabilities:")
    yield from (f"    {scalar(label)}: {flow(item)}" for label, item in table.items())


def _assumptions(problem: Problem, mass: Ratios) -> Iterator[str]:
    reports = problem.reports
    cells, chances = shares(mass, reports.cell_report)
    hidden = reports.sizes[reports.cell_report[cells]] > 1
    if int(hidden.sum()) * reports.cells > MAX_STATEMENT_CELLS:
        raise UndecidedError(f"it takes {hidden.sum():,} assumptions, too many to load at this size")
    yield "assume:" if hidden.any() else "assume: []"
    for cell, chance in zip(cells[hidden].tolist(), _numbers(chances[hidden], one_scale=False), strict=True):
        event = _event(problem, reports.cell_outcome[cell : cell + 1])
        yield f"  - given: {flow({'report': reports.labels[reports.cell_report.item(cell)]})}"
        yield from (f"    event: {flow(event)}", f"    equals: {chance}")


def _by_choice(entries: Iterable[tuple[int, int, str]]) -> dict[Choice, list[int]]:
    """From (chooser, option, chance) to those who choose alike."""
    chosen: dict[int, Choice] = {}
    for chooser, option, chance in entries:
        chosen[chooser] = (*chosen.get(chooser, ()), (option, chance))
    alike: dict[Choice, list[int]] = {}
    for chooser in sorted(chosen):
        alike.setdefault(chosen[chooser], []).append(chooser)
    return alike


def _rule(when: Tree | None, choice: Choice, names: Sequence[str]) -> list[str]:
    choose = f"choose: {flow({names[option]: chance for option, chance in choice})}"
    return [f"    - {choose}"] if when is None else [f"    - when: {flow(when)}", f"      {choose}"]


def _message_selector(problem: Problem, mass: Ratios) -> Iterator[str]:
    reports = problem.reports
    cells, chances = shares(mass, reports.cell_outcome)
    chooses = np.bincount(reports.cell_outcome)[reports.cell_outcome[cells]] > 1
    columns = reports.cell_outcome[cells[chooses]], reports.message[reports.cell_report[cells[chooses]]]
    rules = _by_choice(zip(columns[0].tolist(), columns[1].tolist(), _numbers(chances[chooses]), strict=True))
    yield from ("message_selector:", "  rules:") if rules else ("message_selector: unknown",)
    for choice, outcomes in rules.items():
        yield from _rule(_event(problem, np.array(outcomes)), choice, reports.messages.names)


def _task_selector(problem: Problem, member: Member) -> Iterator[str]:
    asked = [member.asked(task) for task in range(len(problem.tasks))]
    used = [np.flatnonzero(mass.num) for mass in asked]
    parts = [mass[cells].over(member.mass[cells]) for mass, cells in zip(asked, used, strict=True)]
    tasks = np.repeat(np.arange(len(used)), list(map(len, used))).tolist()
    rules = _by_choice(zip(np.concatenate(used).tolist(), tasks, _numbers(Ratios.joined(parts)), strict=True))
    *rare, commonest = sorted(rules, key=lambda choice: len(rules[choice]))
    names = [task.name for task in problem.tasks]
    yield from ("task_selector:", "  rules:")
    for choice in rare:
        yield from _rule(_cell_event(problem, np.array(rules[choice]), member.mass), choice, names)
    yield from _rule(None, commonest, names)


def _cell_event(problem: Problem, cells: Indices, mass: Ratios) -> Tree:
    """An event that holds at these cells, and at no other with mass."""
    reports, variables = problem.reports, problem.outcomes.variables
    others = (mass.num > 0) & ~marks(cells, reports.cells)
    if not marks(reports.cell_outcome[others], problem.outcomes.size)[reports.cell_outcome[cells]].any():
        return _event(problem, np.flatnonzero(np.bincount(reports.cell_outcome[cells])))
    split, report = marks(reports.cell_report[others], len(reports.labels)), reports.cell_report[cells]
    parts: list[dict[str, Tree]] = []
    for own in np.split(cells, np.flatnonzero(np.diff(report)) + 1):
        seen = reports.cell_report.item(own[0])
        boxes = _boxes(variables, reports.cell_outcome[own]) if split[seen] else [{}]
        parts += [{"report": reports.labels[seen]} | box for box in boxes]
    return parts[0] if len(parts) == 1 else parts


def _event(problem: Problem, outcomes: Indices) -> Tree:
    variables = problem.outcomes.variables
    if len(variables) == 1:
        return _labels(variables[0].labels, outcomes)
    boxes = _boxes(variables, outcomes)
    return boxes[0] if len(boxes) == 1 else boxes


def _boxes(variables: Sequence[Variable], outcomes: Indices) -> list[dict[str, Tree]]:
    """Outcomes in order, as a union of products. Labels that go with the same values of the rest are joined."""
    if not variables or len(outcomes) == variables[0].stride * len(variables[0].labels):
        return [{}]
    first = variables[0]
    codes, rest = np.divmod(outcomes, first.stride)
    starts = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    alike: dict[bytes, list[int]] = {}
    for run in map(slice, starts, starts[1:]):
        alike.setdefault(rest[run].tobytes(), []).append(codes.item(run.start))
    boxes = []
    for remainder, own in alike.items():
        labels = _labels(first.labels, np.array(own))
        head = {} if len(own) == len(first.labels) else {first.name: labels[0] if len(labels) == 1 else labels}
        boxes += [head | box for box in _boxes(variables[1:], np.frombuffer(remainder, dtype=rest.dtype))]
    return boxes


def _labels(labels: Labels, codes: Indices) -> list[str]:
    """With long runs as ranges, where those read back as meant."""
    starts = [0, *(np.flatnonzero(np.diff(codes) != 1) + 1).tolist(), len(codes)]
    listed, texts = codes.tolist(), list[str]()
    for run in map(listed.__getitem__, map(slice, starts, starts[1:])):
        text = f"{labels[run[0]]}..{labels[run[-1]]}"
        if len(run) >= _LEAST_RANGE and not labels.matches(text) and labels.span(text) == range(run[0], run[-1] + 1):
            texts.append(text)
        else:
            texts += [labels[code] for code in run]
    return texts
