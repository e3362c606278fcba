"""The usual t limits, for the mean of a number that the graph makes missing at random.

A number has about one case a value, where the profile likelihood is far wider than it need be. If its gap is
independent of all else given variables that are always seen, then `bias: 1` given those variables holds too.
"""

from dataclasses import replace
from fractions import Fraction

from safeprob_cli.claims.answer import answer
from safeprob_cli.claims.groups import Group
from safeprob_cli.claims.independence.recording import Recording
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ConfidenceLimits, Ends
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.events import Derived, Labelled, Missing, Numeric, declared_behind, variables_of
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.statements import Mean, Statement


def standardised_limits(
    question: Question, named: NamedAssumptions, recording: Recording, bounds: Ends
) -> ConfidenceLimits | None:
    """Limits that contain `bounds`, those at the best fit. None where they do not apply.

    That includes a stratum with gaps and no complete case, whose values are free.
    """
    causes = _causes_at_random(question.statement, named, recording)
    if causes is None or question.spec.assumptions or bounds.lower != bounds.upper:
        return None
    source = CellSource(question.spec._replace(bias=Fraction(1), adjust=causes))
    statement = replace(question.statement, thresholds={})
    found = answer(Question(source, statement, question.groups), Group(statement), Detail())
    limits = found.confidence
    if limits is None or found.unbound or not found.at_random.determined:
        return None
    lower, upper = min(limits.lower, bounds.lower), max(limits.upper, bounds.upper)
    return limits._replace(lower=lower, upper=upper, estimate=None, complete_cases=None)


def _causes_at_random(
    statement: Statement, named: NamedAssumptions, recording: Recording
) -> tuple[Labelled | Derived, ...] | None:
    """Those of the gap in a mean's number, if they and the claim's conditions are seen in every case."""
    quantity = statement.quantity
    if not isinstance(quantity, Mean) or not isinstance(quantity.variable, Numeric) or statement.mentions(Missing):
        return None
    if named.errors or named.derived_columns or named.independences or recording.has_intervals(quantity.variable):
        return None
    entries = [entry.values for entry in named.graph if entry.variable == quantity.variable and not entry.gaps]
    entries += [named.pattern.values] if named.pattern else []
    if not entries:
        return None
    conditions = [*entries[0], *(variable for side in statement.sides for variable in variables_of(side))]
    declared = [own for variable in conditions for own in declared_behind(variable)]
    if quantity.variable in declared or not all(map(recording.is_always_seen, declared)):
        return None
    return tuple(cause for cause in entries[0] if not isinstance(cause, Numeric))
