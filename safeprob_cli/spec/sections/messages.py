"""`messages` and `tasks`: what can be said, and what must be predicted."""

from typing import Annotated

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import Forms, Section
from safeprob_cli.spec.values import Chance, EventNode, Named, Names


class KeyedMessage(Section):
    when: EventNode = Field(default_factory=dict)
    """The outcomes of which the message is true."""
    reveal: Names = Field(default_factory=list)
    """The variables whose values come with it."""
    wrong: Chance | None = None
    """The chance, or a range, that the message is sent for an outcome of which it is not true."""

    def check(self) -> None:
        if self.wrong is not None and self.reveal:
            hint = "write a message for each value, each with its own `wrong`"
            raise refuse("`wrong` cannot stand beside `reveal`", ("wrong",), hint, on_key=True)


class KeyedTask(Section):
    predict: EventNode
    """The variables to predict jointly, or an event."""
    when: EventNode | None = None
    """The task is asked exactly when this holds, whatever the task selector does."""

    def check(self) -> None:
        if self.predict in ([], ""):
            raise refuse("there must be at least one variable to predict", ("predict",))


def _message_form(node: Node) -> object:
    has_keys = isinstance(node, dict) and ("when" in node or "reveal" in node)
    return KeyedMessage if has_keys else EventNode


def _task_form(node: Node) -> object:
    has_keys = isinstance(node, dict) and ("predict" in node or "when" in node)
    return KeyedTask if has_keys else EventNode


MessageEntry = Annotated[KeyedMessage | EventNode, Forms(_message_form)]
MessagesSection = Annotated[Named[MessageEntry], Field(min_length=1)]

TaskEntry = Annotated[KeyedTask | EventNode, Forms(_task_form)]
"""Text alone names a variable."""
TasksSection = Annotated[Named[TaskEntry], Field(min_length=1)]
