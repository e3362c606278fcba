"""How a claim's confidence limits were found, and what makes them as wide as they are."""

from collections.abc import Iterator, Sequence

from safeprob_cli.claims.intervals.limit import ClaimLimit, Limit
from safeprob_cli.claims.intervals.methods import LINEARISED, STUDENT
from safeprob_cli.claims.intervals.mover import WELCH
from safeprob_cli.claims.question import Question
from safeprob_cli.numerics.ratios import total


def summary(limit: Limit) -> Limit:
    """A limit without its influence values, which are as long as the file."""
    bound = limit.bound
    if bound is None or not limit.is_student or (bound.is_plain and not bound.design.is_complex):
        return limit._replace(bound=None)
    return limit._replace(bound=None, method=f"{limit.method} with {LINEARISED}")


def method_name(question: Question, ends: Sequence[ClaimLimit]) -> str:
    """By the names that the literature uses."""
    name = " and ".join(sorted({side.method for end in ends for side in end.sides}))
    joints = {end.joined_by for end in ends} - {""}
    if joints == {WELCH}:
        name = name.replace(STUDENT, WELCH)
    elif joints:
        name = f"{' and '.join(sorted(joints - {WELCH}))} from {name}"
    if question.spec.any_looks:
        name += ", at any number of looks"
    return name if question.shares == 1 else f"{name}, Bonferroni over {question.shares:,} groups"


def degrees_of_freedom(ends: Sequence[ClaimLimit]) -> float | None:
    """The fewest that a limit rests on."""
    return _least([side.degrees_of_freedom for end in ends for side in end.sides])


def effective_size(ends: Sequence[ClaimLimit]) -> float | None:
    """Of the sides together, at the end where it is smaller."""
    return _least([sum(side.effective_size or 0.0 for side in end.sides) or None for end in ends])


def _least(values: Sequence[float | None]) -> float | None:
    least = min((value for value in values if value is not None), default=None)
    return None if least is None else float(f"{least:.6g}")


def remarks_on(question: Question, ends: Sequence[ClaimLimit]) -> Iterator[str]:
    cases = question.spec.cases
    has_whole_weights = cases and cases.design and cases.design.weighted and cases.design.whole_weights
    if cases is not None and has_whole_weights and total(cases.weight) > cases.scale * total(cases.size):
        yield (
            "Each row counts as one sampled case, whatever its `weight`. If these whole weights say how many "
            "cases a row stands for, name the column under `count`, which narrows the limits."
        )
    yield from dict.fromkeys(remark for end in ends for side in end.sides for remark in side.remarks)
