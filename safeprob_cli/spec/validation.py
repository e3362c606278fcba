"""How pydantic validates a spec: the base of its models, the markers on their types, and its errors as faults.

A validator here raises InputError, with paths that start from the node it was given.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self, TypeVar, get_args

import pydantic
from pydantic import BaseModel, ConfigDict, GetCoreSchemaHandler, GetJsonSchemaHandler, ValidationError, model_validator
from pydantic_core import CoreSchema, ErrorDetails, core_schema

from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, nearest, suggest
from safeprob_cli.limits.spec import MAX_FAULTS
from safeprob_cli.spec.nodes import Node, not_a_mapping, not_text, unexpected

JsonSchema = dict[str, Any]
Model = TypeVar("Model", bound="Section")

_FORM = "\0form "
"""Starts the step that a union adds to the place of an error, which is no key of the spec."""
_NO_FORM = f"{_FORM}none"


class _RefusedError(ValueError):
    """Carries an InputError through pydantic, which gathers only ValueErrors."""


def as_validator(read: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A function that raises InputError, as one that pydantic can call."""

    def validate_node(node: Any) -> Any:
        try:
            return read(node)
        except InputError as error:
            raise _RefusedError(error) from None

    return validate_node


class _Stray(NamedTuple):
    """Stands in for the value of an unknown key, so that its error can offer the known ones."""

    known: Sequence[str]


