"""What an event says of one variable: labels or numbers, comparisons such as `{above: 3}`, or `{same_as: other}`."""

from collections.abc import Sequence
from fractions import Fraction
from typing import cast

from safeprob_cli.compile.gathering import read_entries, read_items
from safeprob_cli.compile.label_sets import label_codes
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite, suggest
from safeprob_cli.model.evaluation import RELATIONS, matching_labels
from safeprob_cli.model.events import (
    AllOf,
    AnyOf,
    AnyVariable,
    Comparison,
    Event,
    HasLabel,
    Not,
    Numeric,
    Relation,
    SameAs,
)
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number, parse
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node, not_text

_KEYS = (*RELATIONS, "same_as", "not")


def read_condition(variables: VariableTable, variable: AnyVariable, node: Node, path: KeyPath) -> Event:
    """Keys are the words of the language, and plain text is always a label, so a label may be `above`."""
    if isinstance(node, dict) and node:
        return _keyed(variables, variable, node, path)
    if isinstance(node, list) and (isinstance(variable, Numeric) or set(map(type, node)) - {str}):
        return any_of(read_items(node, path, lambda item, where: read_condition(variables, variable, item, where)))
    if isinstance(variable, Numeric):
        return _number_or_span(variable, node, path)
    return HasLabel(variable, tuple(label_codes(variable.labels, node, path, variable.name)))


def all_of(parts: Sequence[Event]) -> Event:
    return parts[0] if len(parts) == 1 else AllOf(tuple(parts))


def any_of(parts: Sequence[Event]) -> Event:
    return parts[0] if len(parts) == 1 else AnyOf(tuple(parts))


def numbers_of(variable: AnyVariable, path: KeyPath, use: str) -> list[Number]:
    """The ends of a numeric variable, or else its labels as numbers. `use` says in the error what needs them."""
    if isinstance(variable, Numeric):
        return [variable.low, variable.high]
    values: list[Number] = []
    for label in variable.labels.names:
        value = parse(label)
        if value is None:
            hint = "declare a variable with numeric labels under `derived`"
            raise refuse(f"{use} needs numeric labels, and {cite(label)} is not a number", path, hint)
        values.append(value)
    return values


def _keyed(variables: VariableTable, variable: AnyVariable, node: dict[str, Node], path: KeyPath) -> Event:
    def read(key: str, value: Node, where: KeyPath) -> Event:
        if key == "not":
            return Not(read_condition(variables, variable, value, where))
        if key == "same_as":
            return _same_as(variables, variable, value, where)
        if key in RELATIONS:
            return _comparison(variables, variable, cast(Relation, key), value, where)
        raise refuse(f"unknown key {cite(key)}", where, suggest(key, _KEYS), on_key=True)

    parts = read_entries(node, path, read)
    _check_can_be_met(variable, [part for part in parts if isinstance(part, Comparison)], path)
    return all_of(parts)


def _comparison(
    variables: VariableTable, variable: AnyVariable, relation: Relation, node: Node, path: KeyPath
) -> Comparison:
    if not isinstance(variable, Numeric):
        word = next((label for label in variable.labels.names if parse(label) is None), None)
        if word is not None:
            hint = f"list the labels, or write a range such as {variable.labels[0]}..{variable.labels[-1]}"
            raise refuse(f"`{relation}` needs numeric labels, and {cite(word)} is not one", path, hint, on_key=True)
    if isinstance(node, str) and node in variables.by_name and parse(node) is None:
        hint = "`same_as` says that two variables agree, and `minus` compares their means"
        raise refuse(f"`{relation}` compares with a number, and {cite(node)} is a variable", path, hint)
    return Comparison(variable, relation, numbers.number(node, path))


def _number_or_span(variable: Numeric, node: Node, path: KeyPath) -> Event:
    """`3` is that very number, and `3..6` holds both its ends."""
    if isinstance(node, str) and ".." in node:
        low, _, high = node.partition("..")
        parts = [
            Comparison(variable, "at_least", numbers.number(low, path)),
            Comparison(variable, "at_most", numbers.number(high, path)),
        ]
    else:
        parts = [Comparison(variable, "equals", numbers.number(node, path))]
    _check_can_be_met(variable, parts, path)
    return all_of(parts)


def _check_can_be_met(variable: AnyVariable, comparisons: Sequence[Comparison], path: KeyPath) -> None:
    """`above: 50` of a score from 0 to 1 never happens, so a claim that it is rare would pass whatever the data."""
    if not comparisons:
        return
    candidates = values = numbers_of(variable, path, "a comparison")
    if isinstance(variable, Numeric):
        typical = variable.typical_numbers(comparison.number for comparison in comparisons)
        candidates = [number for number in typical if variable.low <= number <= variable.high]
    for candidate in candidates:
        if all(RELATIONS[comparison.relation](candidate, comparison.number) for comparison in comparisons):
            return
    hint = f"its values run from {_in_words(min(values))} to {_in_words(max(values))}"
    raise refuse(f"no value of {cite(variable.name)} meets this", path, hint)


def _in_words(number: Number) -> str:
    return number_in_words(number) if isinstance(number, Fraction) else str(number)


def _same_as(variables: VariableTable, variable: AnyVariable, node: Node, path: KeyPath) -> SameAs:
    if not isinstance(node, str) or not node:
        raise not_text(node, "one variable", path)
    other = variables.find(node, path)
    if other is variable:
        raise refuse(f"{cite(variable.name)} is always the same as itself", path, "name the other variable")
    if isinstance(variable, Numeric) or isinstance(other, Numeric):
        for side in (variable, other):
            numbers_of(side, path, "`same_as` with a number")
    elif max(matching_labels(variable.labels, other.labels)) < 0:
        hint = "declare the same labels for both, with `codes` for a column that spells them differently"
        raise refuse(f"{cite(variable.name)} and {cite(other.name)} have no label in common", path, hint)
    return SameAs(variable, other)
