"""Answers a spec's claims: their bounds, their verdicts, and the figures to set beside them."""

import contextlib
from dataclasses import replace

from safeprob_cli.claims.bounds import ClaimBounds, find_bounds, relaxes_agreement
from safeprob_cli.claims.counterexample import counterexample
from safeprob_cli.claims.estimates import count_cases, estimate
from safeprob_cli.claims.groups import Group, groups_of
from safeprob_cli.claims.lowered import CountedClaim, LoweredClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, ClaimVerdict, Ends, QuantityKind
from safeprob_cli.claims.settlement import find_settlement
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.claims.thresholds import all_meet, verdict_on
from safeprob_cli.claims.tipping import bias_curve, find_tipping
from safeprob_cli.claims.values import claim_value
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.solver import ProblemSolver, checked_credal_set
from safeprob_cli.errors import Faults, InputError, UndecidedError, refuse
from safeprob_cli.limits.claims import MAX_UNSEEN_NAMES
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.lowering import ranked_labels
from safeprob_cli.model.mechanism import FirstNames
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.model.statements import F1, Contrast, Mean, Paired, Probability, Quantile
from safeprob_cli.model.words import quantity_in_words, scale_in_words
from safeprob_cli.numerics.ratios import as_float

_KINDS: dict[type, QuantityKind] = {
    Probability: "probability",
    Mean: "mean",
    Quantile: "quantile",
    F1: "f1",
    Paired: "paired",
}


def answer_claims(
    spec: CompiledSpec, solver: ProblemSolver | None, detail: Detail, progress: Progress
) -> list[ClaimResult]:
    """One result for each claim, or for each of its groups. `solver` is that of the whole problem, if one was made.

    Raises InputError if the assumptions leave no member, or a claim is about cases that can never happen.
    """
    source, faults, results = CellSource(spec, solver), Faults(), []
    for statement in spec.claims:
        with faults.catch():
            try:
                groups = groups_of(source, statement)
            except UndecidedError as error:
                results.append(undecided(described(Group(statement)), str(error)))
                continue
            for group in groups:
                progress(group.statement.name)
                results.append(answer(Question(source, group.statement, len(groups)), group, detail))
    faults.settle()
    return results


def answer(question: Question, group: Group, detail: Detail) -> ClaimResult:
    result = described(group)
    try:
        result = with_data_alone(question, result)
        result = _with_bounds(question, result, detail)
    except TooManyCellsError as error:
        is_of_fit = question.spec.bias is not None and result.cases is not None
        hint = "; list fewer variables under `observed.adjust`" if is_of_fit else ""
        return undecided(result, f"{error}{hint}")
    except UndecidedError as error:
        return undecided(result, str(error))
    if result.bounds is None:
        return result
    result = replace(result, at_random=estimate(question), tipping=find_tipping(question))
    if result.verdict is ClaimVerdict.UNDECIDED and result.tipping is not None and result.tipping.status == "always":
        result = replace(result, verdict=ClaimVerdict.HOLDS, reason=None)  # Rounded odds then make no difference.
    with contextlib.suppress(UndecidedError):
        result = _with_unseen(question, result)
    if question.spec.confidence is not None:
        result = _with_confidence(question, result)
    return _with_curve(question, result) if detail.charts else result


def described(group: Group) -> ClaimResult:
    """A result that says what the claim is, and as yet nothing of its answer."""
    statement = group.statement
    return ClaimResult(
        name=statement.name,
        path=statement.path,
        quantity=quantity_in_words(statement),
        scale=scale_in_words(statement),
        kind=_KINDS[type(statement.quantity)],
        remarks=group.remarks,
        contrast=None if statement.versus is None else statement.contrast,
        thresholds=statement.thresholds,
        labels=ranked_labels(statement.quantity),
        group=group.labels,
    )


def undecided(result: ClaimResult, reason: str) -> ClaimResult:
    """With the reason, and with that verdict if the claim has thresholds."""
    return replace(result, verdict=ClaimVerdict.UNDECIDED if result.thresholds else None, reason=reason)


def with_data_alone(question: Question, result: ClaimResult) -> ClaimResult:
    """The counts of cases, the complete-case figure and the worst-case bounds."""
    lowered = question.data_alone
    if lowered is None:
        return result
    result = replace(result, **count_cases(lowered)._asdict())
    found = question.worst_case
    if found is None:
        return result
    holds = found.verdict is ClaimVerdict.HOLDS and not lowered.may_be_empty(None)
    return replace(result, worst_case=found.ends, worst_case_holds=holds)


def _with_bounds(question: Question, result: ClaimResult, detail: Detail) -> ClaimResult:
    bias = question.spec.bias
    lowered = _checked_lowering(question)
    if lowered is question.data_alone:
        found = question.worst_case
    else:
        found = find_bounds(lowered, bias, relaxes_agreement([question.statement, *question.spec.assumptions]))
    result = with_found_bounds(question, lowered, found, result, detail)
    if result.counterexample is not None and result.verdict is ClaimVerdict.UNPROVEN:
        result = replace(result, settlement=find_settlement(question))
    return result


