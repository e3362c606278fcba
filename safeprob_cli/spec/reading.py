"""From a tree of text to a typed spec, keeping the sections that are valid so that their faults are found too."""

from typing import NamedTuple

from safeprob_cli.errors import Fault, Faults, InputError, refuse, skip
from safeprob_cli.numerals import parse
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.outcomes import FORMS_BY_KEY
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.validation import meant_key, validate

_NEEDED_BY_ALL = {"outcomes", "derived"}
"""With a fault in the variables, every name in the rest of the spec is in doubt."""


class ValidParts(NamedTuple):
    """A spec without those of its top-level keys that had faults."""

    spec: Spec
    faulty: frozenset[str] = frozenset()
    has_forecasts: bool = False
    """Whether forecasts, which are read on their own, have been taken out of it."""

    def need(self, *keys: str) -> None:
        """Give up on the part being read if one of these sections, on which it depends, had a fault."""
        if self.faulty.intersection(keys):
            raise skip()


def is_about_inference(root: Node) -> bool:
    """Whether the spec is about a statistical model, even if it misspells `inference`."""
    if not isinstance(root, dict):
        return False
    if "inference" in root and "outcomes" in root:
        raise refuse("`inference` cannot stand beside `outcomes`", ("inference",), "make two specs", on_key=True)
    return "outcomes" not in root and any(key.lower().startswith("infer") for key in root)


def valid_parts(root: Node, faults: Faults) -> ValidParts:
    """Validate a spec about outcomes. Its faults go to `faults`, and are raised if too little is left to go on."""
    faulty: set[str] = set()
    while True:
        try:
            _check_marginal_keys(root)
            return ValidParts(validate(Spec, root), frozenset(faulty))
        except InputError as error:
            faults.add(error)
            for fault in error.faults:
                if not fault.path or not isinstance(root, dict):
                    raise skip() from None
                key = str(fault.path[0])
                faulty.add(meant_key(key, list(Spec.model_fields)) or key)
                if key == "marginal" and "network" in root.get("marginal", ""):
                    faulty.add("outcomes")  # The network would have declared the labels.
                root = _without(root, fault)
        if faulty & _NEEDED_BY_ALL:
            raise skip()


def _without(root: dict[str, Node], fault: Fault) -> dict[str, Node]:
    """Nothing refers to a claim, so a faulty one is dropped alone. Otherwise its whole section goes."""
    claims = root.get("claims")
    if fault.path[0] == "claims" and len(fault.path) > 1 and isinstance(claims, dict):
        return root | {"claims": {name: claim for name, claim in claims.items() if name != fault.path[1]}}
    return {key: node for key, node in root.items() if key != fault.path[0]}


def _check_marginal_keys(root: Node) -> None:
    """A table whose labels are the keys of `marginal` would be read as a file or a network."""
    if not isinstance(root, dict):
        return
    marginal, labels = root.get("marginal"), root.get("outcomes")
    if isinstance(labels, dict):
        labels = next(iter(labels.values()), None)
    if not isinstance(marginal, dict) or not isinstance(labels, list):
        return
    for key in FORMS_BY_KEY:
        value = marginal.get(key)
        if isinstance(value, str) and parse(value) is not None and key in labels:
            hint = "put the table under `probabilities`"
            raise refuse(f"'{key}' is both a label and a key of `marginal`", ("marginal", key), hint, on_key=True)
