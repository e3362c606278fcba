"""Conditional chances, under one member or under all."""

import numpy as np

from safeprob_cli.analyses.setting import Setting
from safeprob_cli.indexing import distinct
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.ratios import Indices, Ratios
from safeprob_cli.solve.joint import Bounds


def shares(mass: Ratios, block: Indices) -> tuple[Indices, Ratios]:
    """The places with mass, and each one's share of its block."""
    used = np.flatnonzero(mass.num)
    blocks, place = distinct(block[used])
    return used, mass[used].over(mass[used].sums(place, len(blocks))[place])


def bounds_asked_or_not(setting: Setting, task: int, group: Indices) -> Bounds:
    """Of a task's values given each group of reports, whichever task is asked."""
    if setting.credal.key(task) == ANY_TASK:
        return setting.bounds(task, group)
    return setting.credal.bounds(ANY_TASK, group, setting.values(task))
