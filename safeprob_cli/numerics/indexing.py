"""Grouping, searching and linking arrays of indices, and shares within their groups."""

from collections.abc import Callable, Hashable, Iterable

import numpy as np

from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, indicator, sums

GRAIN = 2**52
"""An optimiser's probabilities become whole multiples of 1 over this."""


def distinct(keys: Exact) -> tuple[Exact, Indices]:
    """The distinct keys in order, and the place of each key among them.

    `np.unique` does the same, but imports masked arrays, which is a tenth of a small check's time.
    """
    if (keys[1:] >= keys[:-1]).all():
        first = starts_run(keys)
        return keys[first], np.cumsum(first) - 1
    if keys.dtype == np.int64 and keys.min() >= 0 and keys.max() < 4 * len(keys):
        present = marks(keys, int(keys.max()) + 1)  # Small keys need no sort.
        return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]
    order = _sorting_order(keys)
    ordered = keys[order]
    first = starts_run(ordered)
    place = np.empty_like(order)
    place[order] = np.cumsum(first) - 1
    return ordered[first], place


def _sorting_order(keys: Exact) -> Indices:
    """Python numbers are slow to compare. Once floats have sorted them roughly, a merge sort takes about one pass."""
    if keys.dtype != object:
        return np.argsort(keys)
    try:
        rough = np.argsort(keys.astype(np.float64))
    except OverflowError:
        return np.argsort(keys)
    return rough[np.argsort(keys[rough], kind="stable")]


def starts_run(keys: Exact) -> Mask:
    """Whether each key differs from the one before it."""
    first = np.ones(len(keys), dtype=np.bool_)
    first[1:] = keys[1:] != keys[:-1]
    return first


def pairs(left: Indices, right: Indices) -> tuple[Indices, Indices, Indices]:
    """The distinct pairs in order, as two arrays, and the place of each pair among them."""
    width = int(right.max(initial=0)) + 1
    keys, place = distinct(left * width + right)
    return keys // width, keys % width, place


def find_pairs(left: Indices, right: Indices, wanted_left: Indices, wanted_right: Indices) -> Indices:
    """The place of each wanted pair among distinct pairs in order, or -1."""
    width = int(max(right.max(initial=0), wanted_right.max(initial=0))) + 1
    keys, wanted = left * width + right, wanted_left * width + wanted_right
    place = np.searchsorted(keys, wanted)
    return np.where(np.append(keys, -1)[place] == wanted, place, -1)


def marks(index: Indices, size: int) -> Mask:
    """Which of the indices below `size` occur."""
    mask = np.zeros(size, dtype=np.bool_)
    mask[index] = True
    return mask


def first_of(index: Indices, size: int) -> Indices:
    """Where each index below `size` first occurs; the array's length if it never does."""
    first = np.full(size, len(index))
    np.minimum.at(first, index, np.arange(len(index)))
    return first


def in_order_seen(keys: Indices) -> Indices:
    """Numbers from 0 for the distinct keys, in the order in which they first occur."""
    values, place = distinct(keys)
    return distinct(first_of(place, len(values)))[1][place]


def spans(starts: Indices, lengths: Indices) -> Indices:
    """The runs `start, start + 1, ...` of the given lengths, one after another."""
    return np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())


def components(left: Indices, right: Indices, size: int) -> Indices:
    """For each left index below `size`, the least one that it reaches through shared right indices."""
    # Hooking and pointer jumping (Shiloach and Vishkin, 1982), on edges from each left index to the least at its hub.
    hub = np.full(int(right.max(initial=0)) + 1, size)
    np.minimum.at(hub, right, left)
    one, other, root = left, hub[right], np.arange(size)
    while (one != other).any():
        apart = one != other
        one, other = one[apart], other[apart]
        np.minimum.at(root, np.maximum(one, other), np.minimum(one, other))
        while (root[root] != root).any():
            root = root[root]
        one, other = root[one], root[other]
    return root


def float_sums(values: Floats, index: Indices, size: int = 0) -> Floats:
    """The sum of the values at each index."""
    return np.bincount(index, values, size).astype(np.float64, copy=False)


def float_shares(groups: Indices, values: Floats) -> Floats:
    """Each value over the sum of its group, or 0 if that is 0."""
    totals = float_sums(values, groups)
    return values / np.where(totals > 0, totals, 1)[groups]


def weighted_quantiles(values: Exact, weights: Floats, levels: Floats) -> Exact:
    """For each level, the least value whose cumulative share of the weight reaches it."""
    keys, rank = distinct(values)
    below = np.cumsum(float_sums(weights, rank))
    return np.asarray(keys[np.searchsorted(below[:-1], below[-1] * levels * (1 - 1e-12))])


def starts_of(index: Indices, size: int) -> Indices:
    """Where each index below `size` starts in a sorted array, and then where the last one ends."""
    return np.searchsorted(index, np.arange(size + 1))


def places_of(index: Indices, size: int) -> list[list[int]]:
    """Where each index below `size` occurs. -1 is no index."""
    places: list[list[int]] = [[] for _ in range(size)]
    for place, own in enumerate(index.tolist()):
        if own >= 0:
            places[own].append(place)
    return places


def numbered(keys: Iterable[Hashable]) -> Indices:
    """Like `in_order_seen`, for keys of any kind."""
    seen: dict[Hashable, int] = {}
    return np.array([seen.setdefault(key, len(seen)) for key in keys])


def scattered(count: int, width: int) -> Indices:
    """The same arbitrary signed numbers, of `width` bytes each, on every run."""
    import random

    return np.frombuffer(random.Random(0).randbytes(width * count), f"<i{width}").astype(np.int64)


def shares(mass: Ratios, block: Indices) -> tuple[Indices, Ratios]:
    """The places with mass, and each one's share of its block."""
    used = np.flatnonzero(mass.num)
    blocks, place = distinct(block[used])
    return used, mass[used].over(mass[used].sums(place, len(blocks))[place])


def first_true(holds: Callable[[Indices], Mask], low: Indices, high: Indices) -> Indices:
    """For each entry the least integer from `low` on at which a rising condition holds, or else `high`."""
    while (low < high).any():
        middle = (low + high) // 2
        found = holds(middle)
        low = np.where(found | (low == high), low, middle + 1)
        high = np.where(found, middle, high)
    return high


def even_shares(group: Indices, chosen: Mask | None = None) -> Ratios:
    """Equal shares for the chosen items of each group, by default all of them."""
    if chosen is None:
        chosen = np.ones(len(group), dtype=np.bool_)
    return Ratios(indicator(chosen), np.bincount(group[chosen])[group])


def rounded_shares(weights: Floats, group: Indices, positive: bool = False) -> Ratios:
    """Shares of each group in whole grains, at least one if `positive`. The largest makes them sum to exactly 1."""
    grains = np.maximum(np.rint(float_shares(group, weights) * GRAIN).astype(np.int64), int(positive))
    order = np.lexsort((-grains, group))
    largest = order[starts_run(group[order])]
    missing = GRAIN - sums(grains, group, int(group.max()) + 1)
    grains[largest] += missing[group[largest]].astype(np.int64)
    return Ratios(grains, GRAIN)
