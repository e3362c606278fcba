"""The one driver: each claim's bounds, its verdict, and the figures to set beside them."""

import contextlib
from dataclasses import replace

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.bounds.span import Extreme
from safeprob_cli.claims.estimates import estimate, has_free_gap, with_case_counts
from safeprob_cli.claims.groups import Group
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimCounterexample, ClaimResult, ClaimVerdict, Fit, Interval
from safeprob_cli.claims.routes import Routes
from safeprob_cli.claims.sensitivity import with_sensitivity
from safeprob_cli.claims.settlement import find_settlement
from safeprob_cli.claims.thresholds import all_meet
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Faults, InputError, UndecidedError, refuse
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import Gains
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.model.statements import Statement, quantity_in_words, scale_in_words
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Mask, as_float


def answer_claims(
    spec: CompiledSpec, solver: ProblemSolver | None, detail: Detail
) -> tuple[list[ClaimResult], Fit | None]:
    """A result for each claim or group and, under `confidence`, the fit of the assumptions by name.

    `solver` is that of the whole problem, if one was made. A graph without data only says what its claims are.
    Raises InputError if the assumptions leave no member, or a claim is about cases that can never happen.
    """
    if spec.cases is None and spec.named is not None:
        return [described(Group(statement)) for statement in spec.claims], None
    routes, results = Routes(spec, solver), []
    with Faults() as faults:
        for statement in spec.claims:
            with faults.catch():
                results += _answer_groups(routes, statement, 1, detail)
    return results, routes.fit()


def answer_verdicts(routes: Routes, statement: Statement, shares: int = 1) -> list[ClaimResult]:
    """The bounds, limits and verdict of a claim that an update makes, or of each of its groups."""
    return _answer_groups(routes, statement, shares, Detail(verdict_only=True))


def _answer_groups(routes: Routes, statement: Statement, shares: int, detail: Detail) -> list[ClaimResult]:
    results = []
    try:
        for group, question in routes.questions(statement, shares):
            announce(group.statement.name)
            results.append(answer(question, group, detail))
    except UndecidedError as error:
        results.append(_undecided(described(Group(statement)), str(error)))
    return results


def answer(question: Question, group: Group, detail: Detail) -> ClaimResult:
    """Where some assumptions are out of reach, the claim is answered without them, which can only widen its bounds."""
    result = _answer(question, described(group), detail)
    if result.reason is not None and question.relaxed is not None:
        result = _as_outer(_answer(question.relaxed, described(group), detail), result, question)
    if question.spec.cases is not None and question.spec.cases.questions:
        questions = " ".join(question.spec.cases.questions).rstrip(".")
        return _undecided(result, f"the rows may not be what the spec takes them for. {questions}")
    return result


def described(group: Group) -> ClaimResult:
    """A result that says what the claim is, and as yet nothing of its answer."""
    statement = group.statement
    return ClaimResult(
        name=statement.name,
        path=statement.path,
        quantity=quantity_in_words(statement),
        scale=scale_in_words(statement),
        kind=statement.quantity.kind,
        contrast=None if statement.versus is None else statement.contrast,
        thresholds=statement.thresholds,
        labels=statement.quantity.labels,
        standardised=tuple(variable.name for variable in statement.standardise),
        variables=tuple(variable.name for variable in statement.variables),
        group=group.labels,
    )


def _undecided(result: ClaimResult, reason: str) -> ClaimResult:
    return replace(result, verdict=ClaimVerdict.UNDECIDED if result.thresholds else None, reason=reason)


def _answer(question: Question, result: ClaimResult, detail: Detail) -> ClaimResult:
    result = replace(result, needs_limits=question.spec.confidence is not None)
    result = replace(result, ignores_bias=(question.relaxed or question).ignores_bias)
    try:
        result = _with_data_alone(question.relaxed or question, result)
        result = _with_bounds(question, result, detail)
    except TooManyCellsError as error:
        is_of_fit = question.bias is not None and result.cases is not None
        return _undecided(result, f"{error}{'; list fewer variables under `observed.adjust`' if is_of_fit else ''}")
    except UndecidedError as error:
        return _undecided(result, str(error))
    if result.bounds is None:
        return result
    if detail.verdict_only and question.bias is None:
        return with_sensitivity(question, result, detail)
    result = replace(result, at_random=estimate(question))
    with contextlib.suppress(UndecidedError):
        if question.at_random is not None:
            unseen = question.source.unseen(question.at_random.table)
            result = replace(result, unseen=unseen, unbound=any(map(has_free_gap, question.under_bias.claims)))
    if question.spec.named is not None:
        result = replace(result, identified=_is_identified(question, result))
    return with_sensitivity(question, result, detail)


