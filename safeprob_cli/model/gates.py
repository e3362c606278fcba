"""Gates: what a spec demands, against what was found."""

from collections.abc import Mapping
from typing import NamedTuple

from safeprob_cli.errors import KeyPath


class Gate(NamedTuple):
    kind: str
    """update, claim, decision or method."""
    name: str
    expected: str
    found: str
    passed: bool | None
    """None where it is undecided."""
    path: KeyPath
    """Its place in the spec."""
    scope: Mapping[str, str] = {}
    """What narrows it, such as its task."""

    @property
    def title(self) -> str:
        return self.name + "".join(
            f", {value}" if key == "aspect" else f", {key} {value}" for key, value in self.scope.items()
        )
