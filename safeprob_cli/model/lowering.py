"""Lowers a statement onto cells: each of its sides becomes a ratio of two linear functions of their masses."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.evaluation import codes_at, holds, label_numbers
from safeprob_cli.model.events import AnyVariable, Asked, Event, Numeric, conditions
from safeprob_cli.model.points import Points, Positions
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.model.statements import F1, Mean, Paired, Probability, Quantile, Quantity, Statement
from safeprob_cli.model.words import quantity_in_words
from safeprob_cli.numerics.ratios import Exact, filled, over_common, plus, times

INFINITE_FACTOR = 10**100
"""An infinite end is lowered as this multiple of the greatest finite number, which keeps the arithmetic exact."""


class _Values(NamedTuple):
    """What each point adds to the numerator and to the denominator of a quantity, and the quantity's range."""

    numerator: Exact
    denominator: Exact | int
    least: Fraction
    most: Fraction


def lower_statement(statement: Statement, cells: Points, tasks: int = 0) -> LinearStatement:
    """The statement as coefficients at these cells.

    `tasks` is how many the problem has, which matters only to a statement that mentions one.
    For a quantile, a side's numerator over its denominator is the value to be ranked at each cell.
    """
    mentioned = (own for event in statement.events for own in conditions(event) if isinstance(own, Asked))
    choice = next(mentioned, None)
    asked = [ANY_TASK] if choice is None else [task for task in range(tasks) if task not in choice.outside]
    sides = [_lower_side(statement.quantity, given, cells, asked) for given in statement.sides]
    return LinearStatement(
        name=statement.name,
        path=statement.path,
        quantity=sides[0],
        versus=sides[1] if len(sides) > 1 else None,
        times=statement.times,
        bounds={str(relation): threshold for relation, threshold in statement.thresholds.items()},
        text=quantity_in_words(statement),
    )


def ranked_labels(quantity: Quantity) -> Labels | None:
    """The labels of a quantile whose values are places in their order, as they are not rising numbers."""
    if not isinstance(quantity, Quantile) or isinstance(quantity.variable, Numeric):
        return None
    numbers = label_numbers(quantity.variable.labels)
    if numbers is not None and numbers == sorted(set(numbers)):
        return None
    return quantity.variable.labels


def _lower_side(quantity: Quantity, given: Event, cells: Points, tasks: list[int]) -> LinearRatio:
    numerator, denominator = {}, {}
    for task in tasks:
        points = cells.asking(task)
        inside = holds(given, points).astype(np.int64)
        values = _values(quantity, points)
        numerator[task] = times(inside, values.numerator)
        denominator[task] = times(inside, values.denominator)
    return LinearRatio(numerator, denominator, values.least, values.most)


def _values(quantity: Quantity, points: Points) -> _Values:
    """The definition of each kind of quantity, before anything is given."""
    match quantity:
        case Probability(event):
            return _Values(holds(event, points).astype(np.int64), 1, Fraction(0), Fraction(1))
        case Mean(variable):
            return _numbers(variable, points)
        case Quantile(variable):
            labels = ranked_labels(quantity)
            if labels is None or isinstance(variable, Numeric):
                return _numbers(variable, points)
            return _Values(codes_at(variable, points).astype(np.int64), 1, Fraction(0), Fraction(len(labels) - 1))
        case F1(predicted, actual):
            said, true = holds(predicted, points).astype(np.int64), holds(actual, points).astype(np.int64)
            return _Values(2 * said * true, said + true, Fraction(0), Fraction(1))
        case Paired(first, second):
            one, other = _values(first, points), _values(second, points)
            assert isinstance(one.denominator, int) and isinstance(other.denominator, int)
            difference = plus(times(one.numerator, other.denominator), times(other.numerator, -one.denominator))
            scale = one.denominator * other.denominator
            return _Values(difference, scale, one.least - other.most, one.most - other.least)


def _numbers(variable: AnyVariable, points: Points) -> _Values:
    """The values of a numeric variable, or of one whose labels are all numbers."""
    if isinstance(variable, Numeric):
        return _measured(variable, points.positions[variable])
    numbers = label_numbers(variable.labels)
    assert numbers is not None
    numerators, scale = over_common(numbers)
    return _Values(numerators[codes_at(variable, points)], scale, min(numbers), max(numbers))


def _measured(variable: Numeric, positions: Positions) -> _Values:
    stand_in = positions.beyond * INFINITE_FACTOR
    numerators = positions.numerators
    for sign in (-1, 1):
        infinite = positions.key == sign * positions.beyond
        if infinite.any():
            numerators = np.where(infinite, filled(1, sign * stand_in), numerators)
    least = variable.low if isinstance(variable.low, Fraction) else Fraction(-stand_in, positions.scale)
    most = variable.high if isinstance(variable.high, Fraction) else Fraction(stand_in, positions.scale)
    return _Values(numerators, positions.scale, least, most)
