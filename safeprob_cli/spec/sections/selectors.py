"""`message_selector` and `task_selector`: what is known of how a message or a task is chosen."""

import math
from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli import numerals
from safeprob_cli.errors import refuse
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import ReadBy, Section, Word, by_shape
from safeprob_cli.spec.values import Chance, EventNode, Named, Names, NumberShape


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
