"""A model's forecasts in a data file, and the gates on them. They need no grid of outcomes."""

import itertools
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import AllOf, AnyVariable, Comparison, Derived, Event, Labelled
from safeprob_cli.model.verdicts import Expectation
from safeprob_cli.model.words import number_in_words


class LoggedForecast(NamedTuple):
    """One `forecast`, among the cases where one task is asked."""

    update: str
    task: str
    path: KeyPath
    score: AnyVariable
    event: Event
    when: Event
    cuts: tuple[Fraction, ...] | None
    """Between its bands. None for the default ones."""
    tolerance: Fraction


class ForecastGate(NamedTuple):
    expectation: Expectation
    forecasts: tuple[LoggedForecast, ...]
    """One for each task that it speaks of."""
    within: tuple[Labelled | Derived, ...] = ()


class ForecastDecision(NamedTuple):
    """A decision that takes the Bayes act for each case's own forecast."""

    name: str
    forecast: LoggedForecast
    losses: tuple[tuple[Fraction, Fraction], ...]
    """Of each action: without the event, and with it."""
    is_utility: bool
    expectation: Expectation | None


class Forecasts(NamedTuple):
    forecasts: tuple[LoggedForecast, ...]
    gates: tuple[ForecastGate, ...]
    decisions: tuple[ForecastDecision, ...]


def band_name(low: Fraction, high: Fraction) -> str:
    """Such as `[0.1, 0.2)`. Only the last band includes its upper end."""
    return f"[{number_in_words(low)}, {number_in_words(high)}{']' if high == 1 else ')'}"


def banded(score: AnyVariable, edges: Sequence[Fraction]) -> Derived:
    """A variable with a label for each band of the score. The edges rise from 0 to 1."""
    bands = list(itertools.pairwise(edges))
    events = (
        AllOf((Comparison(score, "at_least", low), Comparison(score, "at_most" if high == 1 else "below", high)))
        for low, high in bands
    )
    return Derived(f"band of {score.name}", Labels(band_name(*band) for band in bands), tuple(events))
