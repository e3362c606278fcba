"""A known marginal, where `depends_on` ties the outcomes into classes that choose their message alike."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.choices import BlockChoices, common_values
from safeprob_cli.credal.engines.protocol import Bounds, EmptyError, Engine
from safeprob_cli.limits.credal import closed_form_cost
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import first_of, pairs
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, sums, times


class TiedOutcomesEngine(Engine):
    """A block is a class, and an option is a class together with a message."""

    closed_form = True

    def __init__(self, problem: Problem, tie: Indices) -> None:
        """`tie` is the class of each outcome. Raises EmptyError if a class cannot meet all its outcomes' rules."""
        reports, selector = problem.reports, problem.message_selector
        self._outcome = reports.cell_outcome
        self.block = tie[reports.cell_outcome]
        self.cost = closed_form_cost(reports.cells)
        self._cell_weight = problem.marginal.low[reports.cell_outcome]
        self._denominator = selector.scale * problem.marginal.scale
        option_class, _, self._option = pairs(self.block, reports.message[reports.cell_report])

        # A class can send only a message that is true of all its outcomes, within the ranges of all.
        high = filled(len(option_class), selector.scale)
        low = np.zeros_like(high)
        np.maximum.at(low, self._option, selector.low)
        np.minimum.at(high, self._option, selector.high)
        high[np.bincount(self._option) < np.bincount(tie[problem.live])[option_class]] = 0
        self._choices = BlockChoices(option_class, problem.outcomes.size, low, high, selector.scale)
        if not self._choices.feasible:
            raise EmptyError

    @cached_property
    def possible(self) -> Mask:
        return self._choices.possible[self._option]

    def maximize(self, gains: Exact) -> Ratios:
        option_gains = sums(times(gains, self._cell_weight), self._option, len(self._choices.block))
        chances = self._choices.best(option_gains)[self._option]
        return Ratios(times(self._cell_weight, chances), self._denominator)

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        """There is a closed form where each option lies in one group, and each outcome has one value in a group."""
        option_group = group[first_of(self._option, len(self._choices.block))]
        if asked is not None or (option_group[self._option] != group).any():
            return None
        grouped = group >= 0
        owners, _, owner = pairs(group[grouped], self._outcome[grouped])
        if common_values(value[grouped], owner, len(owners)) is None:
            return None
        options = np.flatnonzero((option_group >= 0) & self._choices.possible)
        senders = self._choices.sending(options, option_group[options])
        count = len(senders.group)

        # A possible option has a cell for each outcome of its class, so one option can stand for each sender.
        stands_for = np.full(len(option_group), -1)
        stands_for[options[first_of(senders.of_option, count)]] = np.arange(count)
        cells = np.flatnonzero(stands_for[self._option] >= 0)
        cell_sender, weight = stands_for[self._option[cells]], self._cell_weight[cells]
        size = sums(weight, cell_sender, count)
        groups = int(group.max()) + 1
        group_least = sums(times(senders.least, size), senders.group, groups).tolist()
        group_most = sums(times(senders.most, size), senders.group, groups).tolist()

        row_group, row_value, row = pairs(group[cells], value[cells])
        part_row, sender, part = pairs(row, cell_sender)
        columns = sums(weight, part, len(part_row)), size[sender], senders.least[sender], senders.most[sender]
        parts = map(_ClassPart, *(column.tolist() for column in columns))
        rows = []
        for own, own_value, classes in zip(row_group.tolist(), row_value.tolist(), np.bincount(part_row), strict=True):
            own_parts = list(itertools.islice(parts, classes))
            rows.append((own, own_value, *_range_of_share(own_parts, group_least[own], group_most[own])))
        return Bounds.of(rows)


class _ClassPart(NamedTuple):
    """A class that has some outcomes with a value, and its chance to send a report of the group."""

    hits: int
    """The weight of those outcomes."""
    size: int
    """The weight of all its outcomes."""
    least: int
    most: int


def _range_of_share(classes: list[_ClassPart], group_least: int, group_most: int) -> tuple[Fraction, Fraction]:
    """The least and greatest share of a value in a group, whose own mass lies between the two given.

    A class sends all its outcomes alike. So at an extreme, the classes richest in the value are at one end of their
    chances, and the rest at the other.
    """
    if len(classes) > 1:
        classes.sort(key=lambda part: Fraction(part.hits, part.size), reverse=True)
    hits_least = sum(part.hits * part.least for part in classes)
    hits_most = sum(part.hits * part.most for part in classes)
    return min(_sweep(classes, hits_most, group_most, -1)), max(_sweep(classes, hits_least, group_least, 1))


def _sweep(classes: Sequence[_ClassPart], hits: int, mass: int, sign: int) -> Iterator[Fraction]:
    """The share hits / mass, at first and as each class in turn moves up (sign 1) or down (-1) to its other end."""
    if mass:
        yield Fraction(hits, mass)
    for part in classes:
        move = sign * (part.most - part.least)
        hits, mass = hits + part.hits * move, mass + part.size * move
        if mass:
            yield Fraction(hits, mass)
