"""What `safeprob robust` finds, as plain, labelled data."""

from typing import NamedTuple

from safeprob_cli.model.mechanism import JointTable, Mechanism
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.model.space import Grid
from safeprob_cli.model.verdicts import ReportStructure
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios


class RivalLoss(NamedTuple):
    update: str
    value: Number | None
    """Its worst expected loss."""
    reason: str | None = None
    """Why there is no finite value."""


class RcarVector(NamedTuple):
    """Each outcome's chance given any report of it that the worst selector for log loss sends."""

    outcome: Indices
    """Those that are possible, in order."""
    chance: Ratios
    exact: bool


class WorstMember(NamedTuple):
    joint: JointTable
    """Over the cases in which the task is asked."""
    marginal_exact: bool
    has_choice: Mask
    """Of each outcome: whether more than one report is true of it."""
    mixture: bool
    """Whether it may be a mixture of members that is not one itself."""
    mechanism: Mechanism | None
    """What it does to the data, where there are data."""


class BestUpdate(NamedTuple):
    predictions: ReportRule
    """If they are exact, they are proved optimal."""
    certain: Mask
    """Of each report: whether it leaves the task only one value."""
    value: Number
    """The worst expected loss."""
    duality_gap: Number
    may_be_dominated: bool
    worst: WorstMember
    rivals: tuple[RivalLoss, ...]
    rcar: RcarVector | None
    brier_shortfall: float | None
    """How much less Brier loss the worst selectors for log loss force than the worst for Brier loss, where the
    structure leaves that open and it was worked out. It is 0 where the two agree to a millionth."""


class TaskAdvice(NamedTuple):
    task: str
    values: Grid
    selective: bool
    """Whether being asked can tell something, so that losses are over the cases in which the task is asked."""
    classic: bool
    """Whether this is the game that the theorems on RCAR vectors are about."""
    best: BestUpdate | None
    reason: str | None = None
    """Why `best` is None."""


class RobustResult(NamedTuple):
    loss: Loss
    structure: ReportStructure
    advice: tuple[TaskAdvice, ...]
