"""The exact joint of some nodes of a Bayes net, by variable elimination in integers.

The method is Zhang and Poole's (1994). Factors are merged two at a time, each merge a matrix product that
also sums out what no other factor mentions, so the full product over a variable is never stored. The
whole plan is costed before anything is allocated.
"""

import math
import random
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.networks.bif import Node
from safeprob_cli.errors import refuse
from safeprob_cli.limits.data import MAX_ELIMINATION_PLANS, MAX_ELIMINATION_PRODUCTS, MAX_FACTOR_BYTES
from safeprob_cli.numerics.ratios import Exact

_PATH = ("marginal", "network")
_HINT = "keep fewer nodes under `outcomes`"
_PAIRED_FACTORS = 8
_PRODUCTS_PER_PLANNED_NODE = 10_000
"""Another plan is tried only while planning is cheap beside the best plan's own work."""
_SHORT_BITS = 512
_INTEGER_OVERHEAD_BYTES = 40

Scope = frozenset[int]


class _Factor(NamedTuple):
    axes: tuple[int, ...]
    values: Exact
    bound: int
    """No value is greater."""


class _Merge(NamedTuple):
    left: int
    right: int
    scope: Scope
    """The variables of the result, which takes the place of `left`."""
    products: int


def _products(plan: Sequence[_Merge]) -> int:
    return sum(merge.products for merge in plan)


def joint_weights(nodes: Sequence[Node], keep: Sequence[int]) -> Exact:
    """Coprime integers in proportion to the joint of the distinct nodes `keep`, the last changing fastest.

    The array is flat. Its type is int64 if the sum fits, and object if not.
    """
    sizes = [len(node.states) for node in nodes]
    kept = [index for index in keep if sizes[index] > 1]
    if not kept:
        return np.ones(1, np.int64)
    _check_bytes(_size(kept, sizes), 0)
    factors = {index: _factor(nodes, index, sizes) for index in _ancestors(nodes, kept)}
    plan = _best_plan({key: frozenset(factor.axes) for key, factor in factors.items()}, frozenset(kept), sizes)
    _check_limits(plan, factors, sizes)
    for left, right, scope, _ in plan:
        factors[left] = _merge(factors[left], factors.pop(right), scope, sizes)
    (joint,) = factors.values()
    weights = joint.values.transpose([joint.axes.index(index) for index in kept]).ravel()
    weights = weights // math.gcd(*weights.tolist())
    return np.asarray(weights, np.int64 if sum(weights.tolist()) < 2**63 else object)


def _ancestors(nodes: Sequence[Node], keep: Sequence[int]) -> list[int]:
    """Any other node is barren: it sums out to 1. A node with one state passes nothing on."""
    found = set(keep)
    pending = list(keep)
    while pending:
        parents = {parent for parent in nodes[pending.pop()].parents if len(nodes[parent].states) > 1} - found
        found |= parents
        pending += parents
    return sorted(found)


