"""`messages` and `tasks`: what can be said, and what must be predicted."""

from typing import Annotated

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.spec.validation import Section, by_shape
from safeprob_cli.spec.values import NOT_EMPTY, Chance, EventNode, Named, Names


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


MessageEntry = Annotated[KeyedMessage | EventNode, by_shape({"when": KeyedMessage, "reveal": KeyedMessage}, EventNode)]
MessagesSection = Annotated[Named[MessageEntry], NOT_EMPTY]

TaskEntry = Annotated[KeyedTask | EventNode, by_shape({"predict": KeyedTask, "when": KeyedTask}, EventNode)]
"""Text alone names a variable."""
TasksSection = Annotated[Named[TaskEntry], NOT_EMPTY]
