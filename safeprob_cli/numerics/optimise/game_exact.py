"""The parts of a game that are linear, solved in rationals."""

from fractions import Fraction

import numpy as np

from safeprob_cli.numerics.indexing import places_of
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, masses
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.optimise.game import ForecastGame
from safeprob_cli.numerics.ratios import Floats, Ratios, over_common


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
    """The member that shares the most mass with x. Each cell is split into a part up to x and the rest.

    Rounding errors go to cells that x uses, so that a report that it never sends stays unsent.
    """
    columns, rows = game.polytope
    cells = np.flatnonzero((game.entry >= 0) & (x > 0)).tolist()
    shared = {cell: columns + index for index, cell in enumerate(cells)}  # The column of each cell's part up to x.
    split = []
    for row in rows:
        shared_terms = {shared[cell]: factor for cell, factor in row.terms.items() if cell in shared}
        split.append(row._replace(terms={**row.terms, **shared_terms}))
    caps = [Row({shared[cell]: 1}, None, Fraction(x[cell])) for cell in cells]
    unused = np.flatnonzero((game.entry >= 0) & (x == 0)).tolist()
    gains = dict.fromkeys(shared.values(), 1) | dict.fromkeys(unused, -4)
    point = LinearProgram(Polytope(columns + len(cells), split + caps)).maximize(gains).point
    whole = [point.get(column, Fraction(0)) for column in range(columns)]
    for cell, column in shared.items():
        whole[cell] += point.get(column, 0)
    return Ratios(*over_common(whole))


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
