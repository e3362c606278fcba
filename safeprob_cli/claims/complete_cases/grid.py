"""A few joint values that stand for all those of some variables."""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.complete_cases import MAX_GRID_POINTS
from safeprob_cli.model.evaluation import codes_at, holds
from safeprob_cli.model.events import (
    EVERYTHING,
    AllOf,
    AnyOf,
    AnyVariable,
    Comparison,
    Condition,
    Declared,
    Derived,
    Event,
    HasLabel,
    Labelled,
    Numeric,
    SameAs,
    conditions_behind,
    declared_behind,
    variables_of,
)
from safeprob_cli.model.points import Points, Positions
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerics.indexing import first_of
from safeprob_cli.numerics.ratios import Indices, Mask, integers


class ValueGrid:
    """Every combination of two values from each class that the events cut a variable into.

    So whatever varies among the real values that meet an event also varies among the points that meet it.
    """

    def __init__(
        self,
        variables: Sequence[AnyVariable],
        events: Iterable[Event],
        within: Sequence[Event],
        whole: Iterable[AnyVariable] = (),
    ) -> None:
        """Values that none of the events `within` allows are left out, but for those behind the variables `whole`.

        Raises UndecidedError if the points are too many.
        """
        self.declared, unpruned = declared_behind(*variables), declared_behind(*whole)
        leaves = list(conditions_behind(variables, events))
        if any(isinstance(leaf, SameAs) and Numeric in (type(leaf.left), type(leaf.right)) for leaf in leaves):
            raise UndecidedError("it compares a number with another variable")
        cuts = [leaf for leaf in leaves if isinstance(leaf, Comparison)]
        numeric = [own for own in self.declared if isinstance(own, Numeric)]
        self._numbers = {own: own.typical_numbers(cut.number for cut in cuts if cut.variable is own) for own in numeric}
        axes = [self._axis(own, leaves, [EVERYTHING] if own in unpruned else within) for own in self.declared]
        size = math.prod(map(len, axes))
        if size > MAX_GRID_POINTS:
            raise UndecidedError(f"its variables have more than {MAX_GRID_POINTS:,} joint values")
        codes, rest = {}, np.arange(size)
        for variable, axis in zip(self.declared[::-1], axes[::-1], strict=True):
            rest, place = np.divmod(rest, max(len(axis), 1))
            codes[variable] = axis[place]
        self.points = self._points(codes, size)
        self._codes: dict[AnyVariable, Indices] = dict(codes.items())

    def has(self, variable: AnyVariable) -> bool:
        return all(own in self._codes for own in declared_behind(variable))

    def codes(self, variable: AnyVariable) -> Indices:
        """A number for the variable's value at each point."""
        if variable not in self._codes:
            assert isinstance(variable, Derived)
            self._codes[variable] = codes_at(variable, self.points)
        return self._codes[variable]

    def joint(self, variables: Iterable[AnyVariable]) -> Indices:
        """The same for several variables together. Those that are not on the grid count as constant."""
        return row_numbers([self.codes(own) for own in variables if self.has(own)], self.points.size)

    def agrees_with(self, point: int, variables: Iterable[AnyVariable]) -> Mask:
        """Whether each point has the same values of these variables as that one."""
        joint = self.joint(variables)
        return np.asarray(joint == joint[point])

    def label(self, variable: AnyVariable, point: int) -> str:
        code = self.codes(variable).item(point)
        if isinstance(variable, Numeric):
            return number_in_words(self._numbers[variable][code])
        return variable.labels[code]

    def _axis(self, variable: Declared, leaves: Sequence[Condition], within: Sequence[Event]) -> Indices:
        if isinstance(variable, Numeric):
            codes = np.flatnonzero([variable.low <= number <= variable.high for number in self._numbers[variable]])
        else:
            codes = _typical_labels(variable, leaves)
        allowed = AnyOf(tuple(AllOf(tuple(_parts_only_about(variable, event))) for event in within))
        return np.asarray(codes[holds(allowed, self._points({variable: codes}, len(codes)))])

    def _points(self, codes: dict[Declared, Indices], size: int) -> Points:
        positions = {own: _positions(self._numbers[own], codes[own]) for own in codes if isinstance(own, Numeric)}
        return Points(size, dict(codes.items()), positions)


def touching(variables: Iterable[AnyVariable], others: Iterable[AnyVariable]) -> list[AnyVariable]:
    """Those that share a declared variable with one of the others."""
    declared = set(declared_behind(*others))
    return [variable for variable in variables if not declared.isdisjoint(declared_behind(variable))]


def _parts_only_about(variable: Declared, event: Event) -> Iterator[Event]:
    """The parts of a conjunction that the variable alone decides."""
    if isinstance(event, AllOf):
        for part in event.parts:
            yield from _parts_only_about(variable, part)
    elif declared_behind(*variables_of(event)) == [variable]:
        yield event


def _typical_labels(variable: Labelled, leaves: Sequence[Condition]) -> Indices:
    """The first and the last label of each class."""
    codes = np.arange(len(variable.labels))
    if any(isinstance(leaf, SameAs) and variable in (leaf.left, leaf.right) for leaf in leaves):
        return codes
    points = Points(len(codes), {variable: codes})
    own = [leaf for leaf in leaves if isinstance(leaf, HasLabel | Comparison) and leaf.variable is variable]
    kind = row_numbers([holds(leaf, points).astype(np.int64) for leaf in own], len(codes))
    kinds = int(kind.max()) + 1
    return np.array(sorted({*first_of(kind, kinds).tolist(), *codes[::-1][first_of(kind[::-1], kinds)].tolist()}))


def _positions(numbers: Sequence[Fraction], codes: Indices) -> Positions:
    scale = math.lcm(*(number.denominator for number in numbers))
    keys = [int(3 * scale * number) for number in numbers]
    return Positions(integers(keys)[codes], scale, max(map(abs, keys)) + 3)