def _as_outer(relaxed: ClaimResult, full: ClaimResult, question: Question) -> ClaimResult:
    """What breaks a claim under fewer assumptions need not meet them all."""
    lacks_witness = relaxed.verdict is ClaimVerdict.UNPROVEN and relaxed.confidence is None
    if relaxed.reason is not None or (lacks_witness and not relaxed.given_may_be_empty):
        return full
    left_out = "`assume`" if question.spec.named is None else "the assumptions by name"
    remarks = (*relaxed.remarks, f"It is answered without {left_out}: {full.reason}.")
    return replace(relaxed, sharp=False, identified=None, counterexample=None, settlement=None, remarks=remarks)


def _with_data_alone(question: Question, result: ClaimResult) -> ClaimResult:
    """The counts of cases, the complete-case figure, and the bounds without assumptions."""
    if question.data_alone is None:
        return result
    result, found = with_case_counts(question.data_alone, result), question.worst_case
    if found is None:
        return result
    holds = found.verdict is ClaimVerdict.HOLDS and not question.data_alone.may_be_empty(None)
    result = replace(result, worst_case=found.interval, worst_case_holds=holds)
    with contextlib.suppress(EmptyError):
        if question.spec.named is not None and (found := question.without_bias.bounds(None)) is not None:
            result = replace(result, without_assumptions=found.interval)
    return result


def _with_bounds(question: Question, result: ClaimResult, detail: Detail) -> ClaimResult:
    """The bounds, their verdict and a counterexample. Raises InputError if what is given can never happen."""
    found, span = question.bounds, question.at(question.bias)
    unproven = ClaimVerdict.UNPROVEN if result.thresholds else None
    if found is None:
        if not (result.group or detail.verdict_only or question.source.is_file):
            raise _never_happens(span.claims[0], question)
        return replace(result, verdict=unproven, given_may_be_empty=True)

    remarks = tuple(dict.fromkeys(remark for claim in span.claims for remark in claim.remarks))
    result = replace(result, bounds=found.interval, sharp=found.sharp, verdict=found.verdict, remarks=remarks)
    if question.source.has_counts and span.may_be_empty(question.bias):
        result = replace(result, verdict=unproven, given_may_be_empty=True)
    if result.verdict is ClaimVerdict.UNDECIDED:
        outer = "its bounds are outer ones, and no filling of the gaps was found that breaks it"
        result = replace(result, reason="its bound lies within rounding of the threshold" if found.sharp else outer)
    if found.breach is None or detail.verdict_only or question.statement.quantity.is_ranked:
        return result
    result = _with_counterexample(question, found.breach, result, exact=found.exact, brief=detail.brief)
    if result.counterexample is not None and result.verdict is ClaimVerdict.UNPROVEN and question.relaxed is None:
        result = replace(result, settlement=find_settlement(question))
    return result


def _with_counterexample(
    question: Question, breach: Extreme, result: ClaimResult, *, exact: bool, brief: bool
) -> ClaimResult:
    claim, value, witness = breach.claim, breach.reach.inner, breach.reach.witness()
    if claim.estimand.is_quotient:
        attained = claim.reduced.value(witness.value)
        if attained is None or all_meet(result.thresholds, Interval(attained, attained)):
            return replace(result, remarks=(*result.remarks, "Its divisor can be 0, so the data do not limit it."))
        value = attained
    focus = _reports_that_matter(claim, question.source.has_counts)
    mechanism, joint = question.source.describe(claim, claim.on_table(witness), focus, exact=exact, brief=brief)
    return replace(result, counterexample=ClaimCounterexample(value if exact else as_float(value), mechanism, joint))


def _reports_that_matter(claim: LoweredClaim, has_counts: bool) -> Mask:
    """With data, those whose outcomes differ for the claim. Otherwise those that it is given, or else is about."""
    table, side = claim.table, claim.claim.quantity
    if has_counts:
        return np.asarray(np.any([table.varies(gains) for gains in claim.claim.coefficients], axis=0))

    def reports_in(function: Gains) -> Mask:
        return table.reports_with(np.any([gains != 0 for gains in function.values()], axis=0))

    given = reports_in(side.denominator)
    return reports_in(side.numerator) if given.all() else given


def _never_happens(claim: LoweredClaim, question: Question) -> InputError:
    path = question.statement.path
    if question.statement.quantity.kind == "f1":
        return refuse("no case that is given can be predicted or actual, so F1 is undefined", path)
    key = "versus" if claim.credal(question.bias).greatest(claim.reduced.lowered.quantity.denominator) else "given"
    return refuse("this can never happen, so nothing can be conditioned on it", (*path, key))


def _is_identified(question: Question, result: ClaimResult) -> bool | None:
    """Whether the assumptions leave one value. None where outer bounds do not tell."""
    assert result.bounds is not None
    is_at_random = question.bias == 1 and result.at_random.value is not None and not result.unbound
    if is_at_random or result.bounds.lower == result.bounds.upper:
        return not result.given_may_be_empty
    return False if result.sharp else None
