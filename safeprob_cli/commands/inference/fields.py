"""The JSON of `safeprob check` for a statistical model."""

from typing import Any

from safeprob_cli.commands.inference.analysis import Judged
from safeprob_cli.commands.inference.methods.results import Assessment
from safeprob_cli.report.view import View


def method_fields(found: Judged, view: View) -> dict[str, Any]:
    return {"verdicts": found.verdicts, "inference": [_fields(own, view) for own in found.assessments]}


def _fields(own: Assessment, view: View) -> dict[str, Any]:
    def plain(part: Any) -> Any:
        """The results' own field names are the JSON's."""
        if isinstance(part, tuple) and hasattr(part, "_asdict"):
            return {key: plain(value) for key, value in part._asdict().items()}
        if isinstance(part, tuple):
            return list(map(plain, part))
        return view.json(part) if isinstance(part, float) else part

    action, expected_loss = plain(tuple(own.action or (None, None)))
    return {**plain(own), "action": action, "expected_loss": expected_loss, "exact": False}