def with_found_bounds(
    question: Question, lowered: LoweredClaim, found: ClaimBounds | None, result: ClaimResult, detail: Detail
) -> ClaimResult:
    """The bounds, their verdict and a counterexample. Raises InputError if what is given can never happen."""
    unproven = ClaimVerdict.UNPROVEN if result.thresholds else None
    if found is None:
        if not result.group and not question.source.projects(question.statement):
            raise _never_happens(question, lowered)
        return replace(result, verdict=unproven, given_may_be_empty=True)

    result = replace(result, bounds=found.ends, sharp=found.sharp, verdict=found.verdict)
    if question.source.has_counts() and lowered.may_be_empty(question.spec.bias):
        result = replace(result, verdict=unproven, given_may_be_empty=True)
    if result.verdict is ClaimVerdict.UNDECIDED:
        result = replace(result, reason=_why_undecided(found))
    if found.breach is None:
        return result
    value = found.breach.inner if found.exact else as_float(found.breach.inner)
    witness = found.breach.witness()
    if result.contrast in (Contrast.RATIO, Contrast.ODDS_RATIO):
        attained = claim_value(question.statement, lowered.reduced, witness.value)
        if attained is None or all_meet(result.thresholds, Ends(attained, attained)):
            return replace(result, remarks=(*result.remarks, "Its divisor can be 0, so the data do not limit it."))
        value = attained if found.exact else as_float(attained)
    example = counterexample(question, lowered, witness, value, exact=found.exact, brief=detail.brief)
    return replace(result, counterexample=example)


def _checked_lowering(question: Question) -> LoweredClaim:
    """The claim under the spec's own `bias`. Raises InputError if the assumptions leave no member."""
    bias = question.spec.bias
    if not question.only_counts or not question.spec.assumptions:
        return question.at(bias)
    if question.spec.confidence is not None and question.source.projects(question.statement):
        _check_for_chance(question)
    checked_credal_set(question.without_bias.family, None)
    try:
        question.at(bias).credal(bias)
    except EmptyError:
        from safeprob_cli.credal.conflict import explain_bias

        raise explain_bias(question.under_bias.family) from None
    return question.at(bias)


def _check_for_chance(question: Question) -> None:
    """Raises UndecidedError if the sample breaks the assumptions, though its population need not."""
    bias = question.spec.bias
    try:
        question.without_bias.credal(None)
        question.at(bias).credal(bias)
    except EmptyError:
        from safeprob_cli.claims.independence.chance import may_be_chance

        if may_be_chance(question.spec):
            under = "" if bias is None else " under this `bias`"
            raise UndecidedError(f"the sample breaks an entry of `assume`{under}, perhaps by chance") from None


def _why_undecided(found: ClaimBounds) -> str:
    if found.sharp:
        return "its bound lies within rounding of the threshold"
    return "its bounds are outer ones, and no filling of the gaps was found that breaks it"


def _never_happens(question: Question, lowered: LoweredClaim) -> InputError:
    statement = question.statement
    first_can = lowered.credal(question.spec.bias).greatest(lowered.reduced.quantity.denominator)
    if isinstance(statement.quantity, F1):
        return refuse("no case that is given can be predicted or actual, so F1 is undefined", statement.path)
    key = "versus" if first_can else "given"
    return refuse("this can never happen, so nothing can be conditioned on it", (*statement.path, key))


def _with_unseen(question: Question, result: ClaimResult) -> ClaimResult:
    if not question.source.has_counts():
        return result
    lowered = question.under_bias
    if not isinstance(lowered, CountedClaim) or not question.source.projects(question.statement):
        solver = question.source.solver
        free = solver.family.free
        names = tuple(solver.problem.outcomes.name(outcome) for outcome in free[:MAX_UNSEEN_NAMES].tolist())
        is_unbound = _is_unbound(lowered) if isinstance(lowered, CountedClaim) else bool(len(free))
        return replace(result, unseen=FirstNames(names, len(free)), unbound=is_unbound)
    return replace(result, unseen=question.source.unseen(lowered.table), unbound=_is_unbound(lowered))


def _is_unbound(lowered: CountedClaim) -> bool:
    """Whether a gap that matters to the claim can hide an outcome that `bias` leaves free."""
    table = lowered.table
    functions = lowered.claim.coefficients
    has_free_cell = table.reports_with(lowered.kept & (lowered.odds == 0)) & (table.weight > 0)
    if not has_free_cell.any():
        return False
    return any((table.varies(function, among=lowered.kept) & has_free_cell).any() for function in functions)


def _with_confidence(question: Question, result: ClaimResult) -> ClaimResult:
    """The limits become the deciding interval."""
    from safeprob_cli.claims.sampling.confidence import confidence_limits

    try:
        limits = confidence_limits(question, result)
    except UndecidedError as error:
        if result.holds is False:  # Wider limits would not hold either, but they might not refute.
            return replace(result, verdict=ClaimVerdict.UNPROVEN, reason=str(error))
        return undecided(result, str(error))
    result = replace(result, confidence=limits)
    if not result.thresholds or result.given_may_be_empty:
        return result
    ends = Ends(limits.lower, limits.upper)
    verdict = verdict_on(result.thresholds, ends, ends if result.sharp or result.holds is False else None)
    if verdict is ClaimVerdict.HOLDS and result.verdict is not ClaimVerdict.HOLDS:
        return result
    if verdict is ClaimVerdict.UNDECIDED:
        return undecided(result, result.reason or "its limits rest on outer bounds, which no filling need attain")
    return replace(result, verdict=verdict, reason=None)


def _with_curve(question: Question, result: ClaimResult) -> ClaimResult:
    tippings = [result.tipping, result.confidence and result.confidence.tipping]
    marked = [tipping.bias for tipping in tippings if tipping is not None and tipping.bias is not None]
    if not marked:
        return result
    if question.spec.bias is not None:
        marked.append(float(question.spec.bias))
    return replace(result, curve=bias_curve(question, marked))
