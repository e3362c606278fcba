"""Which distribution `safeprob simulate` plays, its own choice or a given one, and whether the spec allows it."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.simulate.result import Selector, SelectorKind
from safeprob_cli.compile.given_selector import read_selector, without_selector
from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.choices import fill_evenly
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import KeyPath, UndecidedError, refuse
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.numerics.indexing import distinct, first_of, marks, scattered
from safeprob_cli.numerics.ratios import Ratios, filled, total
from safeprob_cli.updates.averages import ROUNDING
from safeprob_cli.updates.safety import Assessment, assess

MissedLine = tuple[KeyPath, Fraction]
"""A line of the spec, and by how much it is missed."""


class PlayedMember(NamedTuple):
    kind: SelectorKind
    member: Member
    asked: int
    """The task whose rounds count; ANY_TASK where all do."""
    exact: bool
    against: Assessment | None = None
    """Whose counterexample it is."""
    from_reference: bool = False
    inside: bool | None = True
    """Whether it lies in the credal set."""
    breaks: KeyPath = ()
    reason: str | None = None
    """Why `inside` is undecided."""


def choose_game(solver: ProblemSolver, result: Assessment) -> PlayedMember:
    """Unless the spec has only one, the member that is hardest on this update, or else on naive."""
    credal, key = solver.credal, solver.credal.key(result.task)
    most_asked = credal.maximize({key: filled(solver.problem.reports.cells, 1)})
    if _is_pinned(solver, result.task):
        return PlayedMember("spec", most_asked, key, credal.exact)
    against = result if result.counterexample else assess(solver, solver.problem.updates[0], result.task)
    if against.counterexample is not None:
        return PlayedMember("counterexample", against.counterexample.member, key, credal.exact, against)
    return PlayedMember("member", _mixed(solver, key, most_asked) if credal.convex else most_asked, key, credal.exact)


def _is_pinned(solver: ProblemSolver, task: int) -> bool:
    try:
        return is_single(solver.credal, task)
    except UndecidedError:  # Only a task selector with many choices reaches a limit.
        return False


def _mixed(solver: ProblemSolver, key: int, member: Member) -> Member:
    """With two opposite vertices, so that more reports occur than at any one."""
    gains = scattered(solver.problem.reports.cells, 4)
    one, other = (solver.credal.maximize({key: sign * gains}) for sign in (1, -1))
    return one.mixed(other, Fraction(1, 2)).mixed(member, Fraction(1, 3))


def given_game(solver: ProblemSolver, task: int, selector: Selector) -> PlayedMember:
    """The one distribution that a given selector describes, and whether the spec allows it."""
    if selector == "uniform":
        game = _most_even(solver, without_selector(solver.problem), task, "uniform")
    else:
        with read_selector(solver.problem, *selector) as problem:
            game = _most_even(solver, problem, task, "given")
    try:
        broken = broken_line(solver, game.member, game.exact)
    except UndecidedError as error:
        return game._replace(inside=None, reason=str(error))
    return game._replace(inside=broken is None, breaks=broken or ())


def _most_even(solver: ProblemSolver, problem: Problem, task: int, kind: SelectorKind) -> PlayedMember:
    """`problem` is the solver's, with the selector's keys. Whatever is still open is shared as evenly as it can be."""
    assumed = bool(problem.assumptions)
    if assumed:
        mass = _assumed_mass(problem)
    else:
        weights = problem.marginal.low if problem.marginal.known else solver.family.reference.weights
        selector, outcome = problem.message_selector, problem.reports.cell_outcome
        whole = total(weights[marks(outcome, len(weights))])
        mass = fill_evenly(selector.low, selector.high, selector.scale, outcome).reduced() * Ratios(
            weights[outcome], whole
        )
    by_task = not (problem.task_selector.idle and solver.problem.task_selector.idle)
    from_reference = not assumed and not problem.marginal.known
    exact = not from_reference or solver.family.reference.exact
    member, asked = Member(mass, _asked(solver, problem, mass)), task if by_task else solver.credal.key(task)
    return PlayedMember(kind, member, asked, exact, None, from_reference)


def _assumed_mass(problem: Problem) -> Ratios:
    for statement in problem.assumptions:
        if statement.mentions_task:
            raise refuse("say how tasks are chosen under `task_selector`", statement.path)
    credal = ProblemSolver(problem).credal
    if not is_single(credal):
        hint = "to narrow the credal set and play its counterexample, use --set"
        raise refuse("these assumptions leave more than one selector", ("assume",), hint, on_key=True)
    return credal.maximize({ANY_TASK: filled(problem.reports.cells, 0)}).mass


def _asked(solver: ProblemSolver, problem: Problem, mass: Ratios) -> Callable[[int], Ratios]:
    asking = TaskSelection(problem.task_selector, solver.credal.engine)
    rules, tasks = asking.low.shape
    chances = fill_evenly(asking.low.ravel(), asking.high.ravel(), asking.scale, np.repeat(np.arange(rules), tasks))

    def asked(task: int) -> Ratios:
        if task in asking.when:
            return mass * asking.when[task]
        return mass if task == ANY_TASK else mass * chances[asking.row * tasks + task]

    return asked


def is_single(credal: CredalSet, task: int = ANY_TASK) -> bool:
    """As far as the cells and this task go. Two members give arbitrary gains one total with chance at most 2^-32."""
    gains = scattered(len(credal.cell_report), 4)
    return all(
        credal.maximize({key: gains}).value({key: gains}) == credal.maximize({key: -gains}).value({key: gains})
        for key in dict.fromkeys([ANY_TASK, credal.key(task)])
    )


def broken_line(solver: ProblemSolver, member: Member, exact: bool) -> KeyPath | None:
    """A line of the spec that the distribution breaks, if there is one."""
    rounded = False
    for find in (_linear, _bias, _tasks):
        for path, miss in find(solver, member):
            if miss > (0 if exact and solver.credal.exact else SLACK):
                return path
            rounded |= miss > 0
    if rounded:
        raise UndecidedError(ROUNDING)
    return None


def _linear(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    constraints = solver.family.constraints
    columns = [member.mass]
    if constraints.with_tasks:
        columns += [member.asked(task) for task in range(len(solver.problem.tasks))]
    point = Ratios.joined(columns).fractions()
    return ((path, row.miss(point)) for path, rows in constraints.lines.items() for row in rows)


def _bias(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    bias, reports, family = solver.problem.message_selector.bias, solver.problem.reports, solver.family
    if bias is None:
        return
    odds = family.cell_odds
    cells = np.flatnonzero(odds > 0)
    tilts: dict[int, list[Fraction]] = {}
    own_tilts = member.mass[cells].over(Ratios(odds[cells])).fractions()
    for report, tilt in zip(reports.cell_report[cells].tolist(), own_tilts, strict=True):
        tilts.setdefault(report, []).append(tilt)
    for own in filter(any, tilts.values()):
        yield ("message_selector", "bias"), 1 - bias * min(own) / max(own)


def _tasks(solver: ProblemSolver, member: Member) -> Iterator[MissedLine]:
    selector, cells = solver.problem.task_selector, np.flatnonzero(member.mass.num)
    asking = TaskSelection(selector, solver.credal.engine)
    classes, place = distinct(cells if selector.tie is None else selector.tie[cells])
    for task in selector.options:
        chance = member.asked(task)[cells].over(member.mass[cells])
        low, high = (Ratios(end[cells], selector.scale) for end in asking.range(task))
        first = chance[first_of(place, len(classes))[place]]
        for miss in (low - chance, chance - high, chance - first, first - chance):
            yield ("task_selector",), miss.at(miss.argmax())
