"""The JSON Schema of a spec, from the models that validate it. It is in draft 7, which editors support best."""

import ast
import inspect
import itertools
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, models_json_schema

from safeprob_cli.spec.sections.inference import InferenceSpec
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.validation import JsonSchema, Section


def spec_schema() -> JsonSchema:
    """`if` picks the kind of spec, so that an editor reports the faults of that kind alone."""
    _, generated = models_json_schema(
        [(Spec, "validation"), (InferenceSpec, "validation")],
        ref_template="#/definitions/{model}",
        schema_generator=_ForEditors,
    )
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "safeprob spec",
        "type": "object",
        "if": {"required": ["inference"]},
        "then": {"$ref": "#/definitions/InferenceSpec"},
        "else": {"$ref": "#/definitions/Spec"},
        "definitions": generated["$defs"],
    }


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        """An editor would show "At Least" above the description of `at_least`."""
        return False

    def nullable_schema(self, schema: Any) -> JsonSchema:
        """In the models None means that a key is left out. A spec cannot say it."""
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: Any) -> JsonSchema:
        """Defaults are Python values, and the descriptions give them in words."""
        return self.generate_inner(schema["schema"])

    def model_schema(self, schema: Any) -> JsonSchema:
        generated = super().model_schema(schema)
        generated.pop("description", None)
        keys = generated["properties"]
        for key, description in _descriptions(schema["cls"]).items():
            # Draft 7 ignores whatever stands beside `$ref`.
            allowed = {"allOf": [keys[key]]} if "$ref" in keys[key] else keys[key]
            keys[key] = {**allowed, "description": description}
        return generated


def _descriptions(model: type[Section]) -> dict[str, str]:
    """The text below each field, by its key. Pydantic can read these itself, but would do so at every start-up."""
    found = {}
    for base in reversed(model.__mro__[: model.__mro__.index(Section)]):
        (definition,) = ast.parse(inspect.getsource(base)).body
        assert isinstance(definition, ast.ClassDef)
        for lines in itertools.pairwise(definition.body):
            match lines:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    if name in model.model_fields:
                        found[model.model_fields[name].alias or name] = inspect.cleandoc(text)
    return found
