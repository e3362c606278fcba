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
    reports, copies, of_entry = game.report.tolist(), game.copies.tolist(), places_of(game.entry, len(game.report))
    peaks = [
        Row(dict.fromkeys(own, 1) | {columns + report: -count}, None, 0)
        for own, report, count in zip(of_entry, reports, copies, strict=True)
    ]
    gains: dict[int, Rational] = {columns + report: -1 for report in reports}
    gains |= {j: Fraction(game.offset[entry]) for entry, own in enumerate(of_entry) for j in own}
    best = LinearProgram(Polytope(columns + max(reports) + 1, [*peaks, *rows])).maximize(gains)
    chances = [best.duals.get(entry, Fraction(0)) * count for entry, count in enumerate(copies)]
    # A report that is never sent can have probability to spare.
    for entries in places_of(game.report, max(reports) + 1):
        spare = (1 - sum(chances[entry] for entry in entries)) / Fraction(sum(copies[entry] for entry in entries))
        for entry in entries:
            chances[entry] += spare * copies[entry]
    return masses(best.point, 0, columns), Ratios.of(chances)


def nearest_member(game: ForecastGame, x: Floats) -> Ratios:
    """The member that shares the most mass with x. Each cell is split into a part up to x and the rest.

    Rounding errors go to cells that x uses, so that a report that it never sends stays unsent.
    """
    columns, rows = game.polytope
    cells = np.flatnonzero((game.entry >= 0) & (x > 0)).tolist()
    part = {cell: columns + index for index, cell in enumerate(cells)}
    split = [
        row._replace(terms={**row.terms, **{part[j]: a for j, a in row.terms.items() if j in part}}) for row in rows
    ]
    caps = [Row({part[cell]: 1}, None, Fraction(x[cell])) for cell in cells]
    gains = dict.fromkeys(part.values(), 1) | dict.fromkeys(np.flatnonzero((game.entry >= 0) & (x == 0)).tolist(), -4)
    point = LinearProgram(Polytope(columns + len(cells), split + caps)).maximize(gains).point
    return Ratios(*over_common(point.get(j, Fraction(0)) + point.get(part.get(j, -1), 0) for j in range(columns)))


def truthful_member(game: ForecastGame, chances: Ratios, losses: list[Rational]) -> Ratios | None:
    """Among the members under which these predictions are the true conditionals, one with the greatest loss."""
    columns, rows = game.polytope
    of_entry, reports = places_of(game.entry, len(game.report)), game.report.tolist()
    truths = [
        Row(dict.fromkeys(own, 1) | ({columns + report: -chance} if chance else {}), 0, 0)
        for own, report, chance in zip(of_entry, reports, chances.fractions(), strict=True)
    ]
    program = LinearProgram(Polytope(columns + max(reports) + 1, [*rows, *truths]))
    try:
        point = program.maximize({j: loss for own, loss in zip(of_entry, losses, strict=True) for j in own}).point
    except InfeasibleError:
        return None
    return masses(point, 0, columns)
