"""`messages` and `tasks`, and their selectors: what can be said, what must be predicted, and how each is chosen."""

import math
from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli import numerals
from safeprob_cli.errors import refuse
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import ReadBy, Section, Word, by_shape
from safeprob_cli.spec.values import NOT_EMPTY, Chance, EventNode, Named, Names, NumberShape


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


def _odds_factor(node: Node) -> numerals.Number:
    return numbers.number_or_infinity(node, least=1)


class SelectorRule(Section):
    when: EventNode = Field(default_factory=dict)
    """Where the rule applies; everywhere if left out."""
    choose: Named[Chance]
    """A chance or a range for some options; the others share the rest freely."""


class SelectorRules(Section):
    rules: list[SelectorRule] = Field(default_factory=list)
    """The first rule whose `when` holds applies."""


class TaskConstraints(SelectorRules):
    depends_on: Names | None = None
    """Cases that agree on these have equal chances; [] is a blind choice."""


class MessageConstraints(SelectorRules):
    depends_on: Annotated[Names | Named[Names], by_shape({dict: Named[Names]}, Names)] | None = None
    """Outcomes that agree on these have equal chances; [] is a blind choice. Or give a list for each message."""
    bias: Annotated[numerals.Number, ReadBy(NumberShape, _odds_factor)] = math.inf
    """Given any report, true odds are within this factor of those under coarsening at random, which is 1."""


MessageWord = Annotated[Literal["unknown"], Word("selector")]
TaskWord = Annotated[Literal["fixed", "unknown"], Word("selector")]


MessageSelectorSection = Annotated[MessageWord | MessageConstraints, by_shape({str: MessageWord}, MessageConstraints)]
TaskSelectorSection = Annotated[TaskWord | TaskConstraints, by_shape({str: TaskWord}, TaskConstraints)]


def check_takes_rows(section: MessageSelectorSection) -> None:
    """Refuse what cannot be said of a selector whose messages are the rows of a data file."""
    if isinstance(section, MessageConstraints) and section.has("rules"):
        message = "with a data file the selector takes only `bias` or `depends_on`"
        raise refuse(message, ("message_selector", "rules"), "say what else is known under `assume`", on_key=True)
    if isinstance(section, MessageConstraints) and isinstance(section.depends_on, dict):
        hint = "say what each variable's gaps depend on under `missingness`"
        raise refuse("a data file has no messages to name", ("message_selector", "depends_on"), hint, on_key=True)
