"""Why a forecast, or a decision that follows it, is not safe, and what would settle it."""

from collections.abc import Iterator, Sequence

from safeprob_cli.claims.forecasts.result import DecisionResult, ForecastResult, JudgedGate, verdict_of, worst_claim
from safeprob_cli.claims.result import ClaimResult, ClaimVerdict
from safeprob_cli.claims.thresholds import all_meet, none_meets
from safeprob_cli.commands.shared.claim_figures import ClaimFigures
from safeprob_cli.labels import assignment_text, mention
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.model.words import number_in_words
from safeprob_cli.report.view import View, listing

_OVER_ALL_CASES = {
    Verdict.SAFE: "Over all cases it is safe, so it is wrong only where it is consulted.",
    Verdict.UNSAFE: "It is unsafe over all cases too, and not only where it is consulted.",
}


def settled_by(claim: ClaimResult) -> str | None:
    """What an unproven claim lacks. More cases narrow its limits towards its bounds, and only labels narrow those."""
    if claim.verdict is not ClaimVerdict.UNPROVEN:
        return None
    bounds = claim.bounds
    if bounds is None or not claim.incomplete:
        return "more cases"
    if claim.given_may_be_empty or not (all_meet(claim.thresholds, bounds) or none_meets(claim.thresholds, bounds)):
        return "more labels"
    is_mostly_filled_in = claim.cases is not None and 2 * claim.incomplete > claim.cases
    return "more labels" if is_mostly_filled_in else "more cases"


def _advice(claim: ClaimResult) -> Iterator[str]:
    if claim.reason is not None:
        yield f"It is undecided: {claim.reason}."
    elif claim.given_may_be_empty:
        yield "No case is known to be there."
    if remedy := settled_by(claim):
        yield f"{remedy.capitalize()} could settle it."


def error_text(result: ForecastResult, claims: Sequence[ClaimResult], view: View) -> str:
    """On the worst of some claims about a forecast's error."""
    claim = worst_claim(claims)
    place = "Over all bands together" if claim is result.average else f"In the worst band, {claim.name}"
    if claim.group:
        place = f"Given {mention(assignment_text(claim.group))}"
    sentences = list(_advice(claim))
    if claim.deciding.lower is not None:
        error = ClaimFigures(claim, view).interval(claim.deciding_interval, marked=False)
        against = f"against a tolerance of {number_in_words(result.tolerance)}"
        sentences.insert(0, f"{place}, the rate less the forecast is {error}, {against}.")
    elif claim.given_may_be_empty:
        sentences.insert(0, f"{place}, there is nothing to judge.")
    return " ".join(sentences)


def verdict_text(result: ForecastResult, view: View) -> str:
    """For a forecast that is not safe: where, and what is still true of it."""
    sentences = [error_text(result, result.errors, view)]
    if result.over_all_cases is not None:
        unknown = "Over all cases it is unproven, so it may be wrong only where it is consulted."
        sentences.append(_OVER_ALL_CASES.get(result.over_all_cases, unknown))
    if result.safe_merging:
        bands = listing([band.error.name for band in result.safe_merging], most=len(result.safe_merging))
        sentences.append(f"The finest safe merging is {bands}: there, rely only on each band's mean forecast.")
    elif verdict_of(result.average) is Verdict.SAFE:
        sentences.append("It is still right_on_average.")
    elif result.safe_merging is not None:
        sentences.append("No merging of its bands is safe.")
    return " ".join(sentences)


def decision_text(result: DecisionResult, view: View) -> str:
    """Its promise and its yield in these cases, and why that gives its verdict."""
    sentences = []
    if result.promised.bounds is not None and result.yielded.bounds is not None:
        promised, yielded = (ClaimFigures(own, view).interval(own.bounds) for own in (result.promised, result.yielded))
        sentences.append(f"Acting on each forecast promises a loss of {promised} a case, and loses {yielded}.")
    if result.verdict is Verdict.CONSERVATIVE:
        sentences.append("It does no worse than it promises, but may do better by more than the tolerance allows.")
    elif not result.overrun.holds and result.overrun.deciding.lower is not None:
        overrun = ClaimFigures(result.overrun, view).interval(result.overrun.deciding_interval, marked=False)
        sentences.append(f"Its shortfall, less what the tolerance allows, is {overrun}, and must not be above 0.")
    return " ".join([*sentences, *_advice(result.overrun)])


def forecast_reason(judged: JudgedGate, view: View) -> str:
    """What a gate that did not pass ran into."""
    result = judged.result
    if isinstance(result, DecisionResult):
        return decision_text(result, view)
    is_on_bands = judged.claims[0] is result.errors[0] and result.verdict is not Verdict.SAFE
    text = verdict_text(result, view) if is_on_bands else error_text(result, judged.claims, view)
    return f"The task is {mention(result.task)}. {text}"
