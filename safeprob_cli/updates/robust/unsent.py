"""Predictions for the reports that the worst member never sends, which the worst case alone leaves partly free."""

from contextlib import suppress
from fractions import Fraction

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.robust import MAX_UNDOMINATED_CELLS, MAX_UNDOMINATED_GUESS_TERMS, MAX_UNDOMINATED_ROUNDS
from safeprob_cli.numerics.indexing import GRAIN, distinct, float_sums, rounded_shares
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.lp.polytope import Polytope, Row, cone_of
from safeprob_cli.numerics.ratios import Floats, Mask, Ratios, indicator
from safeprob_cli.updates.robust.entries import Strategies, TaskEntries
from safeprob_cli.updates.robust.polish import proved
from safeprob_cli.updates.scoring import worst_member

_REACH = 1000
"""A round looks at the members that send the open reports at least one in so many times as often as any does."""
_SOLVER_ERROR = 2e-7
"""A prediction that moves by less has not moved."""
_HARMLESS_REGRET = 1e-9
_SETTLING_MASS = 1e-5
"""A report is settled once a round's member sends it this often."""
_SIMPLE_DENOMINATOR = 10_000


def undominated(entries: TaskEntries, optimal: Strategies, loss: Loss) -> Strategies | None:
    """Predictions that no update beats under one member without losing under another, or None if none were found.

    Returns `optimal` itself where its predictions are undominated already.
    """
    if len(entries.cells) > MAX_UNDOMINATED_CELLS:
        return None
    with suppress(UndecidedError):
        if loss is Loss.ZERO_ONE:
            return _admissible_guesses(entries, optimal)
        return _projected(entries, optimal, loss)
    return None


def _admissible_guesses(entries: TaskEntries, optimal: Strategies) -> Strategies | None:
    from safeprob_cli.credal.rules.rule_games import Mixtures, RuleGame

    cases = entries.cases
    values, state = distinct(entries.cell_value)
    if len(values) * len(state) > MAX_UNDOMINATED_GUESS_TERMS:
        return None
    game = RuleGame(cases.polytope(), cases.problem.reports.cell_report, state, cases.occurring)
    losses = 2 - np.eye(len(values), dtype=object)  # Zero-one loss plus 1, as the game needs positive losses.
    guesses = list(zip(entries.reports[entries.report].tolist(), state[entries.sample].tolist(), strict=True))
    rule = Mixtures()
    for (report, guess), chance in zip(guesses, optimal.chances.fractions(), strict=True):
        if chance:
            rule.setdefault(report, {})[guess] = chance
    if game.is_admissible(losses, rule):
        return optimal
    value, _ = game.minimax(losses)
    rule = game.admissible_minimax(losses, value)
    return optimal._replace(chances=Ratios.of(rule[report].get(guess, 0) for report, guess in guesses))


def _projected(entries: TaskEntries, optimal: Strategies, loss: Loss) -> Strategies | None:
    """Move the open predictions to the nearest that are true under some member, in the loss's own divergence.

    By Pythagoras' inequality that loses no more under any member (Grünwald and Dawid 2004, section 8). A rival must
    then copy the predictions for that member's reports, and the rest are the next round's.
    """
    predictions, unsettled = optimal.chances.floats(), ~entries.sent(optimal.mass)
    for _ in range(MAX_UNDOMINATED_ROUNDS):
        found = _projection_round(entries, predictions, unsettled, loss)
        if found is None:
            return None
        predictions, unsettled = found
        if not unsettled.any():
            return _tidied(entries, optimal, predictions, loss)
    return None


def _entry_losses(entries: TaskEntries, predictions: Floats, loss: Loss) -> Floats:
    """Up to a constant."""
    if loss is Loss.LOG:
        return -np.log(np.maximum(predictions, 1 / GRAIN))
    return float_sums(predictions * predictions, entries.report)[entries.report] - 2 * predictions


