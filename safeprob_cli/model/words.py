"""Events and thresholds in the notation of reports, such as `arm=drug and age at least 65`."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from safeprob_cli.labels import Labels, quote
from safeprob_cli.model.events import AllOf, AnyOf, Asked, Comparison, Event, HasLabel, Missing, Not, Reported, SameAs
from safeprob_cli.numerals import short

_SHOWN_PARTS = 6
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
    """The first few labels, with a range where many follow one another."""
    ordered = sorted(set(codes))
    if len(ordered) > _SHOWN_PARTS and ordered[-1] - ordered[0] + 1 == len(ordered):
        return [f"{quote(labels[ordered[0]])}..{quote(labels[ordered[-1]])}"]
    return [quote(labels[code]) for code in ordered[: _SHOWN_PARTS + 1]]


def thresholds_in_words(thresholds: Iterable[tuple[str, Fraction]]) -> str:
    """Such as `is at least 0.5 and is below 1`, from each relation with its number."""
    clauses = []
    for relation, number in thresholds:
        verb = "is" if relation == "equals" else f"is {relation.replace('_', ' ')}"
        clauses.append(f"{verb} {number_in_words(number)}")
    return " and ".join(clauses)
