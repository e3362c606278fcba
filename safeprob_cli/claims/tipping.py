"""How biased the mechanism must be to overturn a claim."""

import math
from fractions import Fraction
from typing import Literal, NamedTuple

from safeprob_cli.claims.statements import both, bound_on, extreme, question, side_holds
from safeprob_cli.credal.credal_set import MAX_WORK, CredalSet
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.credal.reduction import Merged, can_merge
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.numerics.threshold import simplest_between, threshold

MAX_CELLS = 3000
"""Where every bias that is tried needs a linear program of its own."""
_CURVE_POINTS = 24


class Tipping(NamedTuple):
    status: Literal["always", "never", "tips", "undecided"]
    bias: float | None = None
    """The supremum of the biases at which the claim holds."""
    reason: str | None = None


def least_bias(solver: ProblemSolver) -> Fraction | None:
    """The least bias that leaves a member, to nine digits; None if none does."""
    if solver.family.spreads:
        return Fraction(1)
    from safeprob_cli.credal import emptiness

    def search() -> Fraction | None:
        family = Merged(solver.family, []) if can_merge(solver.problem, []) else solver.family
        _check_size(family)
        return emptiness.least_bias(family)

    return solver.remember("least bias", search)


def _check_size(family: CredalFamily) -> None:
    if not family.spreads and family.problem.reports.cells > MAX_CELLS:
        raise UndecidedError(f"a search over `bias` by linear programs takes at most {MAX_CELLS:,} cells")


def holds_on(credal: CredalSet, statement: LinearStatement) -> bool | None:
    """Taking a rounded reference as it stands."""
    holds: bool | None = True
    for sign in (-1, 1):
        bound = bound_on(statement, sign)
        if bound is not None and holds is not False and (found := extreme(credal, statement, sign, bound)):
            holds = both(holds, side_holds(statement, sign, found))
    return holds


def find_tipping(solver: ProblemSolver, statement: LinearStatement) -> Tipping | None:
    """None for a claim without bounds, or where there are no odds for `bias` to bound."""
    if not statement.bounds or not solver.problem.takes_bias:
        return None
    family, statement, _ = question(solver, statement)
    work = 0

    def fails(bias: Fraction) -> bool:
        nonlocal work
        if work > MAX_WORK:
            raise UndecidedError("the search over `bias` reached its limit of work")
        credal = family.credal(bias)
        holds = holds_on(credal, statement)
        work += credal.work
        return holds is False

    try:
        if (always := holds_on(family.without_bias, statement)) is None:
            raise UndecidedError("without `bias` the claim is undecided")
        if always:
            return Tipping("always")
        _check_size(family)
        least = least_bias(solver)
        if least is None or fails(least):
            return Tipping("never")
        found = threshold(fails, least)
    except UndecidedError as error:
        return Tipping("undecided", reason=str(error))
    return Tipping("tips", math.inf if found is None else float(simplest_between(*found)))


def bias_curve(
    solver: ProblemSolver, statement: LinearStatement, tipping: Tipping | None
) -> list[tuple[float, float, float]]:
    """Biases with the claim's lower and upper value at each, to plot. Empty where `bias` does not apply."""
    family, statement, _ = question(solver, statement)
    try:
        _check_size(family)
        least = least_bias(solver) if solver.problem.takes_bias else None
        if least is None:
            return []
        marked = [float(b) for b in (tipping and tipping.bias, solver.problem.message_selector.bias) if b]
        reach = min(max([20.0, *(2 * bias / float(least) for bias in marked if bias < math.inf)]), 1e12)
        steps = [reach ** (step / _CURVE_POINTS) for step in range(_CURVE_POINTS + 1)]
        biases = {least * Fraction(step).limit_denominator(1000) for step in steps}
        biases |= {Fraction(bias) for bias in marked if least < bias < least * reach}
        curve = []
        for bias in sorted(biases):
            credal = family.credal(bias)
            lower, upper = (extreme(credal, statement, sign) for sign in (-1, 1))
            if lower and upper:
                curve.append((float(bias), as_float(lower.outer), as_float(upper.outer)))
        return curve
    except UndecidedError:
        return []
