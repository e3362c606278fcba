"""What every engine offers: a convex set of distributions over cells."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

import numpy as np

from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios


class EmptyError(Exception):
    """No distribution meets the constraints."""


class Bounds(NamedTuple):
    """The least and greatest chance of a value given a group, for the pairs that can happen, in order."""

    group: Indices
    value: Indices
    lower: Ratios
    upper: Ratios

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, Fraction, Fraction]]) -> "Bounds":
        """From rows of group, value, lower and upper bound. Those that cannot happen are left out."""
        rows = [row for row in rows if row[3]]
        group, value = np.array([row[:2] for row in rows], dtype=np.int64).reshape(-1, 2).T
        return cls(group, value, Ratios.of(row[2] for row in rows), Ratios.of(row[3] for row in rows))

    @classmethod
    def from_masses(
        cls, group: Indices, value: Indices, own: tuple[Exact, Exact], others: tuple[Exact, Exact]
    ) -> "Bounds":
        """From the least and the greatest mass of each row's value, and of the other values of its group.

        Some member must have either side at its least while the other is at its greatest.
        """
        (own_least, own_most), (others_least, others_most) = own, others
        alone = others_most == 0
        lower = Ratios(np.where(alone, 1, own_least), np.where(alone, 1, own_least + others_most))
        upper = Ratios(own_most, np.maximum(own_most + others_least, 1))
        return cls(group, value, lower, upper).possible()

    def possible(self) -> "Bounds":
        """Without the rows that no member gives a chance."""
        kept = self.upper.num > 0
        if kept.all():
            return self
        return Bounds(self.group[kept], self.value[kept], self.lower[kept], self.upper[kept])


class Member(NamedTuple):
    """One member of a credal set."""

    mass: Ratios
    """Of each cell."""
    asked: Callable[[int], Ratios]
    """The mass of each cell together with this task being asked; `mass` itself for ANY_TASK."""

    @classmethod
    def of(cls, mass: Ratios) -> "Member":
        """For masses alone, where nothing depends on which task is asked."""
        return cls(mass, lambda _: mass)

    def mixed(self, other: "Member", share: Fraction) -> "Member":
        """The mixture in which the other has this share."""

        def asked(task: int) -> Ratios:
            return self.asked(task) * (1 - share) + other.asked(task) * share

        return Member(asked(ANY_TASK), asked)

    def value(self, gains: Gains) -> Fraction:
        """Of a linear function, under this member."""
        return sum((self.asked(task).dot(gain) for task, gain in gains.items()), Fraction(0))


class Engine(Protocol):
    """Optimises over one kind of set. Analyses ask it what it can do, never which class it is."""

    block: Indices
    """Of each cell. What a member does in one block does not constrain it in another."""
    cost: int
    """The work of one `maximize`, in the steps of `limits.credal`."""
    exact: bool = True
    """False if it rounds the masses that it gives."""
    closed_form: bool = False
    """Whether `possible` and `maximize` need no linear program."""
    chooses_by_outcome: bool = False
    """Whether the marginal is known, and each outcome picks its report on its own, within the selector's rules."""
    spreads_counts: bool = False
    """Whether each report has its observed count and spreads it on its own, under `bias` or not."""

    @property
    def possible(self) -> Mask:
        """The cells to which some member gives mass."""

    def maximize(self, gains: Exact) -> Ratios:
        """The cells' masses under a member that makes the total gain greatest."""

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """All bounds at once, where there is a closed form.

        Each cell has a group, or -1, and a value. With `asked`, the bounds
        are also given that a task is asked, whose chance at each cell is anywhere between these two weights.
        """
        return None
