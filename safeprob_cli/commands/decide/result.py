"""What `safeprob decide` finds, as plain, labelled data. Figures are in each decision's own sense: loss or utility."""

from collections.abc import Mapping
from enum import StrEnum
from fractions import Fraction
from typing import Literal, NamedTuple

from safeprob_cli.labels import Labels
from safeprob_cli.model.mechanism import JointTable, Mechanism
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.model.verdicts import Gate, Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Indices, Mask

CRITERIA = (
    "maximin", "maximax", "hurwicz", "minimax_regret", "expected",
    "gamma_maximin", "gamma_maximax", "interval_dominance", "maximal", "e_admissible",
)  # fmt: skip

DecisionKind = Literal["actions", "log", "brier", "zero-one", "kelly"]


class SafetyVersion(StrEnum):
    """What the loss that an update promises is averaged over (Grünwald, "Safe probability", slides of 2021)."""

    JOINT = "joint"
    """The update's own joint distribution of outcomes and reports."""
    CONDITIONAL = "conditional"
    """Its prediction for each report, and the reports as they truly occur. The slides call this the weaker version."""


class ExpectedRange(NamedTuple):
    """The least and the greatest expectation over the members."""

    lower: Number
    upper: Number


class BrokenPromise(NamedTuple):
    """A member under which a rule falls short of its promise."""

    promised: Number
    actual: Number
    mechanism: Mechanism | None
    """None unless a page or a gate tells of it."""
    joint: JointTable | None
    """None unless the JSON has it."""


class DecisionSafety(NamedTuple):
    verdict: Verdict
    version: SafetyVersion
    reason: str | None
    """Why it is undecided, or unsafe other than by a finite miss."""
    breach: BrokenPromise | None
    tolerated: Fraction | None
    """The greatest miss that the verdict lets pass, if it is more than rounding."""
    exact: bool
    """Whether the figures here are."""


class DecisionGate(NamedTuple):
    gate: Gate
    safety: DecisionSafety


class UpdateConduct(NamedTuple):
    """How acting on one update fares. There are no figures where a report that can occur has no prediction."""

    update: str
    safety: DecisionSafety
    versions: Mapping[SafetyVersion, Verdict]
    """The verdict in each version that was worked out."""
    rule: ReportRule | None = None
    randomized: bool = False
    """Whether the rule's chances are its own, and not just an even choice among ties."""
    near_ties: tuple[str, ...] | None = None
    """The reports for which rounding decides which actions are best."""
    yields: ExpectedRange | None = None
    promises: ExpectedRange | None = None
    exact: bool = False
    """Whether the rule, its promise and the credal set all are."""
    minimax: bool | None = None
    admissible: bool | None = None
    undecided: Mapping[str, str] = {}
    """Why `minimax` or `admissible` is None."""


class MinimaxRule(NamedTuple):
    value: Number
    """What it guarantees. If the rule is not exact, nor is this."""
    rule: ReportRule


class ActionStanding(NamedTuple):
    """How the listed actions compare, before any report or given one. Figures are in the order of the actions."""

    choices: Mapping[str, tuple[str, ...]]
    """By criterion; an undecided one is left out. `expected` chooses nothing where there are no expectations."""
    ranges: tuple[ExpectedRange, ...] | None
    expected: tuple[Number, ...] | None
    expected_exact: bool
    reason: str | None
    """Why a part is undecided."""


class DecisionReports(NamedTuple):
    labels: Labels
    occurring: Indices
    """Those that can occur when the decision is taken, in declared order."""
    by_interest: Indices
    """The same, with the commonest first of those that leave something to decide."""
    leaves_open: Mask
    """Of each report: whether its outcomes differ in what the loss depends on."""


class DecisionResult(NamedTuple):
    name: str
    kind: DecisionKind
    sense: Literal["loss", "utility"]
    given_task: str | None
    """The task given whose asking all figures are, where being asked can tell something."""
    ignores_asking: bool
    """Whether it names no task, and so is taken in every case, though the tasks are asked selectively."""
    exact: bool
    """Whether the credal set is."""
    reports: DecisionReports
    conducts: tuple[UpdateConduct, ...]
    left_out: tuple[str, ...]
    """The updates that are tables for another task."""
    minimax: MinimaxRule | None
    minimax_reason: str | None
    """Why `minimax` is None."""
    actions: tuple[str, ...] = ()
    before: ActionStanding | None = None
    """For listed actions."""
    given: Mapping[int, ActionStanding] = {}
    """By report, for those that are shown or cheap."""

    @property
    def forecasts(self) -> bool:
        """Whether a rule states probabilities or stakes, where others pick one of several actions at random."""
        return self.kind in ("log", "brier", "kelly")


class DecideResult(NamedTuple):
    decisions: tuple[DecisionResult, ...]
    decision_gates: tuple[DecisionGate, ...]
    assumptions: tuple[str, ...]
