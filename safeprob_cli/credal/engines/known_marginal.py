"""A known marginal, where each outcome, or each class of them, chooses its message on its own."""

import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds, EmptyError
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, summable, sums, times


def fill(block: Indices, gains: Exact, low: Exact, high: Exact, whole: int) -> Exact:
    """Share `whole` among each block's options: first their least, then the rest by gain, ties in order."""
    levels, rank = distinct(-gains)
    order = np.argsort(block * len(levels) + rank, kind="stable")
    first = starts_run(block[order])
    run = np.cumsum(first) - 1
    room = summable(high - low)[order]
    before = np.cumsum(room) - room
    left = (filled(int(first.sum()), whole) - sums(low[order], run, int(first.sum())))[run]
    left = left - (before - before[first][run])
    share = np.empty(len(order), dtype=np.result_type(low, room, left))
    share[order] = low[order] + np.minimum(np.maximum(left, 0), room)
    return share


class KnownMarginalEngine:
    """A block is an outcome or a class; an option is one of its messages, with a range for its chance."""

    exact = closed_form = True
    spreads_counts = False

    def __init__(self, problem: Problem) -> None:
        reports, selector = problem.reports, problem.message_selector
        self.weight = problem.marginal.low[reports.cell_outcome]
        self.scale, self.denominator = selector.scale, selector.scale * problem.marginal.scale
        self.cost = 10_000 + reports.cells
        self.block = self.option_block = reports.cell_outcome
        self.chooses_by_outcome = selector.tie is None
        self.blocks = problem.outcomes.size
        self.option: Indices | None = None
        """Of each cell, where outcomes are tied. Otherwise a cell is an option."""
        self.low, self.high = selector.low, selector.high
        if selector.tie is not None:
            self._tie(problem, selector.tie)

    def _tie(self, problem: Problem, tie: Indices) -> None:
        """A class can send only a message that is true of all its outcomes, within the ranges of all."""
        reports = problem.reports
        self.block = tie[reports.cell_outcome]
        self.option_block, _, self.option = pairs(self.block, reports.message[reports.cell_report])
        low, high = filled(len(self.option_block), self.scale) * 0, filled(len(self.option_block), self.scale)
        np.maximum.at(low, self.option, self.low)
        np.minimum.at(high, self.option, self.high)
        high[np.bincount(self.option) < np.bincount(tie[problem.live])[self.option_block]] = 0
        self.low, self.high = low, high
        least, most = self._totals
        if (low > high).any() or (least > self.scale).any() or (most[self.option_block] < self.scale).any():
            raise EmptyError

    @cached_property
    def _totals(self) -> tuple[Exact, Exact]:
        return sums(self.low, self.option_block, self.blocks), sums(self.high, self.option_block, self.blocks)

    @cached_property
    def _indifferent(self) -> Exact:
        return fill(self.option_block, 0 * self.option_block, self.low, self.high, self.scale)

    @cached_property
    def _open(self) -> Mask:
        """The options that can be taken: their own range allows it, and the others' least chances leave room."""
        return (self.high > 0) & (self._totals[0][self.option_block] - self.low < self.scale)

    @cached_property
    def possible(self) -> Mask:
        return self._open if self.option is None else self._open[self.option]

    def maximize(self, gains: Exact) -> Ratios:
        if self.option is not None:
            gains = sums(times(gains, self.weight), self.option, len(self.low))
        part = np.flatnonzero(marks(self.option_block[gains != 0], self.blocks)[self.option_block])
        chosen = fill(self.option_block[part], gains[part], self.low[part], self.high[part], self.scale)
        share = chosen
        if len(part) < len(gains):
            share = self._indifferent.astype(np.result_type(self._indifferent, chosen))
            share[part] = chosen
        return Ratios(times(self.weight, share if self.option is None else share[self.option]), self.denominator)

    def bounds(self, group: Indices, value: Indices, asked: tuple[Exact, Exact] | None = None) -> Bounds | None:
        if self.option is not None:
            option_group = group[first_of(self.option, len(self.low))]
            if asked is not None or (option_group[self.option] != group).any():
                return None
            return self._tied_bounds(option_group, group, value)
        cells = np.flatnonzero(group >= 0)
        item_group, item, least, most = self._items(cells, group[cells], asked)
        sample = cells[first_of(item, len(least))]
        least, most = times(least, self.weight[sample]), times(most, self.weight[sample])
        row_group, row_value, row = pairs(item_group, value[sample])
        must, may = sums(least, row, len(row_group)), sums(most, row, len(row_group))
        groups = int(group.max()) + 1
        others_must = sums(must, row_group, groups)[row_group] - must
        others_may = sums(may, row_group, groups)[row_group] - may
        lower = Ratios(np.where(others_may > 0, must, 1), np.where(others_may > 0, must + others_may, 1))
        return Bounds(row_group, row_value, lower, Ratios(may, np.maximum(may + others_must, 1))).possible()

    def _items(
        self, options: Indices, group: Indices, asked: tuple[Exact, Exact] | None = None
    ) -> tuple[Indices, Indices, Exact, Exact]:
        """An item is a group and a block: each item's group, each option's item, and the least and the
        greatest chance with which the block sends a report of the group."""
        item_group, block, item = pairs(group, self.option_block[options])
        low, high, count = self.low[options], self.high[options], len(block)
        inside_low, inside_high = sums(low, item, count), sums(high, item, count)
        outside_low, outside_high = self._totals[0][block] - inside_low, self._totals[1][block] - inside_high
        if asked is None:
            whole = filled(count, self.scale)
            least, most = (
                np.maximum(inside_low, whole - outside_high),
                np.minimum(inside_high, whole - outside_low),
            )
            return item_group, item, least, most

        def extreme(chance: Exact, sign: int) -> Exact:
            gains = np.append(sign * chance[options], 0 * block)
            ranges = np.append(low, outside_low), np.append(high, outside_high)
            share = fill(np.append(item, np.arange(count)), gains, *ranges, self.scale)
            return sums(times(share[: len(item)], chance[options]), item, count)

        return item_group, item, extreme(asked[0], -1), extreme(asked[1], 1)

    def _tied_bounds(self, option_group: Indices, group: Indices, value: Indices) -> Bounds:
        """A class sends all its outcomes alike, so an extreme takes classes in the order of their own ratios."""
        assert self.option is not None
        options = np.flatnonzero((option_group >= 0) & self._open)  # Each of these covers its whole class.
        item_group, item, least, most = self._items(options, option_group[options])
        stands_for = np.full(len(self.low), -1)
        stands_for[options[first_of(item, len(least))]] = np.arange(len(least))
        cells = np.flatnonzero(stands_for[self.option] >= 0)
        cell_item = stands_for[self.option[cells]]
        size = sums(self.weight[cells], cell_item, len(least))
        groups = int(group.max()) + 1
        floor, ceiling = (sums(times(end, size), item_group, groups).tolist() for end in (least, most))
        row_group, row_value, row = pairs(group[cells], value[cells])
        entry_row, entry_item, entry = pairs(row, cell_item)
        hits = sums(self.weight[cells], entry, len(entry_row))
        columns = (entry_row, hits, size[entry_item], least[entry_item], most[entry_item])
        rows = []
        for index, run in itertools.groupby(zip(*(c.tolist() for c in columns), strict=True), lambda e: e[0]):
            classes = [entry[1:] for entry in run]
            if len(classes) > 1:
                classes.sort(key=lambda entry: Fraction(entry[0], entry[1]), reverse=True)
            own = row_group.item(index)
            lower = min(_sweep([(n, d, b, a) for n, d, a, b in classes], ceiling[own]))
            rows.append((own, row_value.item(index), lower, max(_sweep(classes, floor[own]))))
        return Bounds.of(rows)


def _sweep(classes: Sequence[Sequence[int]], total: int) -> Iterator[Fraction]:
    """The ratio as each class in turn, given as (hits, size, start, end), moves from its start to its end."""
    hit = sum(hits * start for hits, _, start, _ in classes)
    for hits, size, start, end in [(0, 0, 0, 0), *classes]:
        hit, total = hit + hits * (end - start), total + size * (end - start)
        if total:
            yield Fraction(hit, total)
