"""Claims: their bounds, whether they hold, and the figures to set beside them."""

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.claims.estimates import Estimates, estimate
from safeprob_cli.claims.statements import allows, both, extreme, question, side_holds
from safeprob_cli.claims.tipping import Tipping, find_tipping
from safeprob_cli.credal.credal_set import combine
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import InputError, UndecidedError, refuse
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float

if TYPE_CHECKING:
    from safeprob_cli.claims.sampling.confidence import Confidence


class Breach(NamedTuple):
    """A member under which a claim is false, and as far from true as it gets."""

    value: Fraction
    member: Member


class Claim(NamedTuple):
    statement: LinearStatement
    lower: Number | None = None
    """A float where it rests on an optimiser, or is the safe end of an enclosure."""
    upper: Number | None = None
    holds: bool | None = None
    reason: str | None = None
    """Why it is undecided."""
    breach: Breach | None = None
    estimates: Estimates = Estimates()
    tipping: Tipping | None = None
    confidence: "Confidence | None" = None
    may_be_empty: bool = False
    """Whether the data allow that no case is among those given."""

    @property
    def exact(self) -> bool:
        return isinstance(self.lower, Fraction) and isinstance(self.upper, Fraction)

    def gate(self) -> Gate:
        found = {True: "holds", False: "fails", None: "undecided"}[self.holds]
        return Gate("claim", self.statement.name, "holds", found, self.holds, self.statement.path)


def answer(solver: ProblemSolver, statement: LinearStatement) -> Claim:
    try:
        claim = _bound(solver, statement)
    except UndecidedError as error:
        return Claim(statement, reason=str(error))
    claim = claim._replace(estimates=estimate(solver, statement), tipping=find_tipping(solver, statement))
    if claim.holds is None and claim.tipping is not None and claim.tipping.status == "always":
        claim = claim._replace(holds=True, reason=None)  # It holds without `bias`, so rounding cannot matter.
    observed = solver.problem.observed
    return claim if observed is None or observed.confidence is None else _widen(solver, claim, observed.confidence)


def _bound(solver: ProblemSolver, statement: LinearStatement) -> Claim:
    asked, ends, breach = question(solver, statement), [], None
    credal = asked.family.declared
    holds: bool | None = True
    for sign in (-1, 1):
        if (found := extreme(credal, asked.statement, sign)) is None:
            raise _never(solver, statement)
        ends.append(found.outer if credal.exact and found.inner == found.outer else as_float(found.outer))
        holds = both(holds, side := side_holds(statement, sign, found, credal.exact))
        if side is False and breach is None:
            breach = Breach(found.inner, asked.whole(found.member))
    reason = "its bound lies within rounding of the threshold" if holds is None else None
    may_be_empty = solver.problem.observed is not None and any(
        not credal.greatest(combine((-1, side.denominator))) for side in asked.statement.averages
    )
    holds = holds if statement.bounds else None
    return Claim(statement, ends[0], ends[1], holds, reason, breach, may_be_empty=may_be_empty)


def _never(solver: ProblemSolver, statement: LinearStatement) -> InputError:
    key = "versus" if solver.credal.greatest(statement.quantity.denominator) else "given"
    return refuse("this can never happen, so nothing can be conditioned on it", (*statement.path, key))


def _widen(solver: ProblemSolver, claim: Claim, level: Fraction) -> Claim:
    from safeprob_cli.claims.sampling.confidence import confidence_limits

    statement = claim.statement
    assert claim.lower is not None and claim.upper is not None
    try:
        limits = confidence_limits(solver, statement, level, claim.lower, claim.upper)
    except UndecidedError as error:
        return claim if claim.holds is False else claim._replace(holds=None, reason=str(error))
    inside = allows(statement, -1, limits.lower) and allows(statement, 1, limits.upper)
    return claim._replace(confidence=limits, holds=both(claim.holds, inside) if statement.bounds else None)
