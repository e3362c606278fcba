"""A Bayes net with exact tables."""

from fractions import Fraction
from typing import NamedTuple


class Node(NamedTuple):
    """A variable and its distribution given its parents."""

    name: str
    states: tuple[str, ...]
    parents: tuple[int, ...]
    """Indices into the network's nodes."""
    table: tuple[tuple[Fraction, ...], ...]
    """A row for each choice of the parents' states, the last parent changing fastest. Each sums to 1."""


class Network(NamedTuple):
    """Nodes in declared order. Their parents form no cycle."""

    nodes: tuple[Node, ...]
