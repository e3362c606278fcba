"""The Python interface: the commands as functions, their report, and their error.

The functions print nothing, and leave the caller's process as they found it.
"""

import operator
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self, TypedDict, Unpack

import numpy as np

from safeprob_cli.api import analyses
from safeprob_cli.api.answering import Analysis, answer_spec, open_selector, open_spec
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.simulate import MAX_ROUNDS
from safeprob_cli.model.data import FileSource, FrameSource, TableSource
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.exits import Exit
from safeprob_cli.report.faults import fault_text
from safeprob_cli.report.formats import html, json, markdown, text
from safeprob_cli.report.view import View
from safeprob_cli.spec.overrides import Override, parse_override
from safeprob_cli.spec.python_values import node_of

if TYPE_CHECKING:
    from safeprob_cli.claims.result import ClaimResult
SpecSource = str | os.PathLike[str] | Mapping[str, Any]
"""The path of a YAML file, or the same keys as a mapping, whose paths are relative to the working directory."""

_one_at_a_time = threading.RLock()
"""Two threads that each saved and restored the warning filters could leave the wrong ones in place."""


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


class CallOptions(TypedDict, total=False):
    """The keywords that every function takes."""

    data: object
    """Replaces `observed.file`: a pandas, Polars or Arrow table, or a path."""
    overrides: Mapping[str, object]
    """As `--set`: `{"message_selector.bias": 3}`."""
    exact: bool
    """Write exact numbers as fractions, however long."""
    brief: bool
    """Leave out the detailed tables."""
    everything: bool
    """As `--all`: show every row of long tables."""
    charts: bool
    """False saves working out the curves that only the HTML page shows."""


def check(spec: SpecSource, **options: Unpack[CallOptions]) -> Report:
    """Say which updates are safe and which claims hold.

    `spec` is the path of a YAML file, or a mapping. `data=` replaces its `observed.file` with a pandas, Polars or
    Arrow table, or a path. The other keywords are `overrides`, `exact`, `brief`, `everything` and `charts`.

    Raises SpecError for a bad spec or bad data. A gate that fails raises nothing: look at `passed`.
    """
    return _run(analyses.check, spec, **options)


def sweep(
    spec: SpecSource,
    *,
    claim: str | None = None,
    given: Iterable[float | Fraction] | None = None,
    versus: Iterable[float | Fraction] | None = None,
    **options: Unpack[CallOptions],
) -> Report:
    """Shift each side's missing values by these deltas or odds ratios, to see where a claim tips."""

    def exact(shifts: Iterable[float | Fraction] | None) -> list[Fraction] | None:
        return None if shifts is None else [Fraction(str(shift)) for shift in shifts]

    return _run(partial(analyses.sweep, claim=claim, given=exact(given), versus=exact(versus)), spec, **options)


def robust(
    spec: SpecSource,
    *,
    loss: Literal["log", "brier", "zero-one"] = "log",
    task: str | None = None,
    **options: Unpack[CallOptions],
) -> Report:
    """Find the update whose worst expected loss is least, for one task or all. The rest is as for `check`."""
    return _run(partial(analyses.robust, loss=Loss(loss), task=task), spec, **options)


def decide(spec: SpecSource, **options: Unpack[CallOptions]) -> Report:
    """Say which actions to take, and which updates are safe to act on. The arguments are as for `check`."""
    return _run(analyses.decide, spec, **options)


def explain(
    spec: SpecSource, *, update: str | None = None, task: str | None = None, **options: Unpack[CallOptions]
) -> Report:
    """Say why an update is safe or unsafe for a task; by default, one that fails a gate. The rest is as for `check`."""
    return _run(partial(analyses.explain, update=update, task=task), spec, **options)


def simulate(
    spec: SpecSource,
    *,
    update: str | None = None,
    task: str | None = None,
    rounds: int = 100_000,
    seed: int = 0,
    selector: str | os.PathLike[str] | None = None,
    **options: Unpack[CallOptions],
) -> Report:
    """Play the game, and compare predictions with what happens.

    `selector` is "uniform", YAML as `explain` prints it, or the path of such a file. The rest is as for `check`.
    """
    if not 1 <= operator.index(rounds) <= MAX_ROUNDS:
        raise ValueError(f"rounds must be from 1 to {MAX_ROUNDS:,}")
    if operator.index(seed) < 0:
        raise ValueError("seed must not be negative")
    with _as_spec_error():
        played = open_selector(None if selector is None else os.fspath(selector))
    analysis = partial(analyses.simulate, update=update, task=task, rounds=int(rounds), seed=int(seed), selector=played)
    return _run(analysis, spec, **options)


def _run(
    analysis: Analysis,
    spec: SpecSource,
    *,
    data: object = None,
    overrides: Mapping[str, object] | None = None,
    exact: bool = False,
    brief: bool = False,
    everything: bool = False,
    charts: bool = True,
) -> Report:
    with _own_settings(), _as_spec_error():
        changes = [_override(key, value) for key, value in (overrides or {}).items()]
        if isinstance(spec, Mapping):
            opened = SpecFile("spec", spec, Path(), changes, _table_source(data))
        elif "\n" in os.fspath(spec):
            raise InputError([Fault("a spec is a path or a mapping, not YAML text", file="spec")])
        else:
            opened = open_spec(os.fspath(spec), changes, _table_source(data))
        answer = answer_spec(opened, analysis, Detail(brief, everything, charts))
        if answer.faults:
            raise SpecError(answer.faults)
        return Report(answer, View(exact, brief, everything))


def _override(key: str, value: object) -> Override:
    steps = parse_override(f"{key}=").steps
    return Override(f"{key}={value}", steps, node_of(value))


def _table_source(data: object) -> TableSource | None:
    if data is None:
        return None
    if isinstance(data, str | os.PathLike):
        return FileSource(Path(), os.fspath(data))
    return FrameSource(data)


@contextmanager
def _own_settings() -> Iterator[None]:
    """Work under NumPy's default handling of errors, and drop the warning filters that libraries add on import."""
    with _one_at_a_time, warnings.catch_warnings(), np.errstate(all="warn", under="ignore"):
        yield


@contextmanager
def _as_spec_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise SpecError(error.faults) from None
