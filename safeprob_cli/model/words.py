"""Events and statements in the notation of reports, such as `P(cured=yes given arm=drug)`."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.events import (
    EVERYTHING,
    AllOf,
    AnyOf,
    Asked,
    Comparison,
    Event,
    HasLabel,
    Missing,
    Not,
    Reported,
    SameAs,
)
from safeprob_cli.model.statements import F1, Contrast, Mean, Paired, Probability, Quantile, Quantity, Statement
from safeprob_cli.numerals import short

_SHOWN_PARTS = 6
_SHORTEST_RANGE = 3
_ONLY_VARIABLE = "outcome"
"""The name that a plain list of outcomes gets. Its labels stand alone."""


def number_in_words(value: Fraction) -> str:
    """As a user would have typed it: a decimal if it ends soon, else a fraction."""
    is_short_decimal = 10**9 % value.denominator == 0 and abs(value) < 1000
    return f"{float(value):.12g}" if is_short_decimal else short(value, 12)


def event_in_words(event: Event) -> str:
    """Such as `arm=drug and age at least 65`. Long lists are cut short."""
    match event:
        case AllOf(parts):
            return " and ".join(_as_part(part, AnyOf) for part in parts) or "anything"
        case AnyOf(parts):
            return _few([_as_part(part, AllOf) for part in parts], " or ")
        case Not(part):
            return f"not {_as_part(part, AllOf, AnyOf)}"
        case HasLabel(variable, codes) if variable.name == _ONLY_VARIABLE:
            return _few(_label_runs(variable.labels, codes), " or ")
        case HasLabel(variable, codes):
            return f"{variable.name}={_few(_label_runs(variable.labels, codes), '|')}"
        case Comparison(variable, relation, number):
            return f"{variable.name} {relation.replace('_', ' ')} {number_in_words(number)}"
        case SameAs(left, right):
            return f"{left.name} same as {right.name}"
        case Missing(variables):
            names = " or ".join(variable.name for variable in variables)
            return f"({names}) missing" if len(variables) > 1 else f"{names} missing"
        case Reported(key, names):
            return f"{key}={_few(list(map(quote, names)), '|')}"
        case Asked(names):
            return f"task={_few(list(map(quote, names)), '|')}"


def _as_part(event: Event, *bracketed: type[AllOf | AnyOf]) -> str:
    words = event_in_words(event)
    return f"({words})" if isinstance(event, bracketed) and len(event.parts) > 1 else words


def _few(parts: Sequence[str], joint: str) -> str:
    if len(parts) > _SHOWN_PARTS:
        parts = [*parts[:_SHOWN_PARTS], "..."]
    return joint.join(parts) or "nothing"


def _label_runs(labels: Labels, codes: Sequence[int]) -> list[str]:
    """The first few labels, with a range where the spec has one or where many follow one another."""
    ordered = codes if isinstance(codes, range) else sorted(set(codes))
    shortest = _SHORTEST_RANGE if isinstance(codes, range) else _SHOWN_PARTS + 1
    if len(ordered) >= shortest and ordered[-1] - ordered[0] + 1 == len(ordered):
        return [f"{quote(labels[ordered[0]])}..{quote(labels[ordered[-1]])}"]
    return [quote(labels[code]) for code in ordered[: _SHOWN_PARTS + 1]]


def side_in_words(quantity: Quantity, given: Event) -> str:
    """The quantity among some cases."""
    among = "" if given == EVERYTHING else f" given {event_in_words(given)}"
    match quantity:
        case Probability(event):
            return f"P({event_in_words(event)}{among})"
        case Mean(variable):
            return f"mean({variable.name}{among})"
        case Quantile(variable, level) if level == Fraction(1, 2):
            return f"median({variable.name}{among})"
        case Quantile(variable, level):
            return f"quantile {number_in_words(level)}({variable.name}{among})"
        case F1(predicted, actual):
            return f"F1({event_in_words(predicted)} for {event_in_words(actual)}{among})"
        case Paired(first, second):
            return f"{side_in_words(first, given)} - {side_in_words(second, given)}"


def scale_in_words(statement: Statement) -> str:
    """What kind of number a statement's value is, such as `difference in mean change`."""
    scale = _quantity_scale(statement.quantity)
    if statement.versus is None:
        return scale
    if statement.contrast is Contrast.ODDS_RATIO:
        return "odds ratio"
    return f"ratio of {scale}" if statement.contrast is Contrast.RATIO else f"difference in {scale}"


def _quantity_scale(quantity: Quantity) -> str:
    match quantity:
        case Probability() | F1():
            return "proportion"
        case Mean(variable):
            return f"mean {variable.name}"
        case Quantile(variable):
            return variable.name
        case Paired(first, second):
            scales = [_quantity_scale(first), _quantity_scale(second)]
            return f"difference in {scales[0]}" if scales[0] == scales[1] else " less ".join(scales)


def statement_in_words(statement: Statement) -> str:
    """Such as `P(cured=yes) is at least 0.5`."""
    return f"{quantity_in_words(statement)} {thresholds_in_words(statement.thresholds.items())}".strip()


def thresholds_in_words(thresholds: Iterable[tuple[str, Fraction]]) -> str:
    """Such as `is at least 0.5 and is below 1`, from each relation with its number."""
    clauses = []
    for relation, number in thresholds:
        verb = "is" if relation == "equals" else f"is {relation.replace('_', ' ')}"
        clauses.append(f"{verb} {number_in_words(number)}")
    return " and ".join(clauses)


def quantity_in_words(statement: Statement) -> str:
    """What a statement bounds, without its thresholds."""
    sides = [side_in_words(statement.quantity, given) for given in statement.sides]
    if len(sides) == 1:
        return sides[0]
    if isinstance(statement.quantity, Paired):
        sides = [f"({side})" for side in sides]
    if statement.contrast is Contrast.ODDS_RATIO:
        return f"odds ratio of {sides[0]} to {sides[1]}"
    if statement.contrast is Contrast.RATIO:
        return f"{sides[0]} / {sides[1]}"
    factor = "" if statement.times == 1 else f"{short(statement.times)} * "
    return f"{sides[0]} - {factor}{sides[1]}"