class Section(BaseModel):
    """A mapping with fixed keys. The text below each field describes its key in the JSON Schema."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)

    MISPLACED: ClassVar[Mapping[str, tuple[str, str]]] = {}
    """For keys that belong elsewhere: the message and the hint that say so."""

    def check(self) -> None:
        """Raise InputError if keys that are each valid do not go together."""

    def has(self, key: str) -> bool:
        """Whether the spec gives this key, as opposed to leaving it at its default."""
        return key in self.model_fields_set

    def one_of(self, *keys: str) -> str:
        """The one of these keys that the spec gives. Raises InputError for none, or for several."""
        return one_key([key for key in keys if self.has(key)], keys)

    @model_validator(mode="wrap")
    @classmethod
    def _validate(cls, node: Any, handler: Callable[[Any], Self]) -> Self:
        section = handler(as_validator(cls._mark_strays)(node))
        as_validator(cls.check)(section)
        return section

    @classmethod
    def _mark_strays(cls, node: Node) -> dict[str, Any]:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        if not isinstance(node, dict):
            raise not_a_mapping(node, f"a mapping with keys such as {', '.join(known[:3])}")
        for key, (message, hint) in cls.MISPLACED.items():
            if key in node:
                raise refuse(message, (key,), hint, on_key=True)
        return {key: value if key in known else _Stray(known) for key, value in node.items()}


def one_key(given: Sequence[str], keys: Sequence[str]) -> str:
    """The one of `keys` that is among those `given`."""
    present = [key for key in given if key in keys]
    if len(present) > 1:
        raise refuse(f"'{present[1]}' cannot stand beside '{present[0]}'", (present[1],), on_key=True)
    if not present:
        hint = suggest(given[0], keys) if given else None
        raise refuse(f"one of these keys is needed: {', '.join(keys)}", (), hint)
    return present[0]


@dataclass(frozen=True, eq=False)
class ShownAs:
    """Marks a type for which an editor should allow another `shape`."""

    shape: Any

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchema:
        return handler(pydantic.TypeAdapter(self.shape).core_schema)


@dataclass(frozen=True, eq=False)
class ReadBy(ShownAs):
    """Marks a type whose value a function makes from the node, which has this `shape`."""

    read: Callable[[Node], Any]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(as_validator(self.read))


def prepared(prepare: Callable[[Node], Node]) -> pydantic.BeforeValidator:
    """Marks a type whose node goes through a function first, which may change it or refuse it."""
    return pydantic.BeforeValidator(as_validator(prepare))


@dataclass(frozen=True, eq=False)
class MayBeEmpty:
    """Marks a list or a mapping whose key may stand alone, as it does when every entry is commented out."""

    empty: Callable[[], Node]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        def fill(node: Node) -> Node:
            return self.empty() if node == "" else node

        return core_schema.no_info_before_validator_function(fill, handler(source))

    def __get_pydantic_json_schema__(self, schema: CoreSchema, handler: GetJsonSchemaHandler) -> JsonSchema:
        return {"anyOf": [handler(schema), {"type": "null"}]}


@dataclass(frozen=True, eq=False)
class Word:
    """Marks a Literal or a StrEnum, which then matches as labels do. `kind` names it in errors: unknown verdict."""

    kind: str
    unlisted: Sequence[str] = ()
    """Members of the enum that a spec cannot name here."""

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        words = [word for word in get_args(source) or source if word not in self.unlisted]

        def match(node: Node) -> Any:
            if not isinstance(node, str) or not node:
                raise not_text(node, f"one of {', '.join(words)}")
            return words[Labels(words).index(node, self.kind, ())]

        return core_schema.no_info_before_validator_function(as_validator(match), core_schema.literal_schema(words))


@dataclass(frozen=True, eq=False)
class Forms:
    """Marks a discriminated union. `choose` looks at the node and returns the member that it must be.

    Only that member is tried, so one mistake gives one error. `choose` may raise InputError.
    """

    choose: Callable[[Any], object]

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> CoreSchema:
        members = get_args(source)
        tags = [f"{_FORM}{index}" for index in range(len(members))]

        def tag_of(node: Node) -> str:
            try:
                return tags[members.index(self.choose(node))]
            except InputError:
                return _NO_FORM

        choices = {tag: handler.generate_schema(member) for tag, member in zip(tags, members, strict=True)}
        choices[_NO_FORM] = core_schema.no_info_plain_validator_function(as_validator(self.choose))
        return core_schema.tagged_union_schema(choices, tag_of)

    def __get_pydantic_json_schema__(self, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchema:
        members = [member for tag, member in schema["choices"].items() if tag != _NO_FORM]
        return handler(core_schema.union_schema(members))


def by_shape(forms: Mapping[type | str, object], otherwise: object) -> Forms:
    """Picks the first form whose entry fits the node: `str`, `list` or `dict` for its kind, or a key that it has."""

    def choose(node: Node) -> object:
        traits = {type(node), *(node if isinstance(node, dict) else ())}
        return next((form for trait, form in forms.items() if trait in traits), otherwise)

    return Forms(choose)


def by_one_key(forms: Mapping[str, object], wanted: str) -> Forms:
    """For a mapping that must have exactly one of these keys. `wanted` describes it in errors."""

    def choose(node: Node) -> object:
        if not isinstance(node, dict):
            raise not_a_mapping(node, wanted)
        return forms[one_key(list(node), list(forms))]

    return Forms(choose)


def validate(model: type[Model], node: Node) -> Model:
    """The node as a model. Raises InputError with one fault for each mistake."""
    try:
        return model.model_validate(node)
    except ValidationError as error:
        details = error.errors(include_url=False)[:MAX_FAULTS]
        raise InputError(fault for detail in details for fault in _faults(detail)) from None


def _faults(detail: ErrorDetails) -> Iterator[Fault]:
    """One of pydantic's errors, in the spec's own terms."""
    path: KeyPath = tuple(step for step in detail["loc"] if not str(step).startswith(_FORM))
    node = detail["input"]
    cause = detail.get("ctx", {}).get("error")
    if isinstance(cause, _RefusedError):
        yield from (fault._replace(path=(*path, *fault.path)) for fault in cause.args[0].faults)
    elif detail["type"] == "extra_forbidden":
        yield _unknown_key(path, node.known)
    elif detail["type"] == "missing":
        if not _is_misspelt(str(path[-1]), node):
            yield Fault(f"the key '{path[-1]}' is missing", path[:-1], on_key=True)
    elif path[-2:] == ("", "[key]"):
        yield Fault("a key is empty", path[:-1], on_key=True)
    else:
        yield from _wrong_kind(detail, path).faults


def _wrong_kind(detail: ErrorDetails, path: KeyPath) -> InputError:
    node = detail["input"]
    match detail["type"]:
        case "string_type" | "string_too_short":
            return not_text(node, "a name", path)
        case "dict_type":
            return not_a_mapping(node, "a mapping of names to their entries", path)
        case "list_type":
            return unexpected(node, "a list", path, "start each item with '- ', or put the items in [brackets]")
        case "too_short":
            return refuse("there must be at least one entry here", path)
    return refuse(detail["msg"].lower(), path)


def _unknown_key(path: KeyPath, known: Sequence[str]) -> Fault:
    key = str(path[-1])
    hint = "put a space after the colon" if key.partition(":")[0] in known else suggest(key, known)
    return Fault(f"unknown key {cite(key)}", path, hint, on_key=True)


def meant_key(key: str, known: Sequence[str]) -> str | None:
    """The known key that an unknown one was probably meant to be."""
    before_colon = key.partition(":")[0]
    return before_colon if before_colon in known else nearest(key, known)


def _is_misspelt(missing: str, mapping: Mapping[str, Any]) -> bool:
    """Whether a key that is missing may stand there under a wrong name, which has its own error."""
    meant = [meant_key(key, value.known) for key, value in mapping.items() if isinstance(value, _Stray)]
    return missing in meant or None in meant
