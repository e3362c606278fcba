"""A problem together with its credal set: what every analysis starts from."""

import math
from fractions import Fraction

from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.protocol import Bounds, EmptyError
from safeprob_cli.credal.family import BiasFamily, CredalFamily
from safeprob_cli.credal.refusals import impossible_event
from safeprob_cli.model.problem import Problem, Task
from safeprob_cli.numerics.memory import Memory
from safeprob_cli.numerics.ratios import Indices

SLACK = Fraction(1, 10**6)
"""How far an optimiser's probability may be from the true one."""


def checked_credal_set(family: BiasFamily, bias: Fraction | None) -> CredalSet:
    """The family's set at this bias. Raises InputError if it is empty, or if an assumption is about no case."""
    try:
        credal = family.without_bias if bias is None else family.credal(bias)
    except EmptyError:
        from safeprob_cli.credal.conflict import explain_emptiness

        raise explain_emptiness(family) from None
    for statement in family.assumptions:
        for key, side in zip(("given", "versus"), statement.averages, strict=False):
            if not credal.greatest(side.denominator):
                raise impossible_event((*statement.path, key), among_several=len(family.assumptions) > 1)
    return credal


class ProblemSolver:
    """Raises InputError if the credal set is empty, so that nothing passes vacuously."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.family = problem, CredalFamily(problem)
        self.remember = Memory()
        self.credal = checked_credal_set(self.family, problem.message_selector.bias)

    def values(self, task: int) -> Indices:
        """The task's value at each cell."""
        return self.remember(("values", task), lambda: self.problem.cell_values(task))

    def bounds(self, task: int, group: Indices, work: float = math.inf) -> Bounds:
        """Of the task's values, given each of these groups of reports. `work` is as for `CredalSet.bounds`."""
        key = ("bounds", task, group.tobytes())
        return self.remember(key, lambda: self.credal.bounds(task, group, self.values(task), work))

    def known_bounds(self, key: int, task: Task, group: Indices) -> Bounds | None:
        """Those of a task, given the task `key` or ANY_TASK, if `bounds` has already worked them out."""
        for index, own in enumerate(self.problem.tasks):
            found = self.remember.known.get(("bounds", index, group.tobytes())) if own is task else None
            if isinstance(found, Bounds) and key == self.credal.key(index):
                return found
        return None

    def limits(self, exact: bool) -> tuple[Fraction, Fraction]:
        """A gap up to the first is within tolerance, and one past the second is not.

        Under a tolerance smaller than the slack, an inexact update passes if its rounded figures do.
        """
        tolerance, slack = self.problem.tolerance, 0 if exact else SLACK
        within = tolerance - slack if tolerance > 2 * slack else tolerance
        return within, tolerance + slack

    def tolerates(self, gap: Fraction, exact: bool) -> bool | None:
        """Whether a gap is within tolerance. None where rounding would decide."""
        within, past = self.limits(exact)
        if within < gap <= past:
            return None
        return gap <= within
