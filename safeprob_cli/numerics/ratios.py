"""Exact arithmetic on arrays: int64 where it provably fits, Python numbers where not.

An int64 array made here stays below 2**62 in size, so one plain addition or subtraction cannot overflow.
"""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any, Self

import numpy as np

Indices = np.ndarray[tuple[Any, ...], np.dtype[np.int64]]
Mask = np.ndarray[tuple[Any, ...], np.dtype[np.bool_]]
Floats = np.ndarray[tuple[Any, ...], np.dtype[np.float64]]
Exact = np.ndarray[tuple[Any, ...], np.dtype[Any]]
"""int64, or objects that are Python integers. The gains of a linear function may also be Fractions."""

_ROOM = 2**62
_COMMON_BITS = 512
"""Past this length of a common denominator, separate fractions are cheaper than integers over it."""
_GRAIN = 2**120
"""The denominator of rounded fractions: far finer than a float, so that no shown digit moves."""


def integers(values: Sequence[int]) -> Exact:
    """An array of these, in int64 if they all fit."""
    fits = not values or (min(values) > -_ROOM and max(values) < _ROOM)
    return np.array(values, dtype=np.int64 if fits else object)


def filled(size: int, value: int) -> Exact:
    """An array of one whole number, however long it is."""
    return np.repeat(integers([value]), size)


def indicator(mask: Mask) -> Exact:
    """1 where the mask holds, and else 0. As gains, this is the probability of those cells."""
    return mask.astype(np.int64)


def _peak(values: Exact | int) -> int:
    """A bound on the magnitudes. Python numbers are not looked at, and count as too large for int64."""
    if isinstance(values, int):
        return max(abs(values), 1)
    if values.dtype == object:
        return _ROOM
    return max(int(values.max(initial=1)), -int(values.min(initial=0)))


def times(left: Exact, right: Exact | int) -> Exact:
    """The elementwise product. A mask counts as zeros and ones, and floats stay floats."""
    kind = float if left.dtype.kind == "f" else np.int64 if _peak(left) * _peak(right) < _ROOM else object
    product: Exact = left.astype(kind, copy=False) * right
    return product


def plus(left: Exact, right: Exact | int) -> Exact:
    """The elementwise sum."""
    kind = float if left.dtype.kind == "f" else np.int64 if _peak(left) + _peak(right) < _ROOM else object
    added: Exact = left.astype(kind, copy=False) + right
    return added


def summable(values: Exact) -> Exact:
    """The same values, in a type that holds any sum of them."""
    if values.dtype == np.bool_:
        return values.astype(np.int64)
    if values.dtype.kind in "Of" or _peak(values) * values.size < _ROOM // 2:
        return values
    return values if np.abs(values).sum(dtype=np.float64) < _ROOM / 2 else values.astype(object)


def total(values: Exact) -> int:
    """The sum, without overflow."""
    return int(summable(values).sum())


def sums(values: Exact, index: Indices, size: int) -> Exact:
    """The sum of the values at each index below `size`."""
    values = summable(values)
    result = np.zeros(size, dtype=values.dtype)
    np.add.at(result, index, values)
    return result


