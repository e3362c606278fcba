"""Conditional chances, under one member or under all."""

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Indices, Ratios


def shares(mass: Ratios, block: Indices) -> tuple[Indices, Ratios]:
    """The places with mass, and each one's share of its block."""
    used = np.flatnonzero(mass.num)
    blocks, place = distinct(block[used])
    return used, mass[used].over(mass[used].sums(place, len(blocks))[place])


def bounds_asked_or_not(solver: ProblemSolver, task: int, group: Indices) -> Bounds:
    """Of a task's values given each group of reports, whichever task is asked."""
    if solver.credal.key(task) == ANY_TASK:
        return solver.bounds(task, group)
    return solver.credal.bounds(ANY_TASK, group, solver.values(task))