def _projection_round(
    entries: TaskEntries, predictions: Floats, unsettled: Mask, loss: Loss
) -> tuple[Floats, Mask] | None:
    """Solve the game of regret against the predictions, given that an unsettled report is sent.

    Returns the new predictions and the entries that are still unsettled, or None if no solution passed its check.
    """
    from safeprob_cli.numerics.optimise.game import fold
    from safeprob_cli.numerics.optimise.game_newton import saddle_points

    before = _entry_losses(entries, predictions, loss)
    inside = np.append(unsettled, False)[entries.of_cell]
    greatest_chance = entries.cases.maximize(indicator(inside)).mass[inside].total()
    _, entry = distinct(entries.of_cell[inside])
    _, report = distinct(entries.report[unsettled])
    offset = (before[unsettled].max() - before[unsettled]).round(13)
    folded = fold(_given_cells(entries, inside, greatest_chance), entry, report, offset)
    for columns, chances in saddle_points(folded.game, loss):
        moved, mass = predictions.copy(), np.zeros(entries.count)
        moved[unsettled] = (chances / folded.game.copies)[folded.entry]
        mass[unsettled] = float_sums(columns[folded.column] / np.bincount(folded.column)[folded.column], entry)
        regret = np.append(_entry_losses(entries, moved, loss) - before, 0)[entries.of_cell]
        if not (np.isfinite(regret).all() and abs(mass.sum() - 1) < _SOLVER_ERROR):
            continue
        value = float(mass @ regret[entries.sample])
        beyond_value = np.where(inside, regret - value, 0)
        worst = worst_member(entries.cases, beyond_value).mass.floats() @ beyond_value
        if value < _HARMLESS_REGRET and worst <= _HARMLESS_REGRET * float(greatest_chance):
            return moved, unsettled & ~entries.anywhere(mass > _SETTLING_MASS)
    return None


def _given_cells(entries: TaskEntries, inside: Mask, greatest_chance: Fraction) -> Polytope:
    """The distributions given some cells, which become the first columns. The other cells stay as plain columns."""
    polytope = entries.cases.polytope()
    scale, cells = polytope.columns, np.flatnonzero(inside).tolist()
    rows = [*cone_of(polytope), Row(dict.fromkeys(cells, 1), 1, 1), Row({scale: 1}, None, _REACH / greatest_chance)]
    others = np.flatnonzero(~inside & (entries.of_cell >= 0)).tolist()
    place = {column: index for index, column in enumerate([*cells, *others, *range(len(inside), scale + 1)])}

    def renumbered(row: Row) -> Row:
        return row._replace(terms={place[column]: factor for column, factor in row.terms.items() if column in place})

    return Polytope(len(place), [renumbered(row) for row in rows])


def _tidied(entries: TaskEntries, optimal: Strategies, predictions: Floats, loss: Loss) -> Strategies:
    """Predictions that barely moved stay as they were. A proof is sought again if the rest are simple fractions."""
    moved = entries.anywhere(np.abs(predictions - optimal.chances.floats()) > _SOLVER_ERROR)
    if not moved.any():
        return optimal
    is_log = loss is Loss.LOG
    simple = Ratios.of(Fraction(chance).limit_denominator(_SIMPLE_DENOMINATOR) for chance in predictions.tolist())
    sums_to_one = (simple.sums(entries.report, len(entries.reports)) - Fraction(1)).num == 0
    far = np.abs(simple.floats() - predictions) > _HARMLESS_REGRET / 10
    not_simple = entries.anywhere(far | (simple.num < int(is_log))) | ~sums_to_one[entries.report]
    chances = rounded_shares(predictions, entries.report, positive=is_log).where(not_simple, simple)
    tidied = Strategies(chances.where(moved, optimal.chances), optimal.mass, False)
    if optimal.proved and not (not_simple & moved).any():
        return proved(entries, tidied, np.ones(entries.count, dtype=np.bool_), loss) or tidied
    return tidied
