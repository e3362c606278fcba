"""Whether a forecast is admissible under a strictly proper score, by exact linear programs."""

from collections.abc import Collection, Iterator
from fractions import Fraction

from safeprob_cli.credal.rules.rule_games import Mixtures, RuleGame, maximize_on_cone
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import MAX_MATCHED_PROBABILITIES
from safeprob_cli.numerics.lp.polytope import Rational, Row


def is_admissible_forecast(game: RuleGame, forecast: Mixtures, slack: Fraction, infinite: bool) -> bool:
    """Whether no forecast of the state dominates one within `slack` of this one.

    `infinite` says that a value with no chance costs infinitely, as under log loss.

    Where some member has the forecast as its conditionals, a rival must copy it on that member's reports. The
    others then form a smaller game. Where no member has, the minimax theorem gives a better forecast.
    """
    remaining = set(game.columns)
    finite_loss: list[Row] = []
    while remaining:
        matched = _matched(game, remaining, finite_loss, forecast, slack)
        if not matched:
            return bool(finite_loss) and not _occurring(game, remaining, finite_loss, None, slack)
        remaining -= matched
        if infinite:
            # A member that meets an infinite loss here cannot tell the forecast from its rivals.
            for report in sorted(matched):
                ruinous = [column for column in game.columns[report] if game.state[column] not in forecast[report]]
                finite_loss += [Row({column: 1}, 0, 0) for column in ruinous]
    return True


def _matched(game: RuleGame, reports: set[int], rows: list[Row], forecast: Mixtures, slack: Fraction) -> set[int]:
    """Those of the reports that occur under a member which meets `rows` and agrees with the forecast on them all."""
    hopeful = set()
    for report in reports:
        values = set(game.state[game.columns[report]].tolist())
        if all(value in values or chance <= slack for value, chance in forecast[report].items()):
            hopeful.add(report)
    if not hopeful:
        return set()
    if sum(len(forecast[report]) for report in hopeful) > MAX_MATCHED_PROBABILITIES:
        limit = f"{MAX_MATCHED_PROBABILITIES:,} predictions"
        raise UndecidedError(f"this needs a linear program over more than {limit}, the limit")
    # A report whose forecast has a value that it rules out can only be matched by never being sent.
    unsent = [Row(dict.fromkeys(game.columns[report], 1), 0, 0) for report in sorted(reports - hopeful)]
    return _occurring(game, hopeful, rows + unsent, forecast, slack)


def _occurring(
    game: RuleGame, reports: set[int], rows: list[Row], forecast: Mixtures | None, slack: Fraction
) -> set[int]:
    """The reports that can occur while `rows` hold and none of the reports departs from the forecast, if one is given.

    A report's mass is the sum of two new columns, of which the first is capped at 1 and maximised.
    """
    capped = {report: game.scale + 1 + 2 * index for index, report in enumerate(sorted(reports))}
    own_rows = []
    for report, mass in capped.items():
        own_rows += [Row({mass: 1}, None, 1), _less_share(game.columns[report], mass, Fraction(1), 0, 0)]
        if forecast:
            own_rows += _agreement(game, report, mass, forecast[report], slack)
    columns = game.scale + 1 + 2 * len(capped)
    point = maximize_on_cone(columns, own_rows + game.cone + rows, dict.fromkeys(capped.values(), 1)).point
    return {report for report, mass in capped.items() if mass in point}


def _agreement(game: RuleGame, report: int, mass: int, chances: dict[int, Fraction], slack: Fraction) -> Iterator[Row]:
    """Given the report, each value has its predicted chance, to within `slack`."""
    by_value: dict[int, list[int]] = {value: [] for value in chances}
    for column in game.columns[report]:
        by_value.setdefault(game.state.item(column), []).append(column)
    for value, columns in by_value.items():
        chance = chances.get(value, Fraction(0))
        yield _less_share(columns, mass, chance + slack, None if slack else 0, 0)
        if 0 < slack < chance:
            yield _less_share(columns, mass, chance - slack, 0, None)


def _less_share(columns: Collection[int], mass: int, share: Fraction, low: int | None, high: int | None) -> Row:
    """Bounds on the sum of some columns, less a share of the mass that is held in the two columns from `mass`."""
    terms: dict[int, Rational] = dict.fromkeys(columns, 1)
    if share:
        terms |= {mass: -share, mass + 1: -share}
    return Row(terms, low, high)
