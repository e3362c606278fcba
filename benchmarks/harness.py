"""Timing, peak memory and the row that every benchmark yields."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

SAFEPROB = str(Path(sys.executable).with_name("safeprob"))
GIGABYTE = 10**9


class Figure(NamedTuple):
    """A measured figure and its target; one with no target is only reported."""

    name: str
    value: float
    at_most: float | None = None
    at_least: float | None = None
    detail: str = ""

    @property
    def met(self) -> bool:
        too_high = self.at_most is not None and self.value > self.at_most
        return not too_high and (self.at_least is None or self.value >= self.at_least)


class Cost(NamedTuple):
    seconds: float
    peak_bytes: int


def seconds(call: Callable[[], object], repeat: int = 1) -> float:
    """The least wall time of `repeat` calls."""
    times = []
    for _ in range(repeat):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return min(times)


def process(command: Sequence[str], repeat: int = 1, codes: Sequence[int] = (0,)) -> Cost:
    """The wall time and peak memory of the fastest of `repeat` runs, which must exit with one of `codes`."""
    costs = []
    for _ in range(repeat):
        start = time.perf_counter()
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in codes:
            raise subprocess.CalledProcessError(child.returncode, command)
        unit = 1 if sys.platform == "darwin" else 1024
        costs.append(Cost(time.perf_counter() - start, usage.ru_maxrss * unit))
    return min(costs)


def time_over(name: str, ours: Cost, other: Cost, at_most: float) -> Figure:
    detail = f"{ours.seconds:.2f} s against {other.seconds:.2f} s"
    return Figure(name, ours.seconds / other.seconds, at_most=at_most, detail=detail)
