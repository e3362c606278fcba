"""`outcomes` and `derived`: the variables."""

from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import Forms, Section, Word
from safeprob_cli.spec.values import EventNode, Named, Stretch, Text


class NumericEntry(Section):
    range: Stretch
    """The least and the greatest number that this variable of a data file can be. An end may be inf."""
    tails: Annotated[Literal["light"], Word("kind of tails")] | None = None
    """`light` assumes that a sample shows the tails, so that the confidence limits of a mean are t limits."""

    def check(self) -> None:
        low, high = self.range
        if low == high:
            raise refuse("this range holds just one number", ("range",), "give the least and the greatest possible")


LabelList = list[Text]


def _labels_form(node: Node) -> object:
    return LabelList if isinstance(node, list) else Text


def _variable_form(node: Node) -> object:
    return NumericEntry if isinstance(node, dict) else _labels_form(node)


VariableEntry = Annotated[Text | LabelList | NumericEntry, Forms(_variable_form)]
"""A range of integers such as `1..6`, a list of labels, or a number."""

Variables = Annotated[Named[VariableEntry], Field(min_length=1)]


def _form(node: Node) -> object:
    return Variables if isinstance(node, dict) else _labels_form(node)


OutcomesSection = Annotated[Text | LabelList | Variables, Forms(_form)]
"""A mapping always lists variables, so one of them may be called `range`. Beside a Bayes net, a list has its nodes."""

Partition = Annotated[Named[EventNode], Field(min_length=1)]
"""The event that each label of a derived variable stands for."""
