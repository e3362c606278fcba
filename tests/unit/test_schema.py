"""`safeprob schema`."""

import copy
import json

import pytest
import yaml
from jsonschema import Draft7Validator
from ruamel.yaml import YAML

from safeprob_cli.spec.validation import Section
from tests.support.running import SPECS, invoke

PARSERS = {"1.2": YAML(typ="safe", pure=True).load, "1.1": yaml.safe_load}

# Every key in one place; these are not meant to compile. A key that the user chooses starts with `_` or is no text.
EVERYTHING = """
name: 2024-01-05
outcomes: {_sex: [yes, no, null, 01, 1:2], _die: 1..6}
derived: {_old: {yes: {_die: 3..6}, no: {_die: [1, 2]}}}
marginal: {file: a.csv, weight: 1, encoding: cp1252}
messages: {_a: [1, 2], _b: {when: {_die: 1}, reveal: [_sex]}, _c: {}}
message_selector: {depends_on: [], rules: [{when: {_sex: no}, choose: {_a: [0.8, 90%], _b: 1/10}}], bias: inf}
tasks: {_a: _sex, _b: {predict: [_sex, _die]}, _c: [{_die: 1}]}
task_selector: {depends_on: message, rules: [{choose: {_a: 2.5e-3}}]}
updates:
  _a: {coarsen: {_g: [_a, _b]}}
  _b: {keep: [_sex]}
  _c: {pretend: uniform}
  _d: {pretend: {rules: [{choose: {_a: 1}}]}}
  _e: {table: {_a: {yes: 1}}, task: _a}
  _f: {robust: zero-one}
observed:
  file: "*.csv"
  where: {_wave: [2, 3]}
  missing: [DK, -99, ""]
  columns:
    _a: {name: Q12, codes: {1: [low, middle]}, bins: {_child: [-inf, 16], _adult: [16, .inf]}}
    _b: {from: left, to: right, closed: right}
  smoothing: 0.5
  confidence: 95%
assume: [{event: {_sex: no}, given: {_die: 1}, versus: {}, times: 3, at_most: 0}]
claims: {_a: {mean: _die, equals: 1, at_least: -1, above: 0, below: 1e3}}
decisions:
  _a: {over: [_die], utility: {_stay: {1: -1}}, optimism: 1/2, expect: {_naive: conservative}}
  _b: {loss: log, task: _a, odds: {1: 3}}
tolerance: 1e-12
expect: {_naive: unsafe, _a: {_a: calibrated}}
"""
INFERENCE = """
inference:
  model: {normal: {n: 10, sd: 2}}
  data: 7
  methods: [jeffreys, {beta: [1/2, 2]}]
  level: 0.95
  hypothesis: {outside: [0.45, 0.55]}
  loss: squared
expect: {_jeffreys: {coverage: unsafe, hypothesis: unsafe}, _beta: safe}
"""
COUNTS = "outcomes: [a]\nmarginal: {_a: [0, 1]}\nobserved: {counts: {_a: 60}, confidence: 0.9}\nclaims:\n"
SAMPLES = {"everything": EVERYTHING, "inference": INFERENCE, "counts": COUNTS}
TEXTS = {**SAMPLES, **{p.name: p.read_text(encoding="utf-8") for p in sorted(SPECS.glob("*.yaml"))}}


@pytest.fixture(scope="module")
def validator():
    return Draft7Validator(json.loads(invoke("schema").stdout))


def mappings(node):
    if isinstance(node, dict):
        yield node
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from mappings(child)


def keys_of_models(base):
    for model in base.__subclasses__():
        yield from (field.alias or name for name, field in model.model_fields.items())
        yield from keys_of_models(model)


def test_it_is_draft_7(validator):
    schema = validator.schema
    Draft7Validator.check_schema(schema)
    assert schema["$schema"] == Draft7Validator.META_SCHEMA["$schema"]
    for part in mappings(schema):
        assert not part.keys() & {"$defs", "prefixItems", "unevaluatedProperties", "dependentRequired"}
        if "$ref" in part:
            assert len(part) == 1
            assert part["$ref"].removeprefix("#/definitions/") in schema["definitions"]


def test_every_key_of_the_models_has_a_description(validator):
    keys = [item for part in validator.schema["definitions"].values() for item in part.get("properties", {}).items()]
    assert [key for key, part in keys if "description" not in part] == []
    assert dict(keys).keys() == set(keys_of_models(Section))


@pytest.mark.parametrize("version", PARSERS)
@pytest.mark.parametrize("name", TEXTS)
def test_accepts(validator, name, version):
    validator.validate(PARSERS[version](TEXTS[name]))


@pytest.mark.parametrize("name", SAMPLES)
def test_rejects_each_misspelt_key(validator, name):
    spec, accepted = PARSERS["1.1"](SAMPLES[name]), []
    for place, mapping in enumerate(mappings(spec)):
        for key in (key for key in mapping if isinstance(key, str) and not key.startswith("_")):
            wrong = copy.deepcopy(spec)
            part = list(mappings(wrong))[place]
            part[key + "x"] = part.pop(key)
            accepted += [key] * validator.is_valid(wrong)
    # Alone in its mapping, a misspelt `predict` could be the name of a variable in an event.
    assert accepted == ["predict"] * (name == "everything")


@pytest.mark.parametrize(
    "line", ["marginal: unifrom", "expect: {naive: save}", "tolerance: small", "marginal: {a: [0, 1, 1]}"]
)
def test_rejects_wrong_values(validator, line):
    assert not validator.is_valid(yaml.safe_load(f"outcomes: [a]\n{line}"))
