"""Independent choices among options whose chances lie in ranges: what a message selector with rules can do."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, filled, plus, summable, sums, times


def fill_greedily(block: Indices, gains: Exact, low: Exact, high: Exact, whole: int) -> Exact:
    """Share `whole` among each block's options so as to gain most: the fractional knapsack (Dantzig, 1957).

    Each option first gets its `low`. The rest goes to the options up to their `high`, by gain and then in order.
    """
    levels, rank = distinct(-gains)
    order = np.argsort(block * len(levels) + rank, kind="stable")
    first = starts_run(block[order])
    run, runs = np.cumsum(first) - 1, int(first.sum())
    room = summable(high - low)[order]
    room_before = np.cumsum(room) - room
    room_of_better_options = room_before - room_before[first][run]
    spare = filled(runs, whole) - sums(low[order], run, runs)
    left = spare[run] - room_of_better_options
    share = np.empty(len(order), dtype=np.result_type(low, room, left))
    share[order] = low[order] + np.minimum(np.maximum(left, 0), room)
    return share


def fill_evenly(low: Exact, high: Exact, scale: int, block: Indices) -> Ratios:
    """The most even chances that sum to 1 in each block: one level, cut to each range.

    By pegging (Bitran and Hax, 1981). Of the chances that an even share would put below or above their ranges, the
    side that misses by more stays at its ends, and the rest share again.
    """
    size, free = int(block.max()) + 1, low < high
    pegged = times(low, ~free)
    while True:
        count = np.maximum(np.bincount(block[free], minlength=size), 1)[block]
        left = plus(-sums(pegged, block, size), scale)[block]
        under = times(np.maximum(plus(times(low, count), -left), 0), free)
        over = times(np.maximum(plus(left, -times(high, count)), 0), free)
        excess = sums(plus(under, -over), block, size)[block]
        raised, lowered = (under > 0) & (excess >= 0), (over > 0) & (excess <= 0)
        if not (raised | lowered).any():
            return Ratios(plus(times(pegged, count), times(left, free)), times(count, scale))
        pegged = plus(pegged, plus(times(low, raised), times(high, lowered)))
        free &= ~(raised | lowered)


def first_of_greatest(gains: Exact, block: Indices, blocks: int) -> Indices:
    """The first option with the greatest gain, in each block that has any."""
    greatest = np.zeros(blocks, dtype=gains.dtype)
    greatest[block] = gains
    np.maximum.at(greatest, block, gains)
    best = np.flatnonzero(gains == greatest[block])
    first = first_of(block[best], blocks)
    return best[first[first < len(best)]]


def common_values(values: Indices, owner: Indices, owners: int) -> Indices | None:
    """The value that all the items of each owner share, or -1 where it has none. None if some owner's differ."""
    common = np.full(owners, -1)
    common[owner] = values
    return common if (common[owner] == values).all() else None


class SendingChances(NamedTuple):
    """How likely each block is to send a report of each group. A *sender* is such a group and block."""

    group: Indices
    """Of each sender, in order."""
    block: Indices
    of_option: Indices
    """The sender of each option that was asked about."""
    least: Exact
    most: Exact


class BlockChoices:
    """Each block picks one of its options at random, with chances between `low` and `high`, both over `scale`."""

    def __init__(self, block: Indices, blocks: int, low: Exact, high: Exact, scale: int) -> None:
        self.block, self.blocks = block, blocks
        self.low, self.high, self.scale = low, high, scale

    @cached_property
    def _block_low(self) -> Exact:
        return sums(self.low, self.block, self.blocks)

    @cached_property
    def _block_high(self) -> Exact:
        return sums(self.high, self.block, self.blocks)

    @cached_property
    def _indifferent(self) -> Exact:
        return fill_greedily(self.block, np.zeros_like(self.block), self.low, self.high, self.scale)

    @cached_property
    def _free(self) -> bool:
        return not self.low.any() and bool((self.high == self.scale).all())

    @property
    def feasible(self) -> bool:
        """Whether every block has chances that meet its ranges and sum to 1."""
        too_much, too_little = self._block_low > self.scale, self._block_high[self.block] < self.scale
        return not ((self.low > self.high).any() or too_much.any() or too_little.any())

    @cached_property
    def possible(self) -> Mask:
        """The options that can be taken: their own range allows it, and the others' least chances leave room."""
        return (self.high > 0) & (self._block_low[self.block] - self.low < self.scale)

    def best(self, gains: Exact) -> Exact:
        """The options' chances that make every block's expected gain greatest. Ties go to the earlier option."""
        if self._free:
            return times(marks(first_of_greatest(gains, self.block, self.blocks), len(gains)), self.scale)
        # Only the blocks that have gains need sorting.
        options = np.flatnonzero(marks(self.block[gains != 0], self.blocks)[self.block])
        chosen = fill_greedily(self.block[options], gains[options], self.low[options], self.high[options], self.scale)
        if len(options) == len(gains):
            return chosen
        chances = self._indifferent.astype(np.result_type(self._indifferent, chosen))
        chances[options] = chosen
        return chances

    def sending(self, options: Indices, group: Indices, asked: tuple[Exact, Exact] | None = None) -> SendingChances:
        """The range of each block's chance to take one of these options in each of their groups.

        With `asked`, each option's chance is also multiplied by a weight that may be anywhere between the two.
        """
        sender_group, block, sender = pairs(group, self.block[options])
        senders = len(block)
        if self._free and asked is None:
            has_no_other = np.bincount(sender) == np.bincount(self.block)[block]
            least, most = times(has_no_other, self.scale), filled(senders, self.scale)
            return SendingChances(sender_group, block, sender, least, most)
        low, high = self.low[options], self.high[options]
        inside_low, inside_high = sums(low, sender, senders), sums(high, sender, senders)
        outside_low, outside_high = self._block_low[block] - inside_low, self._block_high[block] - inside_high
        if asked is None:
            whole = filled(senders, self.scale)
            least = np.maximum(inside_low, whole - outside_high)
            most = np.minimum(inside_high, whole - outside_low)
            return SendingChances(sender_group, block, sender, least, most)

        def extreme(weight: Exact, sign: int) -> Exact:
            """All of a block's options outside the group count as one more, which gains nothing."""
            owner = np.append(sender, np.arange(senders))
            gains = np.append(sign * weight[options], np.zeros_like(block))
            chances = fill_greedily(
                owner, gains, np.append(low, outside_low), np.append(high, outside_high), self.scale
            )
            return sums(times(chances[: len(options)], weight[options]), sender, senders)

        return SendingChances(sender_group, block, sender, extreme(asked[0], -1), extreme(asked[1], 1))


def choices_by_outcome(problem: Problem) -> BlockChoices:
    """The message selector without its ties: the blocks are the outcomes, and the options their cells."""
    selector = problem.message_selector
    return BlockChoices(
        problem.reports.cell_outcome, problem.outcomes.size, selector.low, selector.high, selector.scale
    )
