"""The types of a spec's values: names, numbers, events and tables.

An editor's YAML parser converts `1`, `yes` and dates, which safeprob reads as typed. So each type has a *shape* too,
which is what the JSON Schema allows.
"""

from fractions import Fraction
from typing import Annotated, Any, TypeVar

from pydantic import Field, StringConstraints
from typing_extensions import TypeAliasType

from safeprob_cli import numerals
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.validation import ReadBy, ShownAs, prepared

T = TypeVar("T")


_DECIMAL = r"([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"
_NUMERAL = rf"^\s*[-+\u2212]?({_DECIMAL}(\s*/\s*{_DECIMAL})?\s*%?|\.?[iI][nN][fF](inity)?)\s*$"
_NO_SECTION_KEYS = Field(json_schema_extra={"propertyNames": {"not": {"enum": ["when", "reveal", "predict"]}}})
"""Or else a message or a task with a misspelt key would pass as an event."""

TextShape = TypeAliasType("TextShape", Annotated[Any, Field(json_schema_extra={"not": {"type": ["array", "object"]}})])
NamesShape = TypeAliasType("NamesShape", TextShape | list[TextShape])
NumberShape = TypeAliasType("NumberShape", Annotated[str, Field(json_schema_extra={"pattern": _NUMERAL})] | float)
RangeShape = TypeAliasType(
    "RangeShape", Annotated[list[NumberShape], Field(json_schema_extra={"minItems": 2, "maxItems": 2})]
)
ChanceShape = TypeAliasType("ChanceShape", NumberShape | RangeShape)
EventShape = TypeAliasType(
    "EventShape", "TextShape | list[EventShape] | Annotated[dict[str, EventShape], _NO_SECTION_KEYS]"
)
TableShape = TypeAliasType("TableShape", "dict[str, ChanceShape | TableShape]")


_ONE_OR_MORE = prepared(lambda node: node if isinstance(node, list) else [node])
NOT_EMPTY = Field(min_length=1)

Key = Annotated[str, StringConstraints(min_length=1)]
"""A key that the user chooses."""
Named = dict[Key, T]

Text = Annotated[Key, ShownAs(TextShape)]
Names = Annotated[list[Key], _ONE_OR_MORE, ShownAs(NamesShape)]
"""One name alone is a list of one."""
CellTexts = Annotated[list[str], _ONE_OR_MORE, ShownAs(NamesShape)]
"""What the cells of a data file may hold, the empty text included."""
SomeNames = Annotated[list[Key], NOT_EMPTY, _ONE_OR_MORE, ShownAs(NamesShape)]
SomeCellTexts = Annotated[list[str], NOT_EMPTY, _ONE_OR_MORE, ShownAs(NamesShape)]

Number = Annotated[Fraction, ReadBy(NumberShape, numbers.number)]
NonNegative = Annotated[Fraction, ReadBy(NumberShape, numbers.non_negative)]
Proportion = Annotated[Fraction, ReadBy(NumberShape, numbers.probability)]
Chance = Annotated[tuple[Fraction, Fraction], ReadBy(ChanceShape, numbers.chance)]
Stretch = Annotated[tuple[numerals.Number, numerals.Number], ReadBy(RangeShape, numbers.stretch)]
"""`[low, high]`, whose ends may be infinite."""

EventNode = Annotated[Node, ReadBy(EventShape, lambda node: node)]
"""What its keys mean depends on the spec's variables, so `compile.events` reads it."""
TableNode = Annotated[Node, ReadBy(TableShape, lambda node: node)]
"""Its depth depends on the spec's variables, and it may be huge, so `compile.tables` reads it."""
