"""Which distribution `safeprob simulate` plays."""

from fractions import Fraction
from typing import Literal, NamedTuple

from safeprob_cli.analyses.focus import assessed
from safeprob_cli.analyses.safety import Result
from safeprob_cli.analyses.setting import Setting
from safeprob_cli.analyses.simulate.membership import broken_line, is_single
from safeprob_cli.analyses.simulate.selectors import Given
from safeprob_cli.errors import KeyPath, UndecidedError
from safeprob_cli.indexing import scattered
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.ratios import Ratios, filled
from safeprob_cli.solve.joint import Member

Kind = Literal["spec", "counterexample", "member", "uniform", "given"]


class Game(NamedTuple):
    kind: Kind
    member: Member
    asked: int
    """The task whose rounds count; ANY_TASK where all do."""
    exact: bool
    against: Result | None = None
    """Whose counterexample it is."""
    from_reference: bool = False
    inside: bool | None = True
    """Whether it lies in the credal set."""
    breaks: KeyPath = ()
    reason: str | None = None
    """Why `inside` is undecided."""


def choose_game(setting: Setting, result: Result, selector: Given | None) -> Game:
    """Unless one is given or the spec has only one, the member that is hardest on this update, or else on naive."""
    if selector is not None:
        return _given(setting, result.task, selector)
    credal, key = setting.credal, setting.credal.key(result.task)
    most_asked = credal.maximize({key: filled(setting.problem.reports.cells, 1)})
    if _is_pinned(setting, result.task):
        return Game("spec", most_asked, key, credal.exact)
    against = result if result.counterexample else assessed(setting, setting.problem.updates[0], result.task)
    if against.counterexample is not None:
        return Game("counterexample", against.counterexample.member, key, credal.exact, against)
    return Game("member", _mixed(setting, key, most_asked) if credal.convex else most_asked, key, credal.exact)


def _is_pinned(setting: Setting, task: int) -> bool:
    try:
        return is_single(setting.credal, task)
    except UndecidedError:  # Only a task selector with many choices reaches a limit.
        return False


def _mixed(setting: Setting, key: int, member: Member) -> Member:
    """With two opposite vertices, so that more reports occur than at any one."""
    gains = scattered(setting.problem.reports.cells, 4)
    one, other = (setting.credal.maximize({key: sign * gains}) for sign in (1, -1))

    def asked(task: int) -> Ratios:
        return (member.asked(task) + one.asked(task) + other.asked(task)) * Fraction(1, 3)

    return Member(asked(ANY_TASK), asked)


def _given(setting: Setting, task: int, selector: Given) -> Game:
    member, by_task, from_reference, uniform = selector
    exact = not from_reference or setting.family.reference.exact
    game = Game("uniform" if uniform else "given", member, task if by_task else ANY_TASK, exact, None, from_reference)
    try:
        broken = broken_line(setting, member, exact)
    except UndecidedError as error:
        return game._replace(inside=None, reason=str(error))
    return game._replace(inside=broken is None, breaks=broken or ())
