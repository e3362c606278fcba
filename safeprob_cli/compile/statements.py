"""`assume` and `claims`, as symbolic statements with their thresholds."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from safeprob_cli.compile.events import EventReader, numbers_of
from safeprob_cli.compile.gathering import read_entries, read_items
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.evaluation import RELATIONS, label_numbers
from safeprob_cli.model.events import AnyVariable, Derived, Labelled, Relation
from safeprob_cli.model.quantities.base import Quantity, Range
from safeprob_cli.model.quantities.mean import Mean
from safeprob_cli.model.quantities.paired import Paired
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.quantities.quantile import Quantile
from safeprob_cli.model.quantities.scores import F1, Auc, Brier, LogLoss, Score
from safeprob_cli.model.statements import Contrast, Statement
from safeprob_cli.model.words import number_in_words
from safeprob_cli.spec import numbers
from safeprob_cli.spec.sections.statements import Assumed, AverageEntry, ClaimEntry, IndependenceEntry, StatementEntry


@dataclass(frozen=True)
class StatementReader:
    events: EventReader
    binned: Collection[str] = ()
    """The names, as typed, of the variables that a data file gives through `bins`."""

    def assumptions(self, section: Sequence[Assumed]) -> tuple[Statement, ...]:
        """The linear ones. `compile.missingness` reads the independences."""

        def read(entry: Assumed, path: KeyPath) -> list[Statement]:
            if isinstance(entry, IndependenceEntry):
                return []
            return _as_differences(self._statement("", entry, path))

        return tuple(statement for part in read_items(section, ("assume",), read) for statement in part)

    def claims(self, section: Mapping[str, ClaimEntry]) -> tuple[Statement, ...]:
        def read(name: str, entry: ClaimEntry, path: KeyPath) -> Statement:
            expects_safe = None if entry.complete_cases is None else entry.complete_cases == "safe"
            claim = self._statement(name, entry, path)
            standardise = tuple(self.events.variables.find_all(entry.standardise, (*path, "standardise")))
            claim = replace(claim, standardise=standardise, expects_safe_complete_cases=expects_safe)
            _check_can_fail(claim, entry.thresholds)
            return claim

        return tuple(read_entries(section, ("claims",), read))

    def _statement(self, name: str, entry: StatementEntry, path: KeyPath) -> Statement:
        by: tuple[Labelled | Derived, ...] = ()
        with Faults() as faults:
            with faults.catch():
                given = self.events.read(entry.given, (*path, "given"))
            with faults.catch():
                versus = None if entry.versus is None else self.events.read(entry.versus, (*path, "versus"))
            if isinstance(entry, ClaimEntry):
                with faults.catch():
                    by = self.events.variables.find_labelled(entry.by, (*path, "by"))
            quantity = self._paired_quantity(entry, path)
        if quantity.on_side(1) is not quantity:
            versus = given
        if versus is not None and quantity.labels is not None:
            message = "these labels are not rising numbers, so their quantiles have no difference or ratio"
            hint = "compare the probability of an event, or give the labels numbers under `derived`"
            raise refuse(message, (*path, "versus"), hint, on_key=True)
        statement = Statement(name, path, quantity, given, versus, entry.compare, entry.times, by=by)
        typed = entry.thresholds
        thresholds = read_entries(typed, path, lambda _, text, where: _read_threshold(statement, text, where))
        return replace(statement, thresholds=dict(zip(typed, thresholds, strict=True)))

    def _paired_quantity(self, entry: StatementEntry, path: KeyPath) -> Quantity:
        if entry.minus is None:
            return self._quantity(entry, path)
        with Faults() as faults:
            with faults.catch():
                first = self._quantity(entry, path)
            second = self._quantity(entry.minus, (*path, "minus"))
        if isinstance(first, F1) and isinstance(second, F1):
            return replace(first, less=second)
        if isinstance(first, Auc) and isinstance(second, Auc):
            if first.actual != second.actual:
                raise refuse("two AUCs must have the same `actual`", (*path, "minus", "auc", "actual"))
            return replace(first, less=second.score)
        return Paired(first, second)

    def _quantity(self, entry: AverageEntry, path: KeyPath) -> Quantity:
        """Each key of a quantity has its case here."""
        node, path = getattr(entry, entry.quantity), (*path, entry.quantity)
        find, read_event = self.events.variables.find, self.events.read
        match entry.quantity:
            case "event":
                return Probability(read_event(node, path))
            case "median":
                return Quantile(find(node, path), Fraction(1, 2))
            case "quantile":
                return Quantile(find(node.of, (*path, "of")), node.at)
            case "f1":
                events = {"predicted": node.predicted, "actual": node.actual}
                predicted, actual = read_entries(events, path, lambda _, event, where: read_event(event, where))
                return F1(predicted, actual)
            case "auc":
                score = find(node.score, (*path, "score"))
                numbers_of(score, (*path, "score"), "an AUC")
                return Auc(score, read_event(node.actual, (*path, "actual")))
            case "brier" | "log_loss":
                score = probability_variable(self.events.variables, node.score, (*path, "score"))
                actual = read_event(node.actual, (*path, "actual"))
                return Brier(score, actual) if entry.quantity == "brier" else LogLoss(score, actual)
            case _:
                return Mean(self._averaged(node, path), entry.up_to)

    def _averaged(self, name: str, path: KeyPath) -> AnyVariable:
        variable = self.events.variables.find(name, path)
        names = Labels(self.events.variables.by_name)
        if names.exact[variable.name] in map(names.find, self.binned):
            message = f"{cite(variable.name)} is read through `bins`, so the mean of its labels is not the column's"
            raise refuse(message, path, f"declare it as {variable.name}: {{range: [low, high]}}, without `bins`")
        numbers_of(variable, path, "a mean")
        return variable


def probability_variable(variables: VariableTable, name: str, path: KeyPath) -> AnyVariable:
    """The variable with this name, which must be declared to lie between 0 and 1."""
    variable = variables.find(name, path)
    if not all(0 <= number <= 1 for number in numbers_of(variable, path, "a probability")):
        message = f"a probability is needed, and {cite(variable.name)} can lie outside [0, 1]"
        raise refuse(message, path, f"declare it as {variable.name}: {{range: [0, 1]}}")
    return variable


def _as_differences(assumption: Statement) -> list[Statement]:
    """A bound t on the ratio a / b is the same bound 0 on a - t * b, which is linear, if b is not negative."""
    if assumption.contrast is Contrast.DIFFERENCE:
        return [assumption]
    if assumption.quantity.range.least < 0:
        message = "a ratio of values that can be negative is not linear"
        hint = "assume a difference, with `times` for the factor"
        raise refuse(message, (*assumption.path, "compare"), hint)
    return [
        replace(assumption, contrast=Contrast.DIFFERENCE, times=factor, thresholds={relation: Fraction(0)})
        for relation, factor in assumption.thresholds.items()
    ]


def _read_threshold(statement: Statement, text: str, path: KeyPath) -> Fraction:
    """A number that the quantity can take or, for a quantile of labels, the index of a label."""
    labels = statement.quantity.labels
    if labels is None:
        return _possible_number(statement, text, path)
    if label_numbers(labels) is not None:
        message = "a quantile counts labels in declared order, and these numbers do not rise"
        raise refuse(message, path, "declare them in rising order under `outcomes`")
    return Fraction(labels.index(text, "label", path))


def _check_can_fail(claim: Statement, typed: Mapping[Relation, str]) -> None:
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
    is_plain_number = statement.quantity.labels is None and not text.endswith("%")
    return f"for a percentage, write {text}%" if is_plain_number and least < threshold / 100 < most else None


def _range(statement: Statement) -> Range:
    side = statement.quantity.range
    if statement.versus is None:
        return side
    if statement.contrast is not Contrast.DIFFERENCE:
        return Range(f"this {statement.contrast}", Fraction(0) if side.least >= 0 else -math.inf, math.inf)
    subtracted = [statement.times * end if statement.times else 0 for end in (side.least, side.most)]
    return Range("this difference", side.least - max(subtracted), side.most - min(subtracted))
