"""What there is to say of a claim beyond its row of the table, and of the assumptions that it rests on."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from safeprob_cli.claims.result import CasesToSettle, ClaimResult, ClaimVerdict, Fit, MeanToSettle, Reading, Settlement
from safeprob_cli.claims.thresholds import all_meet
from safeprob_cli.commands.check.result import Premises
from safeprob_cli.commands.shared.claim_figures import ClaimFigures, bias_text, count_text
from safeprob_cli.commands.shared.layout import mechanism_text
from safeprob_cli.commands.shared.named_words import named_clauses
from safeprob_cli.labels import mention, quote
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import short
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.report.view import View, listing

_NAMED_ASSUMPTIONS = 6
_ROUNDING = 1e-9
_NAMED_CLAUSES = 8
_LEAST_P = 0.0001


def remarks(claim: ClaimResult, premises: Premises, view: View) -> list[str]:
    """Nothing for a claim whose row says it all."""
    figures = ClaimFigures(claim, view)
    sentences = [*_on_verdict(claim, figures, view), *_on_tipping(claim, premises), *_on_estimates(claim, figures)]
    return [
        *sentences,
        *_on_tails(claim, figures),
        *claim.remarks,
        *(claim.confidence.remarks if claim.confidence else ()),
    ]


def readings_text(claim: ClaimResult, view: View) -> str:
    """For a claim whose verdict turns on what "at random" conditions on, which the spec has not said."""
    every, own = claim.readings
    others, figures = [name for name in every.given if name not in own.given], ClaimFigures(claim, view)
    others = [name for name in others if name not in claim.variables]

    def verdict(reading: Reading) -> str:
        found = "holds" if reading.verdict is ClaimVerdict.HOLDS else f"is {reading.verdict}"
        return f"{found}, at {figures.interval(reading.interval, marked=False)}"

    return (
        f'The spec does not say what "at random" conditions on, and {mention(claim.name)} turns on that. '
        f"Given also {listing(others, most=8)} it {verdict(every)}. Given only its own variables it {verdict(own)}. "
        f"Write `adjust: [{', '.join(map(quote, others))}]` or `adjust: []` under `observed`."
    )


def _on_tails(claim: ClaimResult, figures: ClaimFigures) -> Iterator[str]:
    limits = claim.confidence
    if limits is None or limits.with_other_tails is None:
        return
    other = figures.interval(limits.with_other_tails, marked=False)
    if limits.light_tails:
        yield f"It rests on `tails: light`. Allowing for a rare value anywhere in the range, its limits are {other}."
    else:
        yield (
            f"Its limits allow for a rare extreme value that the sample missed. The t limits, {other}, would pass. "
            "If you can assume that the sample shows the tails, write `tails: light` beside the variable's `range`."
        )


def _on_verdict(claim: ClaimResult, figures: ClaimFigures, view: View) -> Iterator[str]:
    if claim.reason is not None:
        is_undecided = claim.verdict is ClaimVerdict.UNDECIDED or claim.bounds is None
        yield f"{'It is undecided' if is_undecided else 'It has no confidence limits'}: {claim.reason}."
    if claim.given_may_be_empty:
        supposed = "" if claim.bounds is None else " The bounds suppose that some is."
        yield f"No case is known to be among those given.{supposed}"
    if claim.bounds is not None and not claim.sharp and not claim.identified and claim.reason is None:
        yield "The bounds are outer ones: the true range may be narrower."
    if claim.verdict is not ClaimVerdict.UNPROVEN or claim.given_may_be_empty or _lacks_a_stratum(claim):
        return
    if claim.counterexample is None:
        limits, bounds = claim.confidence, claim.bounds
        if limits and not limits.with_other_tails and bounds and all_meet(claim.thresholds, bounds):
            yield _on_chance(claim)
        return
    found = claim.counterexample
    yield f"{mechanism_text(found.mechanism, view)} Then it is {figures.number(found.value)}."
    if claim.settlement is not None:
        subject = "It" if claim.confidence is None else "Sampling error aside, it"
        yield f"{subject} would hold {_settlement_text(claim.settlement, figures)}."


def _lacks_a_stratum(claim: ClaimResult) -> bool:
    """Without gaps, nothing else leaves a standardised comparison open."""
    return bool(claim.standardised) and not claim.incomplete and not claim.at_random.determined


def _on_chance(claim: ClaimResult) -> str:
    """For bounds that meet the thresholds, with limits that do not."""
    is_fitted = claim.without_assumptions is not None and claim.at_random.value is None
    if is_fitted and not claim.worst_case_holds:
        return "It holds only at the best fit of the assumptions. It fails in populations that fit about as well."
    return "It holds for these cases, but they are too few to rule out chance. More cases could settle it."


def _settlement_text(settlement: Settlement | MeanToSettle, figures: ClaimFigures) -> str:
    if isinstance(settlement, Settlement):
        steps = [_step_text(step, settlement.weighted) for step in settlement.steps]
        return f"whatever the rest are, if {listing(steps, most=4)}"
    among = f" with {settlement.side}" if settlement.side else ""
    relation = settlement.relation.replace("_", " ")
    text = f"if the {_cases(settlement.cases)}{among} averaged {relation} {figures.number(settlement.mean)}"
    if settlement.other_side is None:
        return text
    return f"{text}, and those with {settlement.other_side or 'any values'} were like the complete ones there"


def _cases(count: Fraction) -> str:
    return "one incomplete case" if count == 1 else f"{count_text(count)} incomplete cases"


def _step_text(step: CasesToSettle, weighted: bool) -> str:
    verb = "did not have" if step.negated else "had"
    pattern, cases = mention(step.pattern), count_text(step.cases)
    if step.needed == (1 if weighted else step.cases):
        subject = f"the one case of {pattern}" if step.cases == 1 else f"all {cases} cases of {pattern}"
    elif weighted:
        subject = f"at least {100 * step.needed}% by weight of the {cases} cases of {pattern}"
    else:
        subject = f"at least {count_text(step.needed)} of the {cases} cases of {pattern}"
    return f"{subject} {verb} {step.way}"


def _on_tipping(claim: ClaimResult, premises: Premises) -> Iterator[str]:
    tipping = claim.deciding.tipping
    if tipping is None:
        return
    if tipping.status == "undecided" and not claim.at_random.too_large:
        yield f"Its tipping point is undecided: {tipping.reason}."
    elif tipping.bias == math.inf:
        yield "It holds under every finite bias, and fails only if the missing values lie beyond those seen."
    elif tipping.status == "always" and premises.assumed and claim.cases is not None and not claim.worst_case_holds:
        yield "It rests on what is assumed below: the data alone do not show it."
    elif tipping.status == "never" and claim.unbound and claim.verdict is ClaimVerdict.UNPROVEN:
        yield "No bias limits some of its gaps, as too few complete cases are like them."
        if len(claim.at_random.given) > 1:
            yield "Fewer variables under `observed.adjust` would bind more."


def _on_estimates(claim: ClaimResult, figures: ClaimFigures) -> Iterator[str]:
    complete, possible = claim.complete_cases, claim.worst_case
    if complete is not None and possible is not None and abs(complete) != math.inf:
        is_exact = all(isinstance(end, Fraction) for end in possible)
        margin = 0 if is_exact else _ROUNDING * max(abs(as_float(complete)), 1)
        if complete + margin < possible.lower or complete - margin > possible.upper:
            yield "The complete-case figure lies outside what is possible, whatever the gaps hide."
    if not claim.at_random.determined and not _lacks_a_stratum(claim):
        why = "some gaps have too few complete cases like them"
        why = "it depends on where censored values lie within their intervals" if claim.at_random.censored else why
        yield f"The data do not determine an at-random figure, as {why}."
    if claim.ignores_bias:
        yield "`missingness` makes its gaps missing at random, so `bias` has no effect. Leave it out to test a bias."
    if not claim.at_random.allowed:
        value = figures.number(claim.at_random.value)
        yield f"The spec rules out missing at random, under which the data alone would give {value}."


def claim_reason(claim: ClaimResult, view: View) -> str:
    """For the formats that show no table."""
    figures, sentences = ClaimFigures(claim, view), []
    if claim.bounds is not None:
        needs = figures.thresholds()
        wanted = f"{claim.quantity} {'is in ' if needs.startswith(('(', '[')) else ''}{needs}"
        found = "its value is" if claim.bounds.lower == claim.bounds.upper else "its bounds are"
        sentences.append(f"It is {claim.verdict} that {wanted}: {found} {figures.interval(claim.bounds)}.")
    if claim.confidence is not None:
        sentences.append(
            f"With sampling error the limits are {figures.interval(claim.deciding_interval, marked=False)}."
        )
    if claim.given_may_be_empty:
        sentences.append("No case is known to be among those given.")
    tipping = claim.deciding.tipping
    if claim.readings:
        sentences.append(readings_text(claim, view))
    sentences += _on_tails(claim, figures)
    if claim.verdict is ClaimVerdict.UNDECIDED:
        sentences.append(f"It is undecided: {claim.reason}.")
    elif tipping is not None and tipping.bias is not None and tipping.bias < math.inf:
        sentences.append(f"It holds only up to a bias of {bias_text(tipping.bias)}.")
    return " ".join(sentences)


def rests_on(claim: ClaimResult, premises: Premises) -> str:
    """The premises that a claim which holds may need, as a phrase. Empty if the data alone show it."""
    clauses: list[str] = []
    tipping, limits = claim.deciding.tipping, claim.confidence
    if not claim.worst_case_holds or (premises.confidence is not None and claim.incomplete != 0):
        clauses += premises.assumed
        if premises.bias is not None and not claim.ignores_bias and (tipping is None or tipping.status != "always"):
            clauses.insert(0, _bias_clause(claim, premises))
    if limits is not None and limits.light_tails and limits.with_other_tails is not None:
        clauses.append("the sample shows the tails (`tails: light`)")
    if premises.named is not None or not clauses:
        return assumptions_phrase(clauses)
    return f"the assumption that {listing(clauses, most=_NAMED_ASSUMPTIONS)}"


def bias_in_words(premises: Premises) -> str:
    assert premises.bias is not None
    if premises.dropouts is not None:
        return f"dropouts follow {premises.dropouts}, within a bias of {number_in_words(premises.bias)}"
    if premises.bias == 1:
        return f"{'values are missing' if premises.bias_is_against_data else 'messages are chosen'} at random (bias 1)"
    return f"the bias is at most {number_in_words(premises.bias)}"


def _bias_clause(claim: ClaimResult, premises: Premises) -> str:
    assert premises.bias is not None
    most = number_in_words(premises.bias)
    if not premises.bias_is_against_data:
        return f"messages shift the marginal's odds by a factor of at most {most}"
    if premises.dropouts is not None:
        return bias_in_words(premises)
    given = claim.at_random.given
    at_random = "missing at random" if premises.named else "missing completely at random"
    if given:
        at_random = f"missing at random given what is seen of {listing(given, most=8)}"
    if claim.at_random.censored:
        at_random = f"independent censoring{f' given what is seen of {listing(given, most=8)}' if given else ''}"
    if premises.bias == 1 and claim.at_random.censored:
        return f"there is {at_random}"
    if premises.bias == 1:
        return f"values are {at_random}"
    return f"the odds ratio of nonresponse is at most {most}, against {at_random}"


def fit_text(fit: Fit) -> str:
    p_value = f"p < {_LEAST_P}" if fit.p < _LEAST_P else f"p = {short(fit.p, 3)}"
    return f"likelihood-ratio statistic {fit.statistic:.2f} on {fit.df} df, {p_value}"


def assumptions_phrase(clauses: Sequence[str]) -> str:
    """To follow "rests on". The clauses have commas of their own, so semicolons part them."""
    if len(clauses) < 2:
        return "".join(f"the assumption that {clause}" for clause in clauses)
    untold = len(clauses) - _NAMED_CLAUSES
    rest = f"; and {untold:,} more" if untold > 0 else ""
    return f"the assumptions that {'; that '.join(clauses[:_NAMED_CLAUSES])}{rest}"


def safety_rests_on(claim: ClaimResult, premises: Premises) -> str:
    """Only the gaps that bear on the claim count. That complete cases are unsafe is shown by an example."""
    if premises.named is None or not claim.complete_cases_safe or not claim.complete_cases_gaps:
        return ""
    return assumptions_phrase(named_clauses(premises.named, claim.complete_cases_gaps))
