"""The thresholds of a statement: numbers that its quantity can take, or labels for a quantile of labels."""

import math
from collections.abc import Mapping
from fractions import Fraction

from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.model.evaluation import label_numbers
from safeprob_cli.model.events import Relation
from safeprob_cli.model.lowering import ranked_labels
from safeprob_cli.model.statements import F1, Contrast, Paired, Probability, Statement
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number
from safeprob_cli.spec import numbers


def read_thresholds(statement: Statement, typed: Mapping[Relation, str]) -> dict[Relation, Fraction]:
    """A label is stored as its index."""
    labels = ranked_labels(statement.quantity)
    thresholds = {}
    with Faults() as faults:
        for relation, text in typed.items():
            path = (*statement.path, relation)
            with faults.catch():
                if labels is None:
                    thresholds[relation] = _possible_number(statement, text, path)
                elif label_numbers(labels) is not None:
                    message = "a quantile counts labels in declared order, and these numbers do not rise"
                    raise refuse(message, path, "declare them in rising order under `outcomes`")
                else:
                    thresholds[relation] = Fraction(labels.index(text, "label", path))
    return thresholds


def _possible_number(statement: Statement, text: str, path: KeyPath) -> Fraction:
    """`at_most: 5` for 5% would hold whatever the data."""
    threshold = numbers.number(text, path)
    name, least, most = _range(statement)
    if least <= threshold <= most:
        return threshold
    could_be_percentage = least <= threshold / 100 <= most and not text.endswith("%")
    hint = f"for a percentage, write {text}%" if could_be_percentage else None
    raise refuse(f"{name} cannot be {number_in_words(threshold)}", path, hint)


def _range(statement: Statement) -> tuple[str, Number, Number]:
    """What the quantity is called, and its least and greatest value, where it is made of probabilities."""
    match statement.quantity:
        case Probability():
            name, least, most = "a probability", 0, 1
        case F1():
            name, least, most = "an F1 score", 0, 1
        case Paired(Probability(), Probability()):
            name, least, most = "a difference of probabilities", -1, 1
        case _:
            return "this", -math.inf, math.inf
    if statement.versus is None:
        return name, least, most
    if statement.contrast is not Contrast.DIFFERENCE:
        return f"this {statement.contrast}", 0 if least == 0 else -math.inf, math.inf
    subtracted = (statement.times * least, statement.times * most)
    return "this difference", least - max(subtracted), most - min(subtracted)
