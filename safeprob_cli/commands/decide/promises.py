"""Decision safety: whether an update's rule yields what the update promises (Grünwald, "Safe probability", 2018)."""

from collections.abc import Callable, Iterable
from fractions import Fraction
from functools import cache
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.allowance import Sizes, absolute, allowances, floored
from safeprob_cli.commands.decide.beliefs import TIE, occurring
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.labels import cite
from safeprob_cli.model.problem import Pretence, Robust, Task, Update
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Mask, Ratios, times, total
from safeprob_cli.updates.forecast import Forecast
from safeprob_cli.updates.scoring import Losses, expected, worst_member

GRAIN = 2**100
"""Inexact promises are rounded to this, as adding thousands of unrelated long fractions takes minutes."""


class Play(NamedTuple):
    """What an update does in one decision."""

    rule: Forecast
    """Its values are actions or, for a scoring rule, the task's."""
    loss: Ratios
    """At each cell."""
    promise: Ratios
    """For each report, the loss that the update expects."""
    sizes: Callable[[], Sizes]
    """What the tolerance is a share of."""
    grain: int = GRAIN
    """Finer for a table of small losses."""
    doubt: Mask | None = None
    """The reports for which rounding decides which actions tie."""
    least_loss: Ratios | None = None
    """At each cell, however those ties fall."""
    infinite: Mask | None = None
    """For logarithms, which `loss` and `promise` hold rounded: the cells at which the loss is infinite."""
    noise: Fraction = Fraction(0)
    """How far that rounding can move a difference."""
    enclosing: Callable[[], Iterable["Play"]] = tuple
    """Plays with a multiple of the unrounded one in their convex hull, if they can be found."""
    optimal: bool = False
    """Whether it is the worst-case optimal update for this very loss, which never loses more than its value."""

    @property
    def losses(self) -> Losses:
        return self.loss if self.infinite is None else np.where(self.infinite, np.inf, self.loss.floats())


Promise = Ratios | Fraction
"""By cell, to be averaged under a member; or one number, from an update with a joint of its own."""


class Breach(NamedTuple):
    """A member, by cell, under which the rule falls furthest short."""

    mass: Ratios
    promised: Fraction


class Safety(NamedTuple):
    verdict: Verdict
    never_worse: bool | None = None
    """Which can be known where `safe` and `conservative` cannot be told apart."""
    reason: str | None = None
    promise: Promise | None = None
    breach: Breach | None = None
    exact: bool = False
    """Whether the rule, its promise and the credal set all are."""
    tolerated: Fraction | None = None
    """The greatest miss that the verdict lets pass, if it is more than rounding."""


def _silent_report(solver: ProblemSolver, play: Play) -> int | None:
    """The first report that can occur and has no prediction."""
    silent = ~play.rule.predicts[play.rule.group]
    if silent.any() and (silent := silent & occurring(solver)).any():
        return int(silent.argmax())
    return None


