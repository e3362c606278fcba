"""The words in which answers are given, and gates: what a spec demands, against what was found."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.errors import KeyPath
from safeprob_cli.model.space import Grid


class Verdict(StrEnum):
    """From best to worst. A proved `unsafe` outranks an open question."""

    VALID = "valid"
    SAFE = "safe"
    CONSERVATIVE = "conservative"
    UNDECIDED = "undecided"
    UNPROVEN = "unproven"
    """The data leave it open, as they are too few or have gaps."""
    UNSAFE = "unsafe"


class Level(StrEnum):
    """The safety hierarchy (Grünwald 2018). The levels are only partly ordered."""

    VALID = "valid"
    CALIBRATED = "calibrated"
    RIGHT_ON_AVERAGE = "right_on_average"
    MEAN_VALID = "mean_valid"
    UNBIASED = "unbiased"
    PIVOTAL = "pivotal"


_ORDER = list(Verdict)


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=_ORDER.index)


def badness(verdict: Verdict, gap: Fraction | None) -> tuple[int, float]:
    """A key that sorts by verdict, then by gap. No gap at all is worse than any."""
    return _ORDER.index(verdict), 2 if gap is None else float(gap)


def meets(found: Verdict, expected: Verdict) -> bool | None:
    """A better verdict meets the expectation of a good one; only `unsafe` meets `unsafe`."""
    if found is Verdict.UNDECIDED:
        return None
    if expected is Verdict.UNSAFE:
        return found is Verdict.UNSAFE
    return _ORDER.index(found) <= _ORDER.index(expected)


class Expectation(NamedTuple):
    """A gate on an update or a method: for one task or aspect, or else for all."""

    subject: str
    aspect: str | None
    expected: Verdict | Level
    path: KeyPath
    within: Grid | None = None
    """For `right_on_average` and `unbiased`: the level must hold within each joint value of these variables."""


class Bargain(NamedTuple):
    """What the finest safe update would be under a small tolerance: its groups, and its worst-case Brier loss."""

    tolerance: Fraction
    groups: int
    loss: float


class Gate(NamedTuple):
    kind: str
    """update, claim, decision or method."""
    name: str
    expected: str
    found: str
    passed: bool | None
    """None where it is undecided."""
    path: KeyPath
    """Its place in the spec."""
    scope: Mapping[str, str] = {}
    """What narrows it, such as its task."""

    @property
    def title(self) -> str:
        return self.name + "".join(
            f", {value}" if key == "aspect" else f", {key} {value}" for key, value in self.scope.items()
        )


class ReportStructure(StrEnum):
    """The ways in which reports can overlap (van Ommen, Koolen, Feenstra and Grünwald, 2016)."""

    PARTITION = "partition"
    """Each outcome has one report."""
    GRAPH = "graph"
    """Each report leaves two outcomes."""
    MATROID = "matroid"
    """The reports are the bases of a matroid."""
    GENERAL = "general"
