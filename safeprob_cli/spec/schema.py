"""The JSON Schema of a spec, in draft 7, which editors support best. Import this lazily, as it loads pydantic."""

from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema
from typing_extensions import is_typeddict

from safeprob_cli.spec import models

Schema = dict[str, Any]

_CONFIG = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class _Untitled(GenerateJsonSchema):
    """An editor would show "At Least" above the description of `at_least`."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def spec_schema() -> Schema:
    """`if` picks the kind of spec, so that an editor reports the faults of that kind alone."""
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "safeprob spec",
        "type": "object",
        "if": {"required": ["inference"]},
        "then": {"$ref": "#/definitions/InferenceSpec"},
        "else": {"$ref": "#/definitions/Spec"},
        "definitions": _definitions(),
    }


def _definitions() -> dict[str, Schema]:
    found: dict[str, Schema] = _generate(models.Spec | models.InferenceSpec)["$defs"]
    for name, schema in found.items():
        if "properties" in schema:
            keys = schema["properties"] | _inherited(getattr(models, name))
            schema["properties"] = {key: _isolated(part) for key, part in keys.items()}
    return found


def _generate(model: Any) -> Schema:
    adapter: TypeAdapter[Any] = TypeAdapter(model, config=_CONFIG)
    return adapter.json_schema(ref_template="#/definitions/{model}", schema_generator=_Untitled)


def _inherited(model: Any) -> dict[str, Schema]:
    """The keys of a model's bases with their descriptions, since pydantic reads only a class's own docstrings."""
    keys: dict[str, Schema] = {}
    for base in filter(is_typeddict, model.__orig_bases__):
        # A TypedDict takes its configuration only from a type around it.
        keys |= _generate(base | None)["$defs"][base.__name__]["properties"]
    return keys


def _isolated(schema: Schema) -> Schema:
    """Draft 7 ignores whatever stands beside `$ref`."""
    rest = {keyword: value for keyword, value in schema.items() if keyword != "$ref"}
    return {"allOf": [{"$ref": schema["$ref"]}], **rest} if "$ref" in schema else schema
