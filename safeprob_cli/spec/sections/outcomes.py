"""`outcomes`, `derived` and `marginal`: the variables, and what is known of their distribution."""

from typing import Annotated, Literal

from safeprob_cli.errors import refuse
from safeprob_cli.spec.nodes import Node, not_a_mapping
from safeprob_cli.spec.sections.data_file import DataFile
from safeprob_cli.spec.validation import Forms, Section, Word, by_shape
from safeprob_cli.spec.values import NOT_EMPTY, EventNode, Named, Stretch, TableNode, Text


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


VariableEntry = Annotated[Text | LabelList | NumericEntry, by_shape({dict: NumericEntry, list: LabelList}, Text)]
"""A range of integers such as `1..6`, a list of labels, or a number."""

Variables = Annotated[Named[VariableEntry], NOT_EMPTY]


OutcomesSection = Annotated[Text | LabelList | Variables, by_shape({dict: Variables, list: LabelList}, Text)]
"""A mapping always lists variables, so one of them may be called `range`. Beside a Bayes net, a list has its nodes."""

Partition = Annotated[Named[EventNode], NOT_EMPTY]
"""The event that each label of a derived variable stands for."""


class MarginalWeights(Section):
    weights: TableNode
    """Counts or odds, which are rescaled."""


class MarginalProbabilities(Section):
    probabilities: TableNode
    """The plain table, for labels that clash with this section's keys."""


class MarginalNetwork(Section):
    network: Text
    """A Bayes net in BIF. `outcomes` lists the nodes to keep."""


MarginalWord = Annotated[Literal["uniform", "unknown"], Word("marginal")]

FORMS_BY_KEY = {
    "network": MarginalNetwork,
    "file": DataFile,
    "weights": MarginalWeights,
    "probabilities": MarginalProbabilities,
}


def _form(node: Node) -> object:
    if isinstance(node, str):
        return MarginalWord
    if not isinstance(node, dict):
        raise not_a_mapping(node, "uniform, unknown or a table of probabilities")
    return next((form for key, form in FORMS_BY_KEY.items() if key in node), TableNode)


MarginalSection = Annotated[
    MarginalWord | MarginalWeights | MarginalProbabilities | DataFile | MarginalNetwork | TableNode, Forms(_form)
]
