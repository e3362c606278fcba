"""What was found about updates, as plain, labelled data."""

from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.labels import Labels
from safeprob_cli.model.mechanism import JointTable, Mechanism
from safeprob_cli.model.problem import Reports
from safeprob_cli.model.space import Grid
from safeprob_cli.model.verdicts import Bargain, Gate, Level, Verdict
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios


class PredictionTable(NamedTuple):
    """Predictions beside the bounds on the truth.

    There is a row for each group of reports that can occur and each value that is predicted or possible, in order.
    """

    reports: Labels
    report_group: Indices
    """Of each report. The update does not tell a group's reports apart."""
    values: Grid
    group: Indices
    value: Indices
    has_prediction: Mask
    predicted: Ratios
    lower: Ratios
    upper: Ratios
    gap: Floats
    """Rounded, to sort by. It is 2 where there is no prediction."""
    tolerance: Fraction
    predictions_exact: bool
    bounds_exact: bool


class UpdateCounterexample(NamedTuple):
    """A member of the credal set under which, given some reports, a value's chance is not the predicted one."""

    report_labels: Labels
    reports: Indices
    """Those that are given."""
    asked: str | None
    """The task, if that it is asked is given too."""
    value: str
    predicted: Fraction | None
    """None where the update has no prediction."""
    actual: Fraction
    predicted_exact: bool
    actual_exact: bool
    mechanism: Mechanism | None
    """Only where it will be told."""
    joint: JointTable | None
    """None in a brief result."""


class StratumCounterexample(NamedTuple):
    """A member under which, within one joint value of some variables, the predictions do not average to the truth."""

    given: str
    value: str | None
    """The task's value whose chance is off, or None for its mean."""
    predicted: Fraction
    actual: Fraction
    joint: JointTable | None
    """None in a brief result."""


class WithinResult(NamedTuple):
    """Whether a level holds within each joint value of some variables."""

    level: Level
    variables: tuple[str, ...]
    holds: bool | None
    reason: str | None
    """Why it is undecided."""
    counterexample: StratumCounterexample | None


class UpdateResult(NamedTuple):
    """One update, judged for one task."""

    update: str
    task: str
    verdict: Verdict
    gap: Fraction | None
    """The greatest difference between a prediction and the truth. None if undecided, or a prediction is lacking."""
    gap_is_lower_bound: bool
    """Whether only the counterexample's row was bounded. It is then the only row of `table`."""
    exact: bool
    reason: str | None
    never_asked: bool
    levels: Mapping[Level, bool | None]
    """None where a level does not apply, or is undecided."""
    undecided_levels: Mapping[Level, str]
    """Each with its reason."""
    within: tuple[WithinResult, ...]
    """Those that a gate asks about."""
    table: PredictionTable | None
    counterexample: UpdateCounterexample | None
    proved_best: bool | None = None
    """Of a safe `coarsen: finest`: whether no other safe grouping has a lower worst-case Brier loss."""


class SafeCoarsening(NamedTuple):
    """Groups of reports on which it is safe to condition. One group for all is the marginal."""

    reports: Reports
    group: Indices
    """Of each report."""
    tasks: tuple[str, ...]
    """Those for which it is safe."""


class SafeAnswer(NamedTuple):
    """The sharpest safe predictions that were found for a task."""

    task: str
    update: str | None
    """The spec's own update that makes them. None where it takes `coarsen: finest`, or there are none."""
    table: PredictionTable | None
    """None where no safe update was found."""
    proved: bool
    """Whether no grouping of the reports is safe and sharper."""
    by_report: bool = False
    """Whether each prediction is right for each single report."""
    loss: float | None = None
    """Their worst-case Brier loss. None where naive conditioning is valid, so that nothing was searched."""
    marginal_loss: float | None = None
    bargain: Bargain | None = None

    @property
    def is_new(self) -> bool:
        """Whether it is an offer of what the spec does not have."""
        return self.update is None and self.table is not None


class UpdateGate(NamedTuple):
    gate: Gate
    culprit: UpdateResult | None
    """If the gate did not pass: of the tasks that it covers, the one that breaks it by most."""
    within: WithinResult | None
    """The culprit's answer, if the gate has `within`."""


class CheckedUpdates(NamedTuple):
    tasks: tuple[str, ...]
    verdicts: Mapping[str, Verdict]
    """Each update's worst, over its tasks."""
    results: tuple[UpdateResult, ...]
    featured: tuple[UpdateResult, ...]
    """Those that get a section of the page."""
    best_safe: tuple[SafeAnswer, ...]
    """Empty in a brief result. Without `--all` it has only a few tasks."""
    update_gates: tuple[UpdateGate, ...]
    repair: SafeCoarsening | None
    """Where naive conditioning is unsafe and this mends it."""
    marginal_known: bool

    @property
    def gates(self) -> list[Gate]:
        return [own.gate for own in self.update_gates]
