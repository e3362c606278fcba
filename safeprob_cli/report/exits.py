"""How a run went, as its exit code and as a word."""

from collections.abc import Iterable
from enum import IntEnum


class Exit(IntEnum):
    PASSED = 0
    FAILED = 1
    BAD_INPUT = 2
    UNDECIDED = 3
    CRASHED = 4


STATUS = {
    Exit.PASSED: "passed",
    Exit.FAILED: "FAILED",
    Exit.UNDECIDED: "undecided",
    Exit.BAD_INPUT: "bad spec",
    Exit.CRASHED: "crashed",
}
GATE_EXIT = {True: Exit.PASSED, False: Exit.FAILED, None: Exit.UNDECIDED}
"""By `Gate.passed`."""
_GRAVEST_FIRST = (Exit.CRASHED, Exit.BAD_INPUT, Exit.FAILED, Exit.UNDECIDED, Exit.PASSED)


def gravest(exits: Iterable[Exit]) -> Exit:
    return min(exits, key=_GRAVEST_FIRST.index, default=Exit.PASSED)
