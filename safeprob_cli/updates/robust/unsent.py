"""Predictions for the reports that the worst member never sends, which the worst case alone leaves partly free."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import distinct, float_sums, marks
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.lp.polytope import Polytope, Row, cone_of
from safeprob_cli.numerics.ratios import Floats, Mask, Ratios
from safeprob_cli.updates.robust.entries import GRAIN, Entries, Play, rounded
from safeprob_cli.updates.robust.polish import proved
from safeprob_cli.updates.scoring import worst_member

MAX_CELLS, MAX_ROUNDS = 1000, 10
MAX_GUESS_TERMS = 10_000
"""Values times cells, under zero-one loss."""

_REACH = 1000
"""A round looks at the members that send the open reports at least one in so many times as often as any does."""
_NEAR, _HARMLESS, _DENOMINATOR = 2e-7, 1e-9, 10_000


def undominated(entries: Entries, play: Play, loss: Loss) -> Play | None:
    """A play that no update beats under one member without losing under another. None if none was found."""
    if len(entries.cells) <= MAX_CELLS:
        with suppress(UndecidedError):
            return _best_guesses(entries, play) if loss is Loss.ZERO_ONE else _projected(entries, play, loss)
    return None


def _best_guesses(entries: Entries, play: Play) -> Play | None:
    from safeprob_cli.credal.rules.rule_games import Game, Mixtures

    credal, (values, state) = entries.solver.credal, distinct(entries.cell_value)
    if len(values) * len(state) > MAX_GUESS_TERMS:
        return None
    occurs = marks(entries.reports, len(entries.solver.problem.reports.labels))
    game, losses = Game(credal.polytope(), credal.cell_report, state, occurs), 2 - np.eye(len(values), dtype=object)
    keys = list(zip(entries.reports[entries.report].tolist(), state[entries.sample].tolist(), strict=True))
    rule = Mixtures()
    for (report, guess), chance in zip(keys, play.chances.fractions(), strict=True):
        if chance:
            rule.setdefault(report, {})[guess] = chance
    if game.is_admissible(losses, rule):
        return play
    rule = game.admissible_minimax(losses, game.minimax(losses)[0])
    return play._replace(chances=Ratios.of(rule[report].get(guess, 0) for report, guess in keys))


def _projected(entries: Entries, play: Play, loss: Loss) -> Play | None:
    """Move the open predictions to the nearest that are true under some member, in the loss's own divergence.

    By Pythagoras' inequality that loses no more under any member (Grünwald and Dawid 2004, section 8). A rival must
    then copy the predictions for that member's reports, and the rest are the next round's.
    """
    unsettled, q = ~entries.sent(play.mass), play.chances.floats()
    for _ in range(MAX_ROUNDS):
        if (found := _round(entries, q, unsettled, loss)) is None:
            return None
        q, unsettled = found
        if not unsettled.any():
            return _tidied(entries, play, q, loss)
    return None


def _losses(entries: Entries, q: Floats, loss: Loss) -> Floats:
    if loss is Loss.LOG:
        return -np.log(np.maximum(q, 1 / GRAIN))
    return float_sums(q * q, entries.report)[entries.report] - 2 * q


def _round(entries: Entries, q: Floats, unsettled: Mask, loss: Loss) -> tuple[Floats, Mask] | None:
    """The game of regret against `q`, given that an unsettled report is sent."""
    from safeprob_cli.numerics.optimise.game import fold
    from safeprob_cli.numerics.optimise.game_newton import saddle_points

    solver, before = entries.solver, _losses(entries, q, loss)
    polytope, inside = solver.credal.polytope(), np.append(unsettled, False)[entries.of_cell]
    most = worst_member(solver, Ratios(inside.astype(np.int64)))[inside].total()
    given = Row(dict.fromkeys(np.flatnonzero(inside).tolist(), 1), 1, 1)
    rows = [*cone_of(polytope), given, Row({polytope.columns: 1}, None, _REACH / most)]
    # Cells of settled reports stay in the game as plain columns, which follow the cells that have entries.
    kept = np.flatnonzero(inside).tolist()
    plain = [*np.flatnonzero(~inside & (entries.of_cell >= 0)).tolist(), *range(len(inside), polytope.columns + 1)]
    place = {column: index for index, column in enumerate(kept + plain)}
    rows = [row._replace(terms={place[j]: a for j, a in row.terms.items() if j in place}) for row in rows]
    entry, report = distinct(entries.of_cell[inside])[1], distinct(entries.report[unsettled])[1]
    folded = fold(Polytope(len(place), rows), entry, report, (before[unsettled].max() - before[unsettled]).round(13))
    for x, chances in saddle_points(folded.game, loss):
        moved, mass = q.copy(), np.zeros(entries.count)
        moved[unsettled] = (chances / folded.game.copies)[folded.entry]
        mass[unsettled] = float_sums(x[folded.column] / np.bincount(folded.column)[folded.column], entry)
        regret = np.append(_losses(entries, moved, loss) - before, 0)[entries.of_cell]
        if not (np.isfinite(regret).all() and abs(mass.sum() - 1) < _NEAR):
            continue
        paid = float(mass @ regret[entries.sample])
        beyond = np.where(inside, regret - paid, 0)
        if paid < _HARMLESS and worst_member(solver, beyond).floats() @ beyond <= _HARMLESS * float(most):
            return moved, unsettled & ~entries.anywhere(mass > 1e-5)
    return None


def _tidied(entries: Entries, play: Play, q: Floats, loss: Loss) -> Play:
    """Predictions that barely moved stay as they were. A proof is sought again if the rest are simple fractions."""
    moved = entries.anywhere(np.abs(q - play.chances.floats()) > _NEAR)
    if not moved.any():
        return play
    least = int(loss is Loss.LOG)
    simple = Ratios.of(Fraction(chance).limit_denominator(_DENOMINATOR) for chance in q.tolist())
    whole = (simple.sums(entries.report, len(entries.reports)) - Fraction(1)).num == 0
    off = entries.anywhere((np.abs(simple.floats() - q) > _HARMLESS / 10) | (simple.num < least))
    off |= ~whole[entries.report]
    found = Play(rounded(q, entries.report, least).where(off, simple).where(moved, play.chances), play.mass, False)
    if play.proved and not (off & moved).any():
        return proved(entries, found, entries.report >= 0, loss) or found
    return found
