"""Lays events and variables over points."""

import math
import operator
from collections.abc import Sequence
from fractions import Fraction
from functools import reduce

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.events import (
    AllOf,
    AnyOf,
    AnyVariable,
    Asked,
    Comparison,
    Derived,
    Event,
    HasLabel,
    Labelled,
    Missing,
    Not,
    Numeric,
    Relation,
    Reported,
    SameAs,
)
from safeprob_cli.model.points import KEY_STEP, Points
from safeprob_cli.numerals import parse
from safeprob_cli.numerics.indexing import marks, starts_run
from safeprob_cli.numerics.ratios import Indices, Mask

RELATIONS = {
    "equals": operator.eq,
    "at_least": operator.ge,
    "at_most": operator.le,
    "above": operator.gt,
    "below": operator.lt,
}

_NO_LABEL = -1
"""The code of a derived variable where none of its events holds. As an index, it picks a spare last entry."""
_NO_MATCH = -2
"""Equal to no code, not even to `_NO_LABEL`."""


def holds(event: Event, points: Points) -> Mask:
    """Whether the event holds at each point. `Missing` and `Reported` need cells, and `Asked` a task."""
    match event:
        case AllOf(parts):
            return reduce(operator.iand, (holds(part, points) for part in parts), np.ones(points.size, np.bool_))
        case AnyOf(parts):
            return reduce(operator.ior, (holds(part, points) for part in parts), np.zeros(points.size, np.bool_))
        case Not(part):
            return ~holds(part, points)
        case HasLabel(variable, codes):
            return _has_label(variable, codes, points)
        case Comparison(variable, relation, number):
            return _compares(variable, relation, number, points)
        case SameAs():
            return _same(event, points)
        case Missing(variables):
            return leaves_open(variables, points)
        case Reported(reports=reports):
            assert points.report is not None
            return np.isin(points.report, np.array(reports, dtype=np.int64))
        case Asked(tasks=tasks):
            return np.full(points.size, points.task in tasks)


def codes_at(variable: Labelled | Derived, points: Points) -> Indices:
    """The variable's label at each point; -1 where no event of a derived variable holds."""
    if variable in points.codes:
        return points.codes[variable]
    if isinstance(variable, Derived):
        codes = np.full(points.size, _NO_LABEL)
        for code, event in enumerate(variable.events):
            codes[holds(event, points)] = code
        return codes
    assert points.grid is not None and points.outcome is not None
    on_grid = next(own for own in points.grid.variables if own.name == variable.name)
    return on_grid.of(points.outcome)


def leaves_open(variables: Sequence[AnyVariable], points: Points) -> Mask:
    """Whether the report of each cell leaves one of these variables open."""
    assert points.report is not None
    first_of_report = starts_run(points.report)
    report = np.cumsum(first_of_report) - 1
    differs = np.zeros(points.size, dtype=np.bool_)
    for variable in variables:
        if isinstance(variable, Numeric):
            differs |= points.inexact[variable]
        else:
            differs |= starts_run(codes_at(variable, points)) & ~first_of_report
    return np.asarray(marks(report[differs], points.size)[report])


def label_numbers(labels: Labels) -> list[Fraction] | None:
    """The labels as numbers, if all of them are."""
    numbers = [number for number in map(parse, labels.names) if number is not None]
    return numbers if len(numbers) == len(labels) else None


def _has_label(variable: Labelled | Derived, codes: Sequence[int], points: Points) -> Mask:
    with_spare_entry = len(variable.labels) + 1
    return marks(np.array(codes, dtype=np.int64), with_spare_entry)[codes_at(variable, points)]


def _compares(variable: AnyVariable, relation: Relation, number: Fraction, points: Points) -> Mask:
    test = RELATIONS[relation]
    if isinstance(variable, Numeric):
        positions = points.positions[variable]
        key = KEY_STEP * number * positions.scale
        assert key == math.floor(key), "the scale of a number line holds each of its cuts"
        return np.asarray(test(positions.key, int(key)), dtype=np.bool_)
    numbers = label_numbers(variable.labels)
    assert numbers is not None
    return _has_label(variable, [code for code, own in enumerate(numbers) if test(own, number)], points)


def _same(event: SameAs, points: Points) -> Mask:
    left, right = event.left, event.right
    if isinstance(left, Numeric) or isinstance(right, Numeric):
        return np.asarray(points.codes[event] == 1)
    twin = np.array([*matching_labels(left.labels, right.labels), _NO_MATCH])
    return np.asarray(twin[codes_at(left, points)] == codes_at(right, points))


def matching_labels(left: Labels, right: Labels) -> list[int]:
    """For each left label, the right one that is the same label or else the same number; negative if there is none."""
    by_number = {parse(label): code for code, label in enumerate(right.names)}
    by_number.pop(None, None)
    twins = []
    for label in left.names:
        twin = right.find(label)
        twins.append(by_number.get(parse(label), _NO_MATCH) if twin is None else twin)
    return twins
