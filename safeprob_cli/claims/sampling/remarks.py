"""How a claim's confidence limits were found, and what makes them as wide as they are."""

from collections.abc import Iterator, Sequence

from safeprob_cli.claims.question import Question
from safeprob_cli.claims.sampling.claim_limits import ClaimLimit
from safeprob_cli.claims.sampling.intervals import LINEARISED, STUDENT, Limit
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import Labelled
from safeprob_cli.model.statements import Contrast, measured_in
from safeprob_cli.numerics.ratios import total

_NOTICEABLE = 0.005
"""A share by which a t limit is wider than the textbook's."""
_HEAVY_SKEW = 3
"""An exponential distribution has a skewness of 2."""


def _sides(ends: Sequence[ClaimLimit]) -> list[Limit]:
    return [side for end in ends for side in end.sides if side.bound is not None]


def method_name(question: Question, ends: Sequence[ClaimLimit]) -> str:
    """By the names that the literature uses."""
    names = sorted({side.method for side in _sides(ends)}) or [LINEARISED]
    name = " and ".join(names)
    if names == [STUDENT] and len(ends[0].sides) > 1 and question.statement.contrast is Contrast.DIFFERENCE:
        name = "Welch's t"
    elif any(len(end.sides) > 1 for end in ends):
        name = f"MOVER from {name}"
    if names == [STUDENT] and not all(side.bound.is_plain for side in _sides(ends) if side.bound is not None):
        name = f"{name} with {LINEARISED}"
    if any(side.widening > _NOTICEABLE for side in _sides(ends)):
        name = f"{name}, widened for skew"
    return name if question.groups == 1 else f"{name}, Bonferroni over {question.groups:,} groups"


def degrees_of_freedom(ends: Sequence[ClaimLimit]) -> float | None:
    """The fewest that a limit rests on."""
    return min((side.degrees_of_freedom for side in _sides(ends) if side.degrees_of_freedom is not None), default=None)


def effective_size(ends: Sequence[ClaimLimit]) -> float | None:
    """Of the sides together, at the end where it is smaller."""
    sizes = [sum(side.effective_size or 0.0 for side in end.sides) for end in ends]
    return min((size for size in sizes if size), default=None)


def remarks_on(question: Question, ends: Sequence[ClaimLimit]) -> Iterator[str]:
    cases, quantity, sides = question.spec.cases, question.statement.quantity, _sides(ends)
    if cases is not None and _may_be_counts(cases):
        yield (
            "Each row counts as one sampled case, whatever its `weight`. If these whole weights say how many "
            "cases a row stands for, name the column under `count`, which narrows the limits."
        )
    averaged = list(dict.fromkeys(measured_in(quantity)))
    if averaged and any(side.driven_by_ends for side in sides):
        names = " and ".join(f"`{variable.name}`" for variable in averaged)
        yield (
            f"The declared ends of {names} drive the limits, which allow for a rare case at either end that a sample "
            "of this size could miss."
        )
        if cases is not None and all(isinstance(variable, Labelled) for variable in averaged):
            yield "A measurement that is declared with `range` gets t limits instead."
    if any(side.skewness > _HEAVY_SKEW for side in sides):
        yield (
            "The values are very skewed, and t limits cannot allow for a rare extreme one that the sample missed. "
            "A claim about a quantile, or about the chance of passing some value, is safer."
        )
    if any(side.sparse_clusters for side in sides):
        yield "Too few clusters show how much they differ, so a limit counts each cluster as one case."


def _may_be_counts(cases: Cases) -> bool:
    """Whether the weights are whole, and would make more cases as counts."""
    design = cases.design
    if design is None or not design.weighted or not design.whole_weights:
        return False
    return total(cases.weight) > cases.scale * total(cases.size)