def over_common(values: Iterable[Fraction | int]) -> tuple[Exact, int]:
    """Numerators over the least common denominator."""
    values = list(values)
    scale = math.lcm(*{value.denominator for value in values})
    return integers([value.numerator * (scale // value.denominator) for value in values]), scale


def dot(left: Iterable[Fraction], right: Iterable[Fraction]) -> Fraction:
    return sum((one * other for one, other in zip(left, right, strict=True)), Fraction(0))


def quotients(top: Floats, bottom: Floats) -> Floats:
    """The elementwise quotient, and 0 where the divisor is not positive."""
    return np.asarray(np.divide(top, bottom, out=np.zeros(np.shape(top)), where=bottom > 0))


def as_float(value: Fraction | float) -> float:
    """The nearest float, which is infinite for a fraction past the largest one."""
    try:
        return float(value)
    except OverflowError:
        return math.inf if value > 0 else -math.inf


class Ratios:
    """An array of fractions, as numerators and positive denominators that need not be in lowest terms."""

    __slots__ = ("den", "num")

    def __init__(self, num: Exact, den: Exact | int = 1) -> None:
        self.num = num
        self.den = den

    @classmethod
    def of(cls, values: Iterable[Fraction | int]) -> Self:
        values = list(values)
        return cls(integers([v.numerator for v in values]), integers([v.denominator for v in values]))

    @classmethod
    def joined(cls, parts: Sequence["Ratios"]) -> Self:
        """The arrays, one after another."""
        return cls(np.concatenate([p.num for p in parts]), np.concatenate([p.denominators() for p in parts]))

    def __len__(self) -> int:
        return len(self.num)

    def __getitem__(self, where: Indices | Mask | slice) -> "Ratios":
        return Ratios(self.num[where], self.den if isinstance(self.den, int) else self.den[where])

    def __neg__(self) -> "Ratios":
        return Ratios(-self.num, self.den)

    def __add__(self, other: "Ratios | Fraction") -> "Ratios":
        num, den = _parts(other)
        if isinstance(self.den, int) and isinstance(den, int) and self.den == den:
            return Ratios(plus(self.num, num), den)
        return Ratios(plus(times(self.num, den), _product(num, self.den)), _product(self.den, den))

    def __sub__(self, other: "Ratios | Fraction") -> "Ratios":
        return self + -other

    def __mul__(self, other: "Ratios | Fraction | Exact") -> "Ratios":
        num, den = (other, 1) if isinstance(other, np.ndarray) else _parts(other)
        return Ratios(times(self.num, num), _product(self.den, den))

    def over(self, whole: "Ratios") -> "Ratios":
        """The quotients, in lowest terms. Each whole must be positive."""
        return (self * Ratios(whole.denominators(), whole.num)).reduced()

    def at(self, index: int) -> Fraction:
        return Fraction(self.num.item(index), self.den if isinstance(self.den, int) else self.den.item(index))

    def denominators(self) -> Exact:
        return filled(len(self), self.den) if isinstance(self.den, int) else self.den

    def fractions(self) -> list[Fraction]:
        return list(map(Fraction, self.num.tolist(), self.denominators().tolist()))

    def floats(self) -> Floats:
        """Each to within a few units in the last place."""
        try:
            return np.asarray(self.num / self.denominators(), dtype=np.float64)
        except OverflowError:
            return np.array([as_float(value) for value in self.fractions()])

    def reduced(self) -> "Ratios":
        """In lowest terms."""
        den = self.denominators()
        divisor = np.gcd(self.num, den)
        return Ratios(self.num // divisor, den // divisor)

    def rounded(self) -> "Ratios":
        """Down to 120 binary places. With one denominator for all, long sums stay short."""
        return Ratios(times(self.num, _GRAIN) // self.denominators(), _GRAIN)

    def where(self, mask: Mask, other: "Ratios") -> "Ratios":
        """These where the mask holds, else the other's."""
        den = np.where(mask, self.denominators(), other.denominators())
        return Ratios(np.where(mask, self.num, other.num), den)

    def lookup(self, index: Indices) -> "Ratios":
        """Like indexing, but -1 gives 0."""
        den = self.den if isinstance(self.den, int) else np.append(self.den, integers([1]))[index]
        return Ratios(np.append(self.num, integers([0]))[index], den)

    def placed(self, index: Indices, size: int) -> "Ratios":
        """An array of this size, with these at the distinct indices and 0 elsewhere."""
        place = np.full(size, -1)
        place[index] = np.arange(len(index))
        return self.lookup(place)

    def gains(self) -> Exact:
        """An array in proportion to these: integers, unless their common denominator is too long."""
        if isinstance(self.den, int):
            return self.num
        used = np.flatnonzero(self.num)
        common = 1
        for den in set(self.den[used].tolist()):
            common = math.lcm(common, den)
            if common.bit_length() > _COMMON_BITS:
                result = np.zeros(len(self), dtype=object)
                result[used] = self[used].fractions()
                return result
        return times(self.num, filled(len(self), common) // self.den)

    def sums(self, index: Indices, size: int) -> "Ratios":
        """The sum of the fractions at each index below `size`."""
        if isinstance(self.den, int):
            return Ratios(sums(self.num, index, size), self.den)
        used = np.flatnonzero(self.num)
        by_denominator: dict[tuple[int, int], int] = {}
        keys = zip(index[used].tolist(), self.den[used].tolist(), strict=True)
        for key, num in zip(keys, self.num[used].tolist(), strict=True):
            by_denominator[key] = by_denominator.get(key, 0) + num
        result: list[Fraction | int] = [0] * size
        for (place, den), num in by_denominator.items():
            result[place] += Fraction(num, den)
        return Ratios.of(result)

    def total(self) -> Fraction:
        return self.sums(np.zeros(len(self), dtype=np.int64), 1).at(0)

    def dot(self, gains: Exact) -> Fraction:
        """The sum of each fraction times its gain."""
        used = np.flatnonzero((gains != 0) & (self.num != 0))
        return (self[used] * gains[used]).total()

    def argmax(self) -> int:
        """The first of the greatest. Floats only pick whom to compare the rest with."""
        index, rest = np.arange(len(self)), self
        while True:
            rest = rest - rest.at(int(rest.floats().argmax()))
            greater = rest.num > 0
            if not greater.any():
                return int(index[(rest.num == 0).argmax()])
            index, rest = index[greater], rest[greater]


def _parts(value: Ratios | Fraction) -> tuple[Exact | int, Exact | int]:
    return (value.num, value.den) if isinstance(value, Ratios) else (value.numerator, value.denominator)


def _product(left: Exact | int, right: Exact | int) -> Exact | int:
    if isinstance(left, int):
        return left * right if isinstance(right, int) else times(right, left)
    return times(left, right)
