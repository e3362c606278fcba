"""The thresholds of a statement: numbers that its quantity can take, or labels for a quantile of labels."""

import math
from collections.abc import Mapping
from fractions import Fraction

from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.model.evaluation import RELATIONS, label_numbers
from safeprob_cli.model.events import Relation
from safeprob_cli.model.quantities.base import Range
from safeprob_cli.model.quantities.scores import Score
from safeprob_cli.model.statements import Contrast, Statement
from safeprob_cli.model.words import number_in_words
from safeprob_cli.spec import numbers


def read_thresholds(statement: Statement, typed: Mapping[Relation, str]) -> dict[Relation, Fraction]:
    """A label is stored as its index."""
    labels = statement.quantity.labels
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


def check_can_fail(claim: Statement, typed: Mapping[Relation, str]) -> None:
    """Refuses a threshold that every value meets, as `at_most: 1` for 1%. A 0 beside another threshold is no slip."""
    name, least, most = _range(claim)
    for relation, threshold in claim.thresholds.items():
        always_holds = RELATIONS[relation](least, threshold) and RELATIONS[relation](most, threshold)
        if always_holds and least < most and (threshold or len(claim.thresholds) == 1):
            message = f"{name} is always {relation.replace('_', ' ')} {typed[relation]}, so this cannot fail"
            hint = _percentage_hint(claim, typed[relation], threshold) or "delete it to have the claim only reported"
            raise refuse(message, (*claim.path, relation), hint)


def _possible_number(statement: Statement, text: str, path: KeyPath) -> Fraction:
    """A probability cannot be 5. A measurement's range may be narrower than a threshold from elsewhere."""
    threshold = numbers.number(text, path)
    name, least, most = _range(statement)
    if least <= threshold <= most or (statement.quantity.measured and not isinstance(statement.quantity, Score)):
        return threshold
    raise refuse(f"{name} cannot be {number_in_words(threshold)}", path, _percentage_hint(statement, text, threshold))


def _percentage_hint(statement: Statement, text: str, threshold: Fraction) -> str | None:
    _, least, most = _range(statement)
    could_be_percentage = (
        least < threshold / 100 < most and not text.endswith("%") and statement.quantity.labels is None
    )
    return f"for a percentage, write {text}%" if could_be_percentage else None


def _range(statement: Statement) -> Range:
    side = statement.quantity.range
    if statement.versus is None:
        return side
    if statement.contrast is not Contrast.DIFFERENCE:
        return Range(f"this {statement.contrast}", Fraction(0) if side.least >= 0 else -math.inf, math.inf)
    subtracted = [statement.times * end if statement.times else 0 for end in (side.least, side.most)]
    return Range("this difference", side.least - max(subtracted), side.most - min(subtracted))
