"""`observed`: counts by report, or a data file."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, ClassVar, Literal

from safeprob_cli.errors import refuse
from safeprob_cli.labels import fold
from safeprob_cli.model.missingness import DropoutMethod
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.data_file import ObservedRows
from safeprob_cli.spec.validation import ReadBy, Section, Word, by_one_key
from safeprob_cli.spec.values import NOT_EMPTY, Named, Names, NonNegative, NumberShape, Text


def _confidence(node: Node) -> Fraction | None:
    if isinstance(node, str) and fold(node) == "none":
        return None
    level = numbers.level(node)
    if level <= Fraction(1, 2):
        hint = "write the level and not the chance to err: 0.95, not 0.05"
        raise refuse("a `confidence` must be above 0.5", (), hint)
    return level


class ObservedOptions(Section):
    """The keys that go with counts and with a file alike."""

    smoothing: NonNegative = Fraction(0)
    """Complete cases added to every outcome. They shape the predictions of updates, and nothing else."""
    confidence: Annotated[Fraction | None, ReadBy(NumberShape | Literal["none"], _confidence)] = None
    """Widen each claim's bounds for sampling error at this level, and gate on those. `none` does not."""
    looks: Annotated[Literal["one", "any"], Word("number of looks")] = "one"
    """With `any`, the limits hold at every size of a growing sample at once, so a gate may be rerun at will."""


class ObservedCounts(ObservedOptions):
    MISPLACED: ClassVar[Mapping[str, tuple[str, str]]] = {
        "adjust": ("`adjust` needs a data file", 'beside `counts`, "at random" conditions on every variable'),
    }

    counts: Named[NonNegative]
    """How often each report was seen."""

    def check(self) -> None:
        is_sample = self.confidence is not None or self.looks == "any"
        if is_sample and any(count.denominator != 1 for count in self.counts.values()):
            hint = "weights do not say how many cases there were; give whole counts, or drop `confidence`"
            raise refuse("`confidence` needs counts, and these are not whole", ("confidence",), hint)


class DropoutsEntry(Section):
    method: Annotated[DropoutMethod, Word("method")]
    """How the means of the visits after a case's last one follow those of the reference arm."""
    reference: Annotated[Named[Text], NOT_EMPTY]
    """The label that makes the reference arm, as in {arm: placebo}."""
    visits: Names
    """The numbers that were measured at the visits, in order of time."""


class ObservedFile(ObservedOptions, ObservedRows):
    """A data file, whose distinct rows are the reports."""

    adjust: Names | None = None
    """What "at random" conditions on, beside a claim's own variables. Without it, both none and all are tried."""
    dropouts: DropoutsEntry | None = None
    """Reference-based imputation, in place of missing at random. It implies `bias: 1` unless a `bias` is given."""


_FORMS = by_one_key({"counts": ObservedCounts, "file": ObservedFile}, "`counts` or `file`")
ObservedSection = Annotated[ObservedCounts | ObservedFile, _FORMS]
