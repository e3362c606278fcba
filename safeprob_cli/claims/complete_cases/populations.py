"""Small populations on a grid, and whether they meet a spec's independences and linear assumptions exactly."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.complete_cases.grid import ValueGrid
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.claims.result import Interval
from safeprob_cli.claims.thresholds import all_meet, threshold_on
from safeprob_cli.limits.complete_cases import MAX_POPULATION_KINDS
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import Independence
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Indices, Mask, over_common, times

Population = Mapping[int, Fraction]
"""The mass, in any unit, of the points of a grid that have some."""

_Sides = tuple[Indices, Indices, Indices]
"""At each point, the joint values of an independence's two sides and of what it is given."""


def value_in(population: Population, statement: Statement, lowered: LinearStatement) -> Number | None:
    """None where it is undefined."""

    def expectation(gains: Gains) -> Fraction:
        return sum((mass * gains[ANY_TASK].item(point) for point, mass in population.items()), Fraction(0))

    return estimand_of(statement, lowered).value(expectation)


def whole_numbers(masses: Iterable[Fraction]) -> list[int]:
    """The least that are in these proportions."""
    counts = over_common(masses)[0].tolist()
    common = math.gcd(*counts)
    return [count // common for count in counts]


class ValueAssumptions:
    """What a spec assumes of the true values. The variables that are not on the grid are constant."""

    def __init__(self, grid: ValueGrid, independences: Sequence[Independence], linear: Sequence[Statement]) -> None:
        self._independences = [
            (grid.joint(one.first), grid.joint(one.second), grid.joint(one.given)) for one in independences
        ]
        self._linear = [(statement, lower_statement(statement, grid.points)) for statement in linear]
        self.possible = np.ones(grid.points.size, dtype=np.bool_)
        """False at the points that a linear assumption, such as monotonicity, rules out by itself."""
        for statement, lowered in self._linear:
            self.possible &= _not_ruled_out(statement, lowered)

    def member_near(self, population: Population, draw: random.Random) -> Population | None:
        """The population with each independence imposed in turn, if it then meets every assumption."""
        for sides in self._independences:
            population = self._made_independent(population, sides, draw)
            if not 0 < len(population) <= MAX_POPULATION_KINDS:
                return None
        if any(_table(population, sides) != _product_table(population, sides) for sides in self._independences):
            return None
        for statement, lowered in self._linear:
            value = value_in(population, statement, lowered)
            if value is None or not all_meet(statement.thresholds, Interval(value, value)):
                return None
        return population

    def _made_independent(self, population: Population, sides: _Sides, draw: random.Random) -> Population:
        """A new combination of the sides goes to any point that has it. Empty if there is none."""
        table, wanted = _table(population, sides), _product_table(population, sides)
        found = {
            point: mass * wanted[_cell(point, sides)] / table[_cell(point, sides)] for point, mass in population.items()
        }
        for cell in sorted(wanted.keys() - table.keys()):
            fits = [codes == code for codes, code in zip(sides, cell, strict=True)]
            points = np.flatnonzero(np.all([self.possible, *fits], axis=0))
            if not len(points):
                return {}
            found[points.item(draw.randrange(len(points)))] = wanted[cell]
        return found


def _cell(point: int, sides: _Sides) -> tuple[int, ...]:
    return tuple(codes.item(point) for codes in sides)


def _table(population: Population, sides: _Sides) -> dict[tuple[int, ...], Fraction]:
    table: defaultdict[tuple[int, ...], Fraction] = defaultdict(Fraction)
    for point, mass in population.items():
        table[_cell(point, sides)] += mass
    return dict(table)


def _product_table(population: Population, sides: _Sides) -> dict[tuple[int, ...], Fraction]:
    """The table with the same margins in which the sides are independent."""
    rows: defaultdict[tuple[int, int], Fraction] = defaultdict(Fraction)
    columns: defaultdict[tuple[int, int], Fraction] = defaultdict(Fraction)
    strata: defaultdict[int, Fraction] = defaultdict(Fraction)
    for (row, column, stratum), mass in _table(population, sides).items():
        rows[row, stratum] += mass
        columns[column, stratum] += mass
        strata[stratum] += mass
    return {
        (row, column, stratum): row_mass * column_mass / strata[stratum]
        for (row, stratum), row_mass in rows.items()
        for (column, same_stratum), column_mass in columns.items()
        if stratum == same_stratum
    }


def _not_ruled_out(statement: Statement, lowered: LinearStatement) -> Mask:
    """An average that must lie at an end of its range allows only the points that have that value."""
    side = lowered.quantity
    numerator, denominator = side.numerator[ANY_TASK], side.denominator[ANY_TASK]
    for sign, end in ((1, side.least), (-1, side.most)):
        if statement.versus is None and threshold_on(statement.thresholds, sign) == end:
            return np.asarray(times(numerator, end.denominator) == times(denominator, end.numerator))
    return np.ones(len(numerator), dtype=np.bool_)
