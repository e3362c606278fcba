"""Decision safety: whether an update's rule yields what the update promises (Grünwald, "Safe probability", 2018).

`safe` is equality under every member, and `conservative` is the one-sided version. `SafetyVersion` says what the
promise is averaged over.
"""

from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.policy import TIE, Policy, absolute, allowances, floored
from safeprob_cli.commands.decide.result import SafetyVersion
from safeprob_cli.credal.rules.judged_cases import JudgedCases, JudgedMember
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import cite
from safeprob_cli.model.problem import CellMean, Pretence, Robust, Task, Update
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Ratios, times, total
from safeprob_cli.updates.sampling import BY_CHANCE, asked_cells
from safeprob_cli.updates.scoring import as_floats, best_member, expected, silent_reports, worst_member

Promise = Ratios | Fraction
"""By cell, to be averaged under a member; or one number, from an update with a joint of its own."""

_WORSE, _BETTER = 1, -1
"""The two sides on which a loss can miss its promise."""


class Judgement(NamedTuple):
    """The decision safety of one update. Figures are losses."""

    verdict: Verdict
    never_worse: bool | None = None
    """Which can be known where `safe` and `conservative` cannot be told apart."""
    reason: str | None = None
    promise: Promise | None = None
    breach: JudgedMember | None = None
    """A member under which the rule falls short."""
    exact: bool = False
    """Whether the rule, its promise and the credal set all are."""
    tolerated: Fraction | None = None
    """The greatest miss that the verdict lets pass, if it is more than rounding."""


def has_own_joint(cases: JudgedCases, update: Update) -> bool:
    """Whether the update gives chances to the reports too. A pretence says nothing of when a task is asked."""
    return isinstance(update.rule, Robust) or (isinstance(update.rule, Pretence) and not cases.selective)


def promised_under(promise: Promise, mass: Ratios) -> Fraction:
    return promise if isinstance(promise, Fraction) else (mass * promise).total()


def judge(cases: JudgedCases, update: Update, task: Task, policy: Policy, version: SafetyVersion) -> Judgement:
    """The decision safety of the policy that an update's predictions for a task lead to. Raises UndecidedError."""
    silent = silent_reports(cases, policy.rule)
    if silent.any():
        report = cite(cases.problem.reports.labels[int(silent.argmax())])
        return Judgement(Verdict.UNSAFE, False, f"there is no prediction for {report}, which can occur")
    check = _PromiseCheck(cases, update, task, policy, version)
    return check.judgement() if cases.problem.sampled is None else check.with_sampling_error(check.judgement())


class _Miss(NamedTuple):
    """The answer for one side of the promise."""

    within: bool | None
    """Whether every member's miss is tolerated. None where rounding would decide."""
    member: JudgedMember | None = None
    """One whose miss is not."""
    tolerated: Fraction = Fraction(0)


