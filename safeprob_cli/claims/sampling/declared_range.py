"""The range that assumptions, rules and the marginal leave a claim whatever the data say. No limit lies outside it."""

import math
from dataclasses import replace

import numpy as np

from safeprob_cli.claims.extremes import reach
from safeprob_cli.claims.lowered import CountedClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Ends
from safeprob_cli.credal.family import CredalFamily
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.events import Asked, Derived, Labelled, Missing, Reported
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import marks

ANYTHING = Ends(-math.inf, math.inf)


def declared_range(question: Question) -> Ends:
    """A file lists only the reports that were seen.

    They give the range if they fit every outcome between them, for statements about outcomes alone.
    """
    try:
        if question.source.projects(question.statement):
            return _of_projection(question)
        return _of_whole_problem(question)
    except UndecidedError:
        return ANYTHING


def _is_of_outcomes(statement: Statement) -> bool:
    return not statement.mentions(Missing, Reported, Asked)


def _of_projection(question: Question) -> Ends:
    """Puts every cell into one report, so that the counts say nothing."""
    assumptions = [own for own in question.spec.assumptions if own.versus is None and _is_of_outcomes(own)]
    if not assumptions or not _is_of_outcomes(question.statement):
        return ANYTHING
    table = question.source.table(question.statement, assumptions)
    named = dict.fromkeys(variable for own in (question.statement, *assumptions) for variable in own.variables)
    axes = [variable for variable in named if isinstance(variable, Labelled | Derived)]
    if len(axes) < len(named) or any(axis not in table.points.codes for axis in axes):
        return ANYTHING
    outcome = row_numbers((table.points.codes[axis] for axis in axes), table.points.size)
    if outcome.max() + 1 < math.prod(len(axis.labels) for axis in axes):
        return ANYTHING
    one = np.ones(1, dtype=np.int64)
    pooled = replace(
        table, points=replace(table.points, report=np.zeros_like(table.cell_report)), weight=one, cases=one
    )
    lowered = CountedClaim(question.statement, pooled, assumptions)
    lower, upper = (lowered.reach(None, sign) for sign in (-1, 1))
    return ANYTHING if lower is None or upper is None else Ends(lower.outer, upper.outer)


def _of_whole_problem(question: Question) -> Ends:
    solver, statement = question.source.solver, question.statement
    problem, is_of_file = solver.problem, question.spec.cases is not None
    if solver.family.spreads:
        return ANYTHING
    pairs = zip(question.spec.assumptions, problem.assumptions, strict=True)
    linear = [lowered for own, lowered in pairs if own.versus is None and (_is_of_outcomes(own) or not is_of_file)]
    if is_of_file:
        unseen = problem.live & ~marks(problem.reports.cell_outcome, problem.outcomes.size)
        if unseen.any() or not _is_of_outcomes(statement):
            return ANYTHING
    credal = CredalFamily(problem._replace(observed=None, assumptions=tuple(linear))).without_bias
    lower, upper = (reach(credal, statement, question.without_bias.claim, sign) for sign in (-1, 1))
    return ANYTHING if lower is None or upper is None else Ends(lower.outer, upper.outer)
