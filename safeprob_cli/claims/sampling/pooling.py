"""For the mean of a number with very many distinct values: the same question on cases that are pooled in narrow bins.

Limits take some thirty passes over the values. A bin's cases all get its mean, which keeps every total. Among n
cases with the same labels, a bin is 1 / (16 sqrt(n)) of their range, which loses at most 0.2% of their variance.
"""

from weakref import WeakKeyDictionary

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.lowered import CountedClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.limits.sampling import MAX_UNPOOLED_REPORTS
from safeprob_cli.model.cases import Cases, End, LabelColumn, NumberColumn
from safeprob_cli.model.events import Derived, Labelled, Numeric, declared_behind
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Mean
from safeprob_cli.numerics.indexing import first_of, float_sums
from safeprob_cli.numerics.ratios import Indices, sums, times

_BINS_A_ROOT = 16

_SOURCES: WeakKeyDictionary[CellTable, CellSource | None] = WeakKeyDictionary()
"""By the table that they stand for, which the groups of a `by` share."""


def pooled(question: Question) -> Question:
    """The question itself, unless it is such a mean and its exact bounds have a closed form."""
    lowered, quantity = question.without_bias, question.statement.quantity
    if lowered.table.reports <= MAX_UNPOOLED_REPORTS or not isinstance(quantity, Mean):
        return question
    if not isinstance(quantity.variable, Numeric) or not isinstance(lowered, CountedClaim) or not lowered.fixed_sides:
        return question
    if lowered.table not in _SOURCES:
        _SOURCES[lowered.table] = _pooled_source(question, lowered.table, quantity.variable)
    source = _SOURCES[lowered.table]
    return question if source is None else Question(source, question.statement, question.groups)


def _pooled_source(question: Question, table: CellTable, number: Numeric) -> CellSource | None:
    """None if the number has intervals, or if the claim or `adjust` also cuts a number into classes."""
    spec, cases, patterns = question.spec, question.spec.cases, table.patterns
    assert cases is not None and patterns is not None
    adjust = [own for own in spec.variables if isinstance(own, Labelled)] if spec.adjust is None else spec.adjust
    named = [own for own in patterns.axes if isinstance(own, Labelled | Derived)]
    if len(named) + 1 < len(patterns.axes) or len(patterns.lines[number].class_low) > 1:
        return None
    behind = {own.name for variable in (*named, *adjust) for own in declared_behind(variable)}
    columns, column = [cases.columns[name] for name in sorted(behind)], cases.columns[number.name]
    assert isinstance(column, NumberColumn)
    is_gap = (column.low_end == End.OPEN) & (column.high_end == End.OPEN)
    is_exact = (column.low == column.high) & (column.low_end == End.INCLUDED) & (column.high_end == End.INCLUDED)
    choices = [own.choice for own in columns if isinstance(own, LabelColumn)]
    if len(choices) < len(columns) or column.low.dtype == object or not (is_gap | is_exact).all():
        return None
    group = row_numbers([*choices, is_gap.astype(np.int64)], len(is_gap))
    return CellSource(spec._replace(cases=_merged(cases, number.name, [group, _bins(cases, column, group)])))


def _bins(cases: Cases, column: NumberColumn, group: Indices) -> Indices:
    """Of each row, within its group."""
    values, size = column.low.astype(np.float64), float_sums(cases.size.astype(np.float64), group)
    least, most = np.full(len(size), np.inf), np.full(len(size), -np.inf)
    np.minimum.at(least, group, values)
    np.maximum.at(most, group, values)
    width = np.maximum((most - least) / (_BINS_A_ROOT * np.sqrt(size)), 1)
    return np.asarray((values - least[group]) / width[group]).astype(np.int64)


def _merged(cases: Cases, number: str, keys: list[Indices]) -> Cases:
    """One row for those that agree in the keys and the design. Columns that play no part are taken from the first."""
    design = cases.design
    if design is not None:
        keys = [*keys, design.stratum if design.cluster is None else design.cluster]
    pool = row_numbers(keys, len(cases.size))
    count = int(pool.max()) + 1
    row, weight = first_of(pool, count), sums(cases.weight, pool, count)

    columns: dict[str, LabelColumn | NumberColumn] = {}
    for name, column in cases.columns.items():
        if isinstance(column, LabelColumn):
            columns[name] = column._replace(choice=column.choice[row])
            continue
        low, high = column.low[row], column.high[row]
        if name == number:
            total = sums(times(cases.weight, column.low), pool, count)
            low = high = ((total + weight // 2) // weight).astype(np.int64)
        columns[name] = NumberColumn(low, high, column.scale, column.low_end[row], column.high_end[row])
    if design is not None:
        cluster = None if design.cluster is None else design.cluster[row]
        squares = float_sums(design.squared_weight, pool)
        design = design._replace(squared_weight=squares, stratum=design.stratum[row], cluster=cluster)
    return cases._replace(columns=columns, weight=weight, size=sums(cases.size, pool, count), design=design)
