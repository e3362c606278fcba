"""The game between a forecaster and a credal set, its reduction by symmetry, and its linear parts in rationals.

An *entry* is a report together with a value of the task. The forecaster gives each entry a probability, and
the opponent picks the member. Its side is to maximise the least expected loss, a generalised conditional entropy
(Grünwald and Dawid, 2004).
"""

from collections.abc import Hashable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.robust import MAX_GAME_TANGLE, MAX_SYMMETRY_WORK
from safeprob_cli.numerics.indexing import distinct, first_of, in_order_seen, places_of
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, masses
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram, fullest_point
from safeprob_cli.numerics.optimise.normal_equations import Band, matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios

_HUB = 1000
"""A row with this many terms is eliminated last, where it links nothing new."""


class ForecastGame(NamedTuple):
    polytope: Polytope
    entry: Indices
    """Of each column, or -1 for one that is no cell."""
    report: Indices
    """Of each entry."""
    copies: Indices
    """How many values each entry stands for. They share its mass and its probability evenly."""
    offset: Floats
    """Added to the loss of each entry."""


class FoldedGame(NamedTuple):
    """A smaller game, and the way back from its answers."""

    game: ForecastGame
    column: Indices
    """The class of each cell, or -1 for one that no member reaches."""
    entry: Indices
    """The class of each entry."""

    def masses(self, columns: Ratios) -> Ratios:
        sizes = np.bincount(self.column[self.column >= 0], minlength=len(columns))
        return _divided(columns, np.maximum(sizes, 1)).lookup(self.column)

    def chances(self, entries: Ratios) -> Ratios:
        return _divided(entries, self.game.copies)[self.entry]


def _divided(values: Ratios, divisors: Indices) -> Ratios:
    return values if (divisors == 1).all() else values * Ratios(np.ones_like(divisors), divisors)


def fold(polytope: Polytope, cell_entry: Indices, report: Indices, offset: Floats) -> FoldedGame:
    """Merge what the game cannot tell apart, and drop the cells whose entry is -1.

    Averaging over the classes of an equitable partition keeps a point feasible and, by concavity, optimal (Grohe,
    Kersting, Mladenov and Selman, "Dimension reduction via colour refinement", 2014). So symmetric games get
    symmetric answers, even where the optimum is not unique.
    """
    cells, columns = len(cell_entry), polytope.columns
    entry = np.append(cell_entry, np.full(columns - cells, -1))
    rows = _without_columns(polytope.rows, set(np.flatnonzero(cell_entry < 0).tolist()))
    used = entry >= 0
    used[[column for row in rows for column in row.terms]] = True
    of_column, of_row, of_entry, of_report = _classes(rows, entry, report, offset)

    column_class = np.full(columns, -1)
    column_class[used] = in_order_seen(of_column[used])
    sizes, place = np.bincount(column_class[used]).tolist(), column_class.tolist()
    merged = [_merged(rows[index], place, sizes) for index in _samples(of_row).tolist()]
    small = Polytope(len(sizes), [row for row in merged if row.terms])

    sample = _samples(of_entry)
    class_report = of_report[report[sample]]
    class_entry = np.append(of_entry, -1)[entry[used][_samples(column_class[used])]]
    copies = np.bincount(of_entry) // np.bincount(of_report)[class_report]
    game = ForecastGame(small, class_entry, class_report, copies, offset[sample])
    _limit_tangle(game)
    return FoldedGame(game, column_class[:cells], of_entry)


def _without_columns(rows: Sequence[Row], dropped: set[int]) -> list[Row]:
    """Without zero terms too, and without the rows that then have none."""
    rows = [row._replace(terms={j: a for j, a in row.terms.items() if a and j not in dropped}) for row in rows]
    return [row for row in rows if row.terms]


def _merged(row: Row, column_class: list[int], sizes: list[int]) -> Row:
    """The row over the classes' sums, each of which its columns share evenly."""
    totals: dict[int, Rational] = {}
    for column, factor in row.terms.items():
        own = column_class[column]
        totals[own] = totals[own] + factor if own in totals else factor
    terms = {own: total if sizes[own] == 1 else Fraction(total, sizes[own]) for own, total in totals.items() if total}
    return row._replace(terms=terms)


def _limit_tangle(game: ForecastGame) -> None:
    """Reports and rows are linked by the columns they share. Pairs and a few hubs cost elimination little."""
    rows, cells = game.polytope.rows, np.flatnonzero(game.entry >= 0)
    in_row = np.repeat(np.arange(len(rows)), [len(row.terms) for row in rows])
    node = np.append(in_row, len(rows) + game.report[game.entry[cells]])
    column = np.append([j for row in rows for j in row.terms], cells)
    degree = np.bincount(node)[node]
    linking = (degree > 2) & (degree < _HUB)
    nodes, place = distinct(node[linking])
    if len(nodes) ** 3 > MAX_GAME_TANGLE and Band(matrix_of(column[linking], place)).flops > MAX_GAME_TANGLE:
        raise UndecidedError(f"{len(nodes):,} constraints and reports overlap too widely for the general solver")


def _samples(classes: Indices) -> Indices:
    return first_of(classes, int(classes.max()) + 1)


