"""What `check` says of assumptions by name: their fit, and the passes that rest on them."""

from collections.abc import Sequence

from safeprob_cli.claims.result import ClaimResult, Fit
from safeprob_cli.commands.check.result import CheckResult, Premises
from safeprob_cli.commands.shared.named_words import named_clauses
from safeprob_cli.numerals import short
from safeprob_cli.report.blocks import Block, say
from safeprob_cli.report.view import judged

_NAMED_CLAUSES = 8
_LEAST_P = 0.0001


def fit_blocks(result: CheckResult) -> list[Block]:
    """Data can refute assumptions and never confirm them, and the words keep to that."""
    fit = result.fit
    if fit is None:
        has_bounds = any(claim.bounds is not None for claim in result.claims)
        if not has_bounds or result.premises.confidence is not None:
            return []
        return [say("The assumptions are not refuted by these counts. False ones can fit just as well.")]
    if fit.reason is not None:
        return [say(f"The assumptions were not tested against the data: {fit.reason}.")]
    if fit.refuted:
        evidence = f" by the data: {fit_text(fit)}. The verdicts above rest on them."
        return [say("The assumptions are ", judged("refuted"), evidence)]
    if not fit.df and not fit.statistic:
        return [say("The assumptions are not refuted, but they leave no degree of freedom to test.")]
    return [say(f"The assumptions are not refuted: {fit_text(fit)}. False ones can fit just as well.")]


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
