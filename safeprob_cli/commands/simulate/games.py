"""Which distribution `safeprob simulate` plays."""

from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.commands.simulate.membership import broken_line, is_single
from safeprob_cli.commands.simulate.result import SelectorKind
from safeprob_cli.commands.simulate.selectors import GivenMember
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import KeyPath, UndecidedError
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import scattered
from safeprob_cli.numerics.ratios import Ratios, filled
from safeprob_cli.updates.safety import Assessment, assess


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


def choose_game(solver: ProblemSolver, result: Assessment, selector: GivenMember | None) -> PlayedMember:
    """Unless one is given or the spec has only one, the member that is hardest on this update, or else on naive."""
    if selector is not None:
        return _given(solver, result.task, selector)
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

    def asked(task: int) -> Ratios:
        return (member.asked(task) + one.asked(task) + other.asked(task)) * Fraction(1, 3)

    return Member(asked(ANY_TASK), asked)


def _given(solver: ProblemSolver, task: int, selector: GivenMember) -> PlayedMember:
    member, by_task, from_reference, uniform = selector
    exact = not from_reference or solver.family.reference.exact
    asked = task if by_task else solver.credal.key(task)
    game = PlayedMember("uniform" if uniform else "given", member, asked, exact, None, from_reference)
    try:
        broken = broken_line(solver, member, exact)
    except UndecidedError as error:
        return game._replace(inside=None, reason=str(error))
    return game._replace(inside=broken is None, breaks=broken or ())