def _classes(rows: list[Row], entry: Indices, report: Indices, offset: Floats) -> list[Indices]:
    """The classes of the columns, the rows, the entries and the reports, which are the nodes of one graph.

    An edge joins a row to its columns, labelled by the coefficient; a cell to its entry; and an entry to its report.
    """
    names: dict[Hashable, int] = {}

    def name(*numbers: Rational | None) -> int:
        key = tuple([None if number is None else number.as_integer_ratio() for number in numbers])
        return names.setdefault(key, len(names) + 1)

    starts = np.cumsum([len(entry), len(rows), len(report)])
    first_row, first_entry, first_report = starts
    cells = np.flatnonzero(entry >= 0)
    term_row = np.repeat(np.arange(len(rows)), [len(row.terms) for row in rows])
    term_column = [column for row in rows for column in row.terms]
    one_end = np.concatenate([term_column, cells, first_entry + np.arange(len(report))])
    other_end = np.concatenate([first_row + term_row, first_entry + entry[cells], first_report + report])
    label = np.zeros(len(one_end), dtype=np.int64)
    label[: len(term_row)] = [name(factor) for row in rows for factor in row.terms.values()]

    # The four kinds of node start with colours that differ modulo 4.
    bounds = np.array([name(row.low, row.high) for row in rows])
    colours = [np.zeros_like(entry), 4 * bounds + 1, 4 * distinct(offset)[1] + 2, np.full(report.max() + 1, 3)]
    source, target = np.append(one_end, other_end), np.append(other_end, one_end)
    colour = _refine(np.concatenate(colours), source, target, np.tile(label, 2))
    return [in_order_seen(part) for part in np.split(colour, starts)]


def _refine(colour: Indices, source: Indices, target: Indices, label: Indices) -> Indices:
    """Split classes by their neighbours until none splits. A clash of hashes could only spoil a certificate."""
    salt, count = _scrambled(label.astype(np.uint64) + 1), 0
    round_work = len(source) + 2000  # Its edges, and NumPy's own overhead.
    for _ in range(max(MAX_SYMMETRY_WORK // round_work, 10)):
        own = _scrambled(~colour.astype(np.uint64))
        seen = own.copy()
        np.add.at(seen, target, _scrambled(own[source] + salt))
        colours, colour = distinct(seen)
        if len(colours) in (count, len(colour)):
            return colour
        count = len(colours)
    return np.arange(len(colour))


def _scrambled(keys: Any) -> Any:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31


def zero_one(game: ForecastGame) -> tuple[Ratios, Ratios]:
    """The worst member by column and the predictions by entry, for the loss 1 - Q(value).

    The opponent pays each report's greatest mass of a value. The multipliers of those maxima are the predictions.
    """
    columns, rows = game.polytope
    reports, copies = game.report.tolist(), game.copies.tolist()
    cells_of_entry = places_of(game.entry, len(reports))
    # After the polytope's own columns comes one for each report: its peak, the greatest mass of a value.
    gains: dict[int, Rational] = {columns + report: -1 for report in reports}
    below_peak = []
    for entry, cells in enumerate(cells_of_entry):
        below_peak.append(Row(dict.fromkeys(cells, 1) | {columns + reports[entry]: -copies[entry]}, None, 0))
        gains |= dict.fromkeys(cells, Fraction(game.offset[entry]))
    best = LinearProgram(Polytope(columns + max(reports) + 1, [*below_peak, *rows])).maximize(gains)
    chances = [best.duals.get(entry, Fraction(0)) * count for entry, count in enumerate(copies)]
    # A report that is never sent can have probability to spare.
    for entries in places_of(game.report, max(reports) + 1):
        spare = Fraction(1) - sum(chances[entry] for entry in entries)
        values = sum(copies[entry] for entry in entries)
        for entry in entries:
            chances[entry] += spare * copies[entry] / values
    return masses(best.point, 0, columns), Ratios.of(chances)


def nearest_member(game: ForecastGame, x: Floats) -> Ratios:
    """The member that shares the most mass with x.

    Rounding errors go to cells that x uses, so that a report that it never sends stays unsent.
    """
    used, unused = (np.flatnonzero((game.entry >= 0) & among).tolist() for among in (x > 0, x == 0))
    point = fullest_point(game.polytope, {cell: Fraction(x[cell]) for cell in used}, dict.fromkeys(unused, -4))
    return masses(point, 0, game.polytope.columns)


def truthful_member(game: ForecastGame, chances: Ratios, losses: list[Rational]) -> Ratios | None:
    """Among the members under which these predictions are the true conditionals, one with the greatest loss."""
    columns, rows = game.polytope
    reports = game.report.tolist()
    cells_of_entry = places_of(game.entry, len(reports))
    # After the polytope's own columns comes one for each report: its mass, of which each entry has its chance.
    truths = []
    gains: dict[int, Rational] = {}
    for cells, report, chance, loss in zip(cells_of_entry, reports, chances.fractions(), losses, strict=True):
        terms: dict[int, Rational] = dict.fromkeys(cells, 1)
        if chance:
            terms[columns + report] = -chance
        truths.append(Row(terms, 0, 0))
        gains |= dict.fromkeys(cells, loss)
    program = LinearProgram(Polytope(columns + max(reports) + 1, [*rows, *truths]))
    try:
        point = program.maximize(gains).point
    except InfeasibleError:
        return None
    return masses(point, 0, columns)
