"""What a Python caller gets: a report, or an error that lists what is wrong with the spec."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

from safeprob_cli.errors import Fault
from safeprob_cli.model.gates import Gate
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.exits import Exit
from safeprob_cli.report.faults import fault_text
from safeprob_cli.report.formats import html, json, markdown, text
from safeprob_cli.report.view import View

if TYPE_CHECKING:
    from safeprob_cli.claims.result import ClaimResult


class SpecError(ValueError):
    """A spec or its data cannot be read, is invalid, or is impossible. Its text is what the command line prints."""

    errors: list[dict[str, Any]]
    """As in the JSON: each has `file`, `line`, `column`, `message` and `hint`."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self._faults = tuple(faults)
        self.errors = [json.error_entry(fault) for fault in self._faults]
        super().__init__(self._faults)

    def __str__(self) -> str:
        return fault_text(self._faults).rstrip("\n")


class Report(str):
    """A command's answer to one spec. Its text is the terminal report, and a notebook shows the HTML one.

    It is a str so that `assert report.passed, report` shows all of it: pytest cuts any other message short.
    """

    _answer: Answer
    _view: View

    def __new__(cls, answer: Answer, view: View) -> Self:
        report = super().__new__(cls, text.render([answer], view, None))
        report._answer = answer
        report._view = view
        return report

    @property
    def name(self) -> str:
        return self._answer.name

    @property
    def passed(self) -> bool:
        """Whether the command line would exit with 0: no gate failed, and nothing that matters is undecided."""
        return self._answer.exit is Exit.PASSED

    @property
    def exit_code(self) -> int:
        """0 if it passed, 1 if a gate failed, 3 if it is undecided."""
        return int(self._answer.exit)

    @property
    def gates(self) -> Sequence[Gate]:
        """Each has `kind`, `name`, `expected`, `found` and `passed`, which is None where it is undecided."""
        return tuple(self._answer.gates)

    @property
    def claims(self) -> Mapping[str, "ClaimResult"]:
        """The claims that `check` answered, by name."""
        return {claim.name: claim for claim in getattr(self._answer.findings.result, "claims", ())}

    def to_dict(self, *, exact: bool | None = None) -> dict[str, Any]:
        """The spec's entry in the JSON. With `exact`, by default as in the call, exact numbers are such as "1/3"."""
        view = self._view if exact is None else self._view._replace(exact=exact)
        return json.spec_entry(self._answer, view)

    def to_markdown(self) -> str:
        return markdown.render([self._answer], self._view, None)

    def to_html(self) -> str:
        """A whole page, which needs no other file."""
        return html.render([self._answer], self._view, None)

    def __bool__(self) -> bool:
        """So that `assert report` cannot pass where a gate failed."""
        return self.passed

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return html.fragment([self._answer], self._view)
