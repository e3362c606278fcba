"""The commands as Python functions. They print nothing, and leave the caller's process as they found it."""

import operator
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack

import numpy as np

from safeprob_cli.api import analyses
from safeprob_cli.api.answering import Analysis, answer_spec, open_selector, open_spec
from safeprob_cli.api.results import Report, SpecError
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.simulate import MAX_ROUNDS
from safeprob_cli.model.data import FileSource, FrameSource, TableSource
from safeprob_cli.model.detail import Detail
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.view import View
from safeprob_cli.spec.overrides import Override, parse_override
from safeprob_cli.spec.python_values import node_of

SpecSource = str | os.PathLike[str] | Mapping[str, Any]
"""The path of a YAML file, or the same keys as a mapping, whose paths are relative to the working directory."""

_one_at_a_time = threading.RLock()
"""Two threads that each saved and restored the warning filters could leave the wrong ones in place."""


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
