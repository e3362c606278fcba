"""For the mean of a number with very many distinct values: the same cases, pooled in narrow bins.

Limits take some thirty passes over the values. A bin's cases all get its mean, which keeps every total. Among n
cases with the same labels, a bin is 1 / (16 sqrt(n)) of their range, which loses at most 0.2% of their variance.
"""

import numpy as np

from safeprob_cli.claims.baselines.fit import adjustments
from safeprob_cli.model.cases import Cases, LabelColumn, NumberColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import declared_behind, variables_of
from safeprob_cli.model.projection import has_intervals, open_rows, row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of, float_sums
from safeprob_cli.numerics.ratios import Indices, sums, times

_BINS_A_ROOT = 16


def binned_cases(spec: CompiledSpec, statement: Statement) -> Cases | None:
    """None unless the claim is such a mean, the number has no intervals, and all else that matters is labels."""
    cases, number = spec.cases, next(iter(statement.quantity.numbers), None)
    if cases is None or number is None or statement.quantity.kind != "mean" or spec.assumptions or spec.dropouts:
        return None
    named = [
        *statement.by,
        *statement.standardise,
        *(variable for event in statement.events for variable in variables_of(event)),
    ]
    named += [variable for variable in adjustments(spec)[0] if variable is not number]
    behind = dict.fromkeys(own for variable in named for own in declared_behind(variable))
    choices = [own.choice for own in (cases.columns[own.name] for own in behind) if isinstance(own, LabelColumn)]
    column = cases.columns[number.name]
    assert isinstance(column, NumberColumn)
    if len(choices) < len(behind) or column.low.dtype == object or has_intervals(number, cases.columns):
        return None
    group = row_numbers([*choices, open_rows(number, cases.columns).astype(np.int64)], len(cases.size))
    return _merged(cases, number.name, [group, _bins(cases, column, group)])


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
        if design.replicates is not None:
            replicated = np.column_stack([float_sums(own, pool) for own in design.replicates.weights.T])
            design = design._replace(replicates=design.replicates._replace(weights=replicated))
        design = design._replace(squared_weight=squares, stratum=design.stratum[row], cluster=cluster)
    return cases._replace(columns=columns, weight=weight, size=sums(cases.size, pool, count), design=design)
