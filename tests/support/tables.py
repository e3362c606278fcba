"""Reading tables without a spec, and comparing the cases."""

from collections import Counter
from fractions import Fraction

from safeprob_cli.data.reader import read_cases
from safeprob_cli.labels import Labels
from safeprob_cli.model.cases import End, LabelColumn
from safeprob_cli.model.data import FileForm, Reading, Request
from safeprob_cli.model.events import Labelled, Numeric


def labelled(name, labels, **options):
    return Reading(Labelled(name, Labels(labels)), options.pop("column", name), **options)


def numeric(name, low=-float("inf"), high=float("inf"), **options):
    return Reading(Numeric(name, low, high), options.pop("column", name), **options)


def cases_of(source, readings, **options):
    form = FileForm(**{key: options.pop(key) for key in FileForm._fields if key in options})
    for key in ("case", "cluster", "strata"):
        options[key] = tuple((options.get(key) or "").split())
    return read_cases(Request(source, tuple(readings), ("observed",), form, **options))


def values(column):
    """Each row's bit mask, or its number, or its interval as text such as `(1, 3]`."""
    if isinstance(column, LabelColumn):
        return [column.choices[choice] for choice in column.choice]
    shown = []
    for low, high, low_end, high_end in zip(column.low, column.high, column.low_end, column.high_end, strict=True):
        low, high = Fraction(int(low), column.scale), Fraction(int(high), column.scale)
        left = {End.INCLUDED: f"[{low}", End.EXCLUDED: f"({low}", End.OPEN: "(?"}[low_end]
        right = {End.INCLUDED: f"{high}]", End.EXCLUDED: f"{high})", End.OPEN: "?)"}[high_end]
        shown.append(low if low == high and low_end == high_end == End.INCLUDED else f"{left}, {right}")
    return shown


def weights(cases):
    """The total weight of each distinct row."""
    totals = Counter()
    for *row, weight in zip(*map(values, cases.columns.values()), cases.weight, strict=True):
        totals[tuple(row)] += Fraction(int(weight), cases.scale)
    return dict(totals)
