"""`marginal`: what is known of the outcome's distribution."""

from typing import Annotated, Literal

from safeprob_cli.spec.nodes import Node, not_a_mapping
from safeprob_cli.spec.sections.data_file import DataFile
from safeprob_cli.spec.validation import Forms, Section, Word
from safeprob_cli.spec.values import TableNode, Text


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
