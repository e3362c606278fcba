"""Lowers a statement onto cells: each of its sides becomes a ratio of two linear functions of their masses."""

from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import Asked, Event, conditions
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.model.quantities.base import Quantity
from safeprob_cli.model.statements import Statement, quantity_in_words
from safeprob_cli.numerics.ratios import indicator, times


def lower_statement(statement: Statement, cells: Points, tasks: int = 0) -> LinearStatement:
    """The statement as coefficients at these cells.

    `tasks` is how many the problem has, which matters only to a statement that mentions one.
    For a quantile, a side's numerator over its denominator is the value to be ranked at each cell.
    """
    mentioned = (own for event in statement.events for own in conditions(event) if isinstance(own, Asked))
    choice = next(mentioned, None)
    asked = [ANY_TASK] if choice is None else [task for task in range(tasks) if task not in choice.outside]
    on_side = statement.quantity.on_side
    sides = [_lower_side(on_side(place), given, cells, asked) for place, given in enumerate(statement.sides)]
    return LinearStatement(
        name=statement.name,
        path=statement.path,
        quantity=sides[0],
        versus=sides[1] if len(sides) > 1 else None,
        times=statement.times,
        bounds={str(relation): threshold for relation, threshold in statement.thresholds.items()},
        text=quantity_in_words(statement),
    )


def _lower_side(quantity: Quantity, given: Event, cells: Points, tasks: list[int]) -> LinearRatio:
    numerator, denominator = {}, {}
    for task in tasks:
        points = cells.asking(task)
        inside = indicator(holds(given, points))
        values = quantity.values(points)
        numerator[task] = times(inside, values.numerator)
        denominator[task] = times(inside, values.denominator)
    return LinearRatio(numerator, denominator, values.least, values.most)
