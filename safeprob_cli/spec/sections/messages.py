"""`messages` and `tasks`: what can be said, and what must be predicted."""

from typing import Annotated

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import Forms, Section
from safeprob_cli.spec.values import EventNode, Named, Names


class RevealingMessage(Section):
    when: EventNode = Field(default_factory=dict)
    """The outcomes of which the message is true."""
    reveal: Names = Field(default_factory=list)
    """The variables whose values come with it."""


class JointTask(Section):
    predict: Names
    """The variables to predict jointly."""

    def check(self) -> None:
        if not self.predict:
            raise refuse("there must be at least one variable to predict", ("predict",))


def _message_form(node: Node) -> object:
    has_keys = isinstance(node, dict) and ("when" in node or "reveal" in node)
    return RevealingMessage if has_keys else EventNode


def _task_form(node: Node) -> object:
    return JointTask if isinstance(node, dict) and "predict" in node else EventNode


MessageEntry = Annotated[RevealingMessage | EventNode, Forms(_message_form)]
MessagesSection = Annotated[Named[MessageEntry], Field(min_length=1)]

TaskEntry = Annotated[JointTask | EventNode, Forms(_task_form)]
"""Text alone names a variable."""
TasksSection = Annotated[Named[TaskEntry], Field(min_length=1)]
