"""The marginal of greatest entropy (Jaynes, 1957): proved where it is rational, and certified otherwise.

Floats propose and exact linear programs decide. A member p is the answer just when no member has a greater
mean of -log p than p itself has.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_ENTROPY_ERROR, MAX_ENTROPY_PROOF_SIZE
from safeprob_cli.numerics.indexing import places_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.optimise.game import ForecastGame
from safeprob_cli.numerics.optimise.game_newton import saddle_points
from safeprob_cli.numerics.optimise.logarithms import coprime_basis, enclosing_logs
from safeprob_cli.numerics.ratios import Indices, over_common

_SNAP_DENOMINATOR = 10**7
_LEAST_CHANCE = 1e-300


class MostEvenMarginal(NamedTuple):
    """Each outcome's probability is its weight over the sum of the weights."""

    weights: list[int]
    exact: bool


class _OutcomePolytope(NamedTuple):
    """A polytope, and the columns of each outcome."""

    polytope: Polytope
    program: LinearProgram
    cells: list[list[int]]


def max_entropy(polytope: Polytope, column_outcome: Indices, outcomes: int) -> MostEvenMarginal:
    """The marginal of greatest entropy among a polytope's points. Raises UndecidedError without a certificate.

    Column j adds to outcome `column_outcome[j]`, or to none at -1. Those that add must sum to 1.
    """
    cells = places_of(column_outcome, outcomes)
    members = _OutcomePolytope(polytope, LinearProgram(polytope), cells)
    inner = _widest_marginal(members)
    support = [outcome for outcome, mass in enumerate(inner) if mass]
    members = members._replace(cells=[cells[outcome] for outcome in support])
    found = _solve(members, log_marginals(polytope, members.cells), [mass for mass in inner if mass])
    weight = dict(zip(support, found.weights, strict=True))
    return MostEvenMarginal([weight.get(outcome, 0) for outcome in range(outcomes)], found.exact)


def log_marginals(polytope: Polytope, cells: list[list[int]]) -> Iterator[list[float]]:
    """Candidates in floats for the outcomes with these columns. Entropy is the value of a log game with one report."""
    entry = np.full(polytope.columns, -1)
    for outcome, own in enumerate(cells):
        entry[own] = outcome
    ones = np.ones(len(cells), dtype=np.int64)
    game = ForecastGame(polytope, entry, report=np.zeros_like(ones), copies=ones, offset=np.zeros(len(cells)))
    for _, chances in saddle_points(game, Loss.LOG, may_hurry=False):
        yield np.log(np.maximum(chances, _LEAST_CHANCE)).tolist()


def _solve(members: _OutcomePolytope, guesses: Iterable[list[float]], inner: list[Fraction]) -> MostEvenMarginal:
    """From the logarithms that floats found: a rational member if one is proved best, else those if certified."""
    for logs in guesses:
        for candidate in _rational_members(members, logs, inner):
            if all(candidate) and _is_greatest(members, candidate):
                return MostEvenMarginal(_weights(candidate), True)
        if _divergence_bound(members, logs) <= 2 * MAX_ENTROPY_ERROR**2:  # Pinsker's inequality
            return MostEvenMarginal(_weights([Fraction(math.exp(log)) for log in logs]), False)
    raise UndecidedError(f"the marginal of greatest entropy could not be found to within {MAX_ENTROPY_ERROR:g}")


def _widest_marginal(members: _OutcomePolytope) -> list[Fraction]:
    """A member's marginal that is positive wherever any member's is: the mean of a few."""
    found: list[list[Fraction]] = []
    unseen = set(range(len(members.cells)))
    while unseen:
        most = members.program.maximize({j: 1 for outcome in unseen for j in members.cells[outcome]})
        if not most.value:
            break
        # A vertex favours few outcomes, so also ask for a small share of that mass for each of them.
        share, start = most.value / (1024 * len(unseen)), members.polytope.columns
        shortfalls = dict(enumerate(sorted(unseen), start))
        rows = [Row(dict.fromkeys([*members.cells[o], j], 1), share, None) for j, o in shortfalls.items()]
        wider = LinearProgram(Polytope(start + len(unseen), [*members.polytope.rows, *rows]))
        for optimum in most, wider.maximize(dict.fromkeys(shortfalls, -1)):
            found.append(_masses(members.cells, optimum.point))
            unseen = {outcome for outcome in unseen if not found[-1][outcome]}
    return [sum(masses, Fraction(0)) / len(found) for masses in zip(*found, strict=True)]


def _rational_members(members: _OutcomePolytope, logs: list[float], inner: list[Fraction]) -> Iterator[list[Fraction]]:
    """Members' marginals that may be the answer exactly."""
    masses = [math.exp(log) for log in logs]
    snapped = [Fraction(mass).limit_denominator(_SNAP_DENOMINATOR) for mass in masses]
    if all(snapped) and _close(snapped, masses) and sum(snapped) == 1:
        rows = [Row(dict.fromkeys(own, 1), p, p) for own, p in zip(members.cells, snapped, strict=True)]
        if _best(members, rows, [0] * len(logs)):
            yield snapped
    # Long fractions cannot be read off floats, but which outcomes tie can, and often that fixes the rest.
    order = sorted(range(len(logs)), key=logs.__getitem__)
    ties = [
        Row(dict.fromkeys(members.cells[a], 1) | dict.fromkeys(members.cells[b], -1), 0, 0)
        for a, b in pairwise(order)
        if logs[b] - logs[a] < 1e-10 or masses[b] < 1e-25
    ]
    for candidate in _best(members, ties, [-Fraction(log) for log in logs]), inner:
        if candidate and _close(candidate, masses):
            yield candidate