class _PromiseCheck:
    def __init__(self, cases: JudgedCases, update: Update, task: Task, policy: Policy, version: SafetyVersion) -> None:
        self.cases, self.update, self.task, self.policy, self.version = cases, update, task, policy, version
        self.by_own_joint = version is SafetyVersion.JOINT and has_own_joint(cases, update)
        self.exact = policy.rule.exact and cases.exact
        self.promise = self._promise_of(policy)
        if self.by_own_joint and isinstance(update.rule, Pretence):
            self.exact = self.exact and cases.solver.family.reference.exact

    def judgement(self) -> Judgement:
        policy, labels = self.policy, self.cases.problem.reports.labels
        found = Judgement(Verdict.UNSAFE, False, promise=self.promise, exact=self.exact)
        ruin = self._ruin()
        if ruin is not None:
            return found._replace(breach=ruin[0], reason=ruin[1])
        if self.version is SafetyVersion.JOINT and not self.by_own_joint:
            self._require_one_promise()

        least_loss = policy.loss if policy.least_loss is None else policy.least_loss
        worse = _Miss(True) if policy.optimal else self._miss(least_loss, _WORSE)
        if worse.within is False:
            return found._replace(breach=worse.member)

        found = found._replace(verdict=Verdict.UNDECIDED, never_worse=None, tolerated=worse.tolerated or None)
        if policy.near_ties is not None and (policy.near_ties & self.cases.occurring).any():
            report = cite(labels[int((policy.near_ties & self.cases.occurring).argmax())])
            return found._replace(reason=f"given {report}, rounding decides which actions are best")

        better = self._miss(policy.loss, _BETTER) if worse.within else _Miss(None)
        found = found._replace(never_worse=worse.within, tolerated=max(worse.tolerated, better.tolerated) or None)
        if better.within is None:
            return found._replace(reason="it misses its promise by so nearly the tolerance that rounding would decide")
        return found._replace(verdict=Verdict.SAFE if better.within else Verdict.CONSERVATIVE)

    def with_sampling_error(self, found: Judgement) -> Judgement:
        """What is left of the sample's verdict. Raises UndecidedError."""
        problem, policy, sampled = self.cases.problem, self.policy, self.cases.problem.sampled
        if sampled is None or found.verdict is Verdict.UNDECIDED or found.reason is not None:
            return found._replace(never_worse=found.never_worse and None)
        unproven = Judgement(Verdict.UNPROVEN, False, BY_CHANCE, self.promise, exact=self.exact)
        cells, reports = asked_cells(self.cases.solver, self.cases.task), problem.reports
        is_open = ~policy.rule.predicts[policy.rule.group[reports.cell_report]] | np.isinf(as_floats(policy.losses))
        has_unlisted = (problem.live & ~marks(reports.cell_outcome, problem.outcomes.size)).any()
        if found.breach is None and (is_open[cells].any() or has_unlisted):
            return unproven  # What the sample did not show has a loss that nothing here limits.

        def beyond_allowance(side: int) -> tuple[float, float]:
            """The upper limit, and how far chance can move the sample's figure."""
            excess = side * (policy.loss - self.promise).floats() - self._allowances[0].floats()
            size = float(np.abs(excess[cells]).max()) or 1.0
            ends = float(excess[cells].min()) / size, float(excess[cells].max()) / size
            limits, margin = sampled(CellMean(excess / size, cells, ends), 1)
            return limits[1] * size, margin * size

        upper, margin = beyond_allowance(_WORSE)
        if found.breach is not None:
            in_sample, _ = self._furthest(policy.loss - self._allowances[0], self.promise, _WORSE)
            return found if in_sample > margin else unproven
        if upper > 0:
            return unproven
        return found if beyond_allowance(_BETTER)[0] <= 0 else found._replace(verdict=Verdict.CONSERVATIVE)

    def _promise_of(self, policy: Policy) -> Promise:
        cases, reports, rule = self.cases, self.cases.problem.reports, self.update.rule
        by_report = policy.promise if policy.rule.exact and cases.exact else floored(policy.promise, policy.grain)
        if not self.by_own_joint:
            return by_report[reports.cell_report]
        if isinstance(rule, Pretence):
            weights = times(cases.solver.family.reference.weights[reports.cell_outcome], rule.chance)
            chances = Ratios(weights, max(total(weights), 1)).sums(reports.cell_report, len(by_report))
            return (chances * by_report).total()
        from safeprob_cli.updates.robust.optimal import optimal

        assert isinstance(rule, Robust)
        # Under zero-one loss the prediction is a guess and no belief, so the joint itself says what to expect.
        return (optimal(cases, self.task, rule.loss).joint * policy.loss).total()

    def _require_one_promise(self) -> None:
        """Without a joint of its own, an update makes one promise only if all members average its promises alike."""
        assert isinstance(self.promise, Ratios)
        least = promised_under(self.promise, best_member(self.cases, self.promise).mass)
        most = promised_under(self.promise, worst_member(self.cases, self.promise).mass)
        rounding = self.policy.noise if self.exact else max(abs(least), abs(most)) / TIE
        if most - least > rounding:
            raise UndecidedError("it has no joint of its own, and its promise varies with the chances of the reports")

    def _ruin(self) -> tuple[JudgedMember, str] | None:
        """A member under which the log loss is infinite, and why it is."""
        infinite, reports = self.policy.infinite, self.cases.problem.reports
        if infinite is None or not infinite.any():
            return None
        member = worst_member(self.cases, self.policy.losses)
        cells = np.flatnonzero(infinite & (member.mass.num > 0))[:1]
        if not len(cells):
            return None
        value = cite(self.task.values.name(self.task.at_cells(reports)[cells].item()))
        report = cite(reports.labels[reports.cell_report[cells].item()])
        return member, f"its worst case is infinite: after {report} it rules out {value}, which can happen"

    def _miss(self, loss: Ratios, side: int) -> _Miss:
        """Each member has its own allowance, so the greatest miss need not be the one that breaks it."""
        noise = self.policy.noise if self.exact else 0
        gap, member = self._furthest(loss, self.promise, side)
        if gap + noise <= 0:
            return _Miss(True)
        surely_allowed, maybe_allowed = self._allowances
        if gap - noise > (member.mass * maybe_allowed).total():
            return _Miss(False, member)
        beyond, other = self._furthest(loss - maybe_allowed * Fraction(side), self.promise, side)
        if beyond > noise:
            return _Miss(False, other)
        if not self.exact:
            beyond, _ = self._furthest(loss - surely_allowed * Fraction(side), self.promise, side)
        if beyond + noise > 0:
            return _Miss(True if self.exact and self._provably_never_passes(side) else None)
        more_than_rounding = gap > self.policy.noise and gap * TIE > abs(promised_under(self.promise, member.mass))
        return _Miss(True, tolerated=gap if more_than_rounding else Fraction(0))

    def _furthest(self, loss: Ratios, promise: Promise, side: int) -> tuple[Fraction, JudgedMember]:
        """How far the expected loss can lie on this side of the promise, and the member under which it does."""
        # One number can have thousands of digits, so it stays out of the cells.
        excess, constant = (loss, promise) if isinstance(promise, Fraction) else (loss - promise, 0)
        member = worst_member(self.cases, excess if side == _WORSE else -excess)
        return side * (Fraction(expected(member.mass, excess)) - constant), member

    def _provably_never_passes(self, side: int) -> bool:
        """Under a tolerance finer than the logarithms, try to prove that the loss never passes the promise at all."""
        corners = 0
        for corner in self.policy.enclosing():
            gap, _ = self._furthest(corner.loss, self._promise_of(corner), side)
            if gap > 0:
                return False
            corners += 1
        return corners > 0

    @cached_property
    def _allowances(self) -> tuple[Ratios, Ratios]:
        policy, sizes = self.policy, self.policy.sizes()
        if isinstance(self.promise, Fraction):
            # One promise for all reports also rests on their chances, so it can err by a share of how theirs differ.
            overall = Fraction(self.promise * policy.grain // 1, policy.grain)
            apart = floored(absolute(floored(policy.promise, policy.grain) - overall), policy.grain)
            sizes = sizes._replace(actual=sizes.actual + apart[self.cases.problem.reports.cell_report])
        return allowances(self.cases.solver, sizes, self.exact)