def judge(solver: ProblemSolver, update: Update, task: Task, play: Play) -> Safety:
    reports = solver.problem.reports
    if (report := _silent_report(solver, play)) is not None:
        reason = f"there is no prediction for {cite(reports.labels[report])}, which can occur"
        return Safety(Verdict.UNSAFE, False, reason)
    promise, exact = _promise(solver, update, task, play)
    tolerated: list[Fraction] = []

    def promised(mass: Ratios) -> Fraction:
        return promise if isinstance(promise, Fraction) else (mass * promise).total()

    def safety(verdict: Verdict, never_worse: bool | None, reason: str | None = None) -> Safety:
        return Safety(verdict, never_worse, reason, promise, None, exact, max(tolerated, default=None))

    def unsafe(mass: Ratios, reason: str | None = None) -> Safety:
        return safety(Verdict.UNSAFE, False, reason)._replace(breach=Breach(mass, promised(mass)))

    if play.infinite is not None and play.infinite.any():
        mass = worst_member(solver, play.losses)
        if (ruin := play.infinite & (mass.num > 0)).any():
            value = cite(task.values.name(task.values.of(reports.cell_outcome[ruin]).item(0)))
            given = cite(reports.labels[reports.cell_report[ruin].item(0)])
            return unsafe(mass, f"its worst case is infinite: after {given} it rules out {value}, which can happen")

    allowed = cache(lambda: allowances(solver, _sizes(solver, play, promise), exact))

    def within(loss: Ratios, sign: int) -> tuple[bool | None, Ratios]:
        """Whether every member's miss on this side is tolerated, and a member under which it is not."""
        noise, (gap, mass) = play.noise if exact else 0, _furthest(solver, loss, promise, sign)
        if gap + noise <= 0:
            return True, mass
        inner, outer = allowed()
        if gap - noise > (mass * outer).total():
            return False, mass
        beyond, other = _furthest(solver, loss - outer * Fraction(sign), promise, sign)
        if beyond > noise:
            return False, other
        if inner is not outer:
            beyond = _furthest(solver, loss - inner * Fraction(sign), promise, sign)[0]
        if beyond + noise > 0:
            return _never_passes(solver, update, task, play, sign) if exact else None, mass
        if gap > play.noise and gap * TIE > abs(promised(mass)):
            tolerated.append(gap)
        return True, mass

    least_loss = play.loss if play.least_loss is None else play.least_loss
    never_worse, mass = (True, least_loss) if play.optimal else within(least_loss, 1)
    if never_worse is False:
        return unsafe(mass)
    if play.doubt is not None and (doubt := play.doubt & occurring(solver)).any():
        reason = f"given {cite(reports.labels[int(doubt.argmax())])}, rounding decides which actions are best"
        return safety(Verdict.UNDECIDED, None, reason)
    never_better = never_worse and within(play.loss, -1)[0]
    if never_better is None:
        reason = "it misses its promise by so nearly the tolerance that rounding would decide"
        return safety(Verdict.UNDECIDED, never_worse, reason)
    return safety(Verdict.SAFE if never_better else Verdict.CONSERVATIVE, True)


def _sizes(solver: ProblemSolver, play: Play, promise: Promise) -> Sizes:
    """One promise for all reports also rests on their chances, so it can err by a share of how far theirs differ."""
    sizes = play.sizes()
    if not isinstance(promise, Fraction):
        return sizes
    apart = absolute(floored(play.promise, play.grain) - Fraction(promise * play.grain // 1, play.grain))
    return sizes._replace(actual=sizes.actual + floored(apart, play.grain)[solver.problem.reports.cell_report])


def _furthest(solver: ProblemSolver, loss: Ratios, promise: Promise, sign: int) -> tuple[Fraction, Ratios]:
    """How far the loss can lie above (sign 1) or below (-1) the promise, and the member under which it does."""
    # One number can have thousands of digits, so it stays out of the cells.
    excess, constant = (loss, promise) if isinstance(promise, Fraction) else (loss - promise, 0)
    mass = worst_member(solver, excess if sign > 0 else -excess)
    return sign * (Fraction(expected(mass, excess)) - constant), mass


def _never_passes(solver: ProblemSolver, update: Update, task: Task, play: Play, sign: int) -> bool | None:
    """Under a tolerance finer than the logarithms, try to prove that the loss never passes the promise at all."""
    proved = None
    for corner in play.enclosing():
        if _furthest(solver, corner.loss, _promise(solver, update, task, corner)[0], sign)[0] > 0:
            return None
        proved = True
    return proved


def _promise(solver: ProblemSolver, update: Update, task: Task, play: Play) -> tuple[Promise, bool]:
    """With whether it is exact."""
    reports, rule, exact = solver.problem.reports, update.rule, play.rule.exact and solver.credal.exact
    promise = play.promise
    if not exact:
        promise = floored(promise, play.grain)
    if isinstance(rule, Pretence):
        reference = solver.family.reference
        weights = times(reference.weights[reports.cell_outcome], rule.chance)
        value = Ratios(weights, max(total(weights), 1)).sums(reports.cell_report, len(promise)) * promise
        exact = exact and reference.exact
    elif isinstance(rule, Robust):
        from safeprob_cli.updates.robust.optimal import optimal

        # Under zero-one loss the prediction is a guess and no belief, so the joint itself says what to expect.
        value = optimal(solver, task, rule.loss).joint * play.loss
    else:
        return promise[reports.cell_report], exact
    return value.total(), exact
