"""Variables, and the grids of their joint values. An outcome is an index into the grid of the declared ones."""

import math
from collections.abc import Sequence
from fractions import Fraction
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from safeprob_cli.labels import Labels, assignment_text, quote
from safeprob_cli.numerals import parse_ratio
from safeprob_cli.numerics.ratios import Indices, Ratios, integers


class Variable(NamedTuple):
    """A variable as a function of the outcome."""

    name: str
    labels: Labels
    stride: int = 1
    """Of a declared variable: how far apart two outcomes are that differ by one step in its label alone."""
    derived: Indices | None = None
    """The label at each outcome; -1 at a ruled-out outcome that the definition leaves out."""

    def of(self, outcomes: Indices) -> Indices:
        """The index of the label at each outcome."""
        if self.derived is not None:
            return self.derived[outcomes]
        return outcomes // self.stride % len(self.labels)


class Grid(NamedTuple):
    """The joint values of some variables, numbered with the last variable running fastest."""

    variables: tuple[Variable, ...]

    @property
    def size(self) -> int:
        return math.prod(len(variable.labels) for variable in self.variables)

    def of(self, outcomes: Indices) -> Indices:
        """The value at each outcome, or -1 where a derived variable has none."""
        values = np.zeros(len(outcomes), dtype=np.int64)
        for variable in self.variables:
            codes = variable.of(outcomes)
            values = np.where((codes < 0) | (values < 0), -1, values * len(variable.labels) + codes)
        return values

    def labels(self, value: int) -> list[str]:
        """Each variable's label at a value."""
        labels = []
        for variable in reversed(self.variables):
            value, code = divmod(value, len(variable.labels))
            labels.append(variable.labels[code])
        return labels[::-1]

    def assignment(self, value: int) -> str:
        """Such as `x=1, y=a`."""
        names = (variable.name for variable in self.variables)
        return assignment_text(zip(names, self.labels(value), strict=True))

    def name(self, value: int) -> str:
        """The label alone if there is one variable, else the assignment."""
        return self.variables[0].labels[value] if len(self.variables) == 1 else self.assignment(value)

    def numbers(self) -> Ratios | None:
        """The values as numbers, if this is one variable with numeric labels."""
        if len(self.variables) != 1:
            return None
        ratios = list(takewhile(bool, map(parse_ratio, self.variables[0].labels.names)))
        if len(ratios) < self.size:
            return None
        numerators, denominators = zip(*ratios, strict=True)
        return Ratios(integers(numerators), 1 if max(denominators) == 1 else integers(denominators))


Interval = tuple[Fraction, Fraction]


def row_part(variable: Variable, codes: Sequence[int]) -> str:
    """What the name of a file's row says of one variable."""
    is_gap = len(codes) > 1 and len(codes) == len(variable.labels)
    labels = "?" if is_gap else "|".join(quote(variable.labels[code]) for code in codes)
    return f"{quote(variable.name)}={labels}"