def _factor(nodes: Sequence[Node], index: int, sizes: Sequence[int]) -> _Factor:
    """A node's table over one denominator. Nodes with one state get no axis."""
    node = nodes[index]
    entries = [entry for row in node.table for entry in row]
    scale = 1
    for denominator in {entry.denominator for entry in entries}:
        scale = math.lcm(scale, denominator)
        _check_bytes(len(entries), scale.bit_length())
    values = [entry.numerator * (scale // entry.denominator) for entry in entries]
    axes = tuple(member for member in (*node.parents, index) if sizes[member] > 1)
    array = np.array(values, np.int64 if scale < 2**63 else object)
    return _Factor(axes, array.reshape([sizes[axis] for axis in axes]), scale)


def _size(scope: Scope | Sequence[int], sizes: Sequence[int]) -> int:
    return math.prod(sizes[axis] for axis in scope)


def _best_plan(scopes: dict[int, Scope], keep: Scope, sizes: Sequence[int]) -> list[_Merge]:
    """The cheapest of a greedy plan and some seeded variations. The joint does not depend on the choice."""
    noise = random.Random(0)
    best = _plan(dict(scopes), keep, sizes, [0.0] * len(sizes))
    for tried in range(1, MAX_ELIMINATION_PLANS):
        if tried * len(scopes) * _PRODUCTS_PER_PLANNED_NODE > min(_products(best), MAX_ELIMINATION_PRODUCTS // 10):
            break
        plan = _plan(dict(scopes), keep, sizes, [noise.gauss(0, 1.5) for _ in sizes])
        best = min(best, plan, key=_products)
    return best


def _plan(scopes: dict[int, Scope], keep: Scope, sizes: Sequence[int], handicaps: Sequence[float]) -> list[_Merge]:
    """Always eliminate the variable whose factors have the smallest product."""
    holders: dict[int, set[int]] = {}
    for key, scope in scopes.items():
        for axis in scope:
            holders.setdefault(axis, set()).add(key)

    def cost(axis: int) -> float:
        around = frozenset().union(*(scopes[key] for key in holders[axis]))
        return math.log(_size(around, sizes)) + handicaps[axis]

    costs = {axis: cost(axis) for axis in sorted(holders) if axis not in keep}
    merges = []
    while len(scopes) > 1:
        group = set(holders[min(costs, key=costs.__getitem__)] if costs else scopes)
        while len(group) > 1:
            smallest = sorted(group, key=lambda key: (_size(scopes[key], sizes), key))[:_PAIRED_FACTORS]
            left, right = min(
                combinations(smallest, 2), key=lambda pair: _size(scopes[pair[0]] | scopes[pair[1]], sizes)
            )
            union = scopes[left] | scopes.pop(right)
            group.remove(right)
            for axis in union:
                holders[axis].discard(right)
                holders[axis].add(left)
            scopes[left] = frozenset(axis for axis in union if axis in keep or len(holders[axis]) > 1)
            for axis in union - scopes[left]:
                del costs[axis]
            merges.append(_Merge(left, right, scopes[left], _size(union, sizes)))
        costs.update({axis: cost(axis) for axis in scopes[group.pop()] - keep})
    return merges


def _check_limits(plan: Sequence[_Merge], factors: dict[int, _Factor], sizes: Sequence[int]) -> None:
    bits = {key: factor.bound.bit_length() for key, factor in factors.items()}
    products = 0
    for left, right, scope, count in plan:
        lengths = (1 + bits[left] // _SHORT_BITS) * (1 + bits[right] // _SHORT_BITS)
        products += count * lengths
        bits[left] += bits[right]
        _check_bytes(_size(scope, sizes), bits[left])
    if products > MAX_ELIMINATION_PRODUCTS:
        raise refuse(f"the exact joint of these nodes needs over {MAX_ELIMINATION_PRODUCTS:,} products", _PATH, _HINT)


def _check_bytes(entries: int, bits: int) -> None:
    if entries * (_INTEGER_OVERHEAD_BYTES + bits // 8) > MAX_FACTOR_BYTES:
        message = f"the exact joint of these nodes needs a table of over {MAX_FACTOR_BYTES:,} bytes"
        raise refuse(message, _PATH, _HINT)


def _merge(left: _Factor, right: _Factor, scope: Scope, sizes: Sequence[int]) -> _Factor:
    """Each factor is a sub-distribution times its bound, so the bounds multiply whatever is summed out."""
    shared = [axis for axis in left.axes if axis in right.axes and axis in scope]
    summed = [axis for axis in left.axes if axis not in scope]
    rows = [axis for axis in left.axes if axis not in right.axes]
    columns = [axis for axis in right.axes if axis not in left.axes]
    bound = left.bound * right.bound

    def stack(factor: _Factor, *groups: list[int]) -> Exact:
        values = factor.values.transpose([factor.axes.index(axis) for group in groups for axis in group])
        shape = [_size(group, sizes) for group in groups]
        return values.astype(np.int64 if bound < 2**63 else object, copy=False).reshape(shape)

    axes = (*shared, *rows, *columns)
    values = stack(left, shared, rows, summed) @ stack(right, shared, summed, columns)
    return _Factor(axes, values.reshape([sizes[axis] for axis in axes]), bound)