def _close(exact: list[Fraction], masses: list[float]) -> bool:
    return all(abs(float(p) - mass) < 1e-9 for p, mass in zip(exact, masses, strict=True))


def _is_greatest(members: _OutcomePolytope, marginal: list[Fraction]) -> bool:
    """Whether a member's marginal is proved to have the least mean of its own logarithm."""
    weights = _weights(_levelled(members, marginal))
    basis = coprime_basis(weights, MAX_ENTROPY_PROOF_SIZE // max(members.polytope.columns, 1000))
    if basis is None:
        return False
    for log in enclosing_logs(set(weights), basis):
        gains = [-log[weight] for weight in weights]
        if members.program.maximize(_spread(members, gains)).value != _mean(gains, marginal):
            return False
    return True


def _levelled(members: _OutcomePolytope, marginal: list[Fraction]) -> list[Fraction]:
    """A stand-in for the marginal inside the logarithm, with fewer distinct values where that is sound.

    If rows on single outcomes are all that keep them from one common level, the level will do for them all:
    each such row already makes its own outcome's term as small as it can be.
    """
    outcome_of = {frozenset(own): outcome for outcome, own in enumerate(members.cells)}
    floored, capped = set(), set()
    for terms, low, high in members.polytope.rows:
        outcome = outcome_of.get(frozenset(terms))
        factors = set(terms.values())
        if outcome is None or len(factors) != 1 or min(factors) <= 0:
            continue
        attained = min(factors) * marginal[outcome]
        if low == attained:
            floored.add(outcome)
        if high == attained:
            capped.add(outcome)
    level = max((p for outcome, p in enumerate(marginal) if outcome not in floored), default=min(marginal))
    if all(p >= level or outcome in capped for outcome, p in enumerate(marginal)):
        return [level] * len(marginal)
    return marginal


def _divergence_bound(members: _OutcomePolytope, logs: list[float]) -> float:
    """An upper bound on KL(p* || q), for the true answer p* and q proportional to exp(logs).

    Every p has entropy E_p[-log q] - KL(p || q). As p* has at least the entropy of a member p near q,
    KL(p* || q) <= KL(p || q) + max E[-log q] - E_p[-log q]. The last two terms are the Frank-Wolfe gap.
    """
    # Raising q by a negligible mass keeps the gap from hanging on the last digits of tiny probabilities.
    logs = [math.log(math.exp(log) + 1e-15 / len(logs)) for log in logs]
    masses = [Fraction(math.exp(log)) for log in logs]
    whole, gains = sum(masses, Fraction(0)), [-Fraction(log) for log in logs]
    if abs(float(whole) - 1) > MAX_ENTROPY_ERROR:
        return math.inf
    # The member p is sought in a tight box around q, and then in a wider one.
    for relative, absolute in (2**30, 2**49 * len(logs)), (2**24, 2**48):
        radii = [q / relative + Fraction(1, absolute) for q in masses]
        box = zip(members.cells, masses, radii, strict=True)
        near = _best(members, [Row(dict.fromkeys(own, 1), q - r, q + r) for own, q, r in box], gains)
        if near:
            gap = members.program.maximize(_spread(members, gains)).value - _mean(gains, near)
            return float(gap) + sum(_divergence(p, q / whole) for p, q in zip(near, masses, strict=True))
    return math.inf


def _divergence(p: Fraction, q: Fraction) -> float:
    """An upper bound on p log(p / q) - p + q that does not cancel in floats."""
    if p < 2 * q:
        return float((p - q) ** 2 / q)
    return float(p * math.floor(p / q).bit_length())


def _best(members: _OutcomePolytope, rows: list[Row], gains: Sequence[Rational]) -> list[Fraction] | None:
    """The marginal with the greatest mean gain among the members that meet `rows`, if any does."""
    program = LinearProgram(Polytope(members.polytope.columns, [*members.polytope.rows, *rows]))
    try:
        return _masses(members.cells, program.maximize(_spread(members, gains)).point)
    except InfeasibleError:
        return None


def _spread(members: _OutcomePolytope, gains: Sequence[Rational]) -> dict[int, Rational]:
    """Gains by outcome, as an objective by column."""
    return {j: gain for own, gain in zip(members.cells, gains, strict=True) for j in own}


def _masses(cells: list[list[int]], point: dict[int, Fraction]) -> list[Fraction]:
    return [sum((point[j] for j in own if j in point), Fraction(0)) for own in cells]


def _mean(gains: Iterable[Rational], marginal: list[Fraction]) -> Rational:
    return sum(gain * p for gain, p in zip(gains, marginal, strict=True))


def _weights(masses: list[Fraction]) -> list[int]:
    weights: list[int] = over_common(masses)[0].tolist()
    common = math.gcd(*weights)
    return [weight // common for weight in weights]
