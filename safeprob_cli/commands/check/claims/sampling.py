"""The section on sampling error: the bounds that the limits widen, the limits of the usual figures, and the method."""

from collections.abc import Sequence

from safeprob_cli.claims.result import ClaimResult, ConfidenceLimits
from safeprob_cli.commands.check.result import Premises
from safeprob_cli.commands.shared.claim_figures import ClaimFigures
from safeprob_cli.errors import KeyPath
from safeprob_cli.numerals import short
from safeprob_cli.report.blocks import Block, Heading, Span, filled_table, say
from safeprob_cli.report.view import View


def sampling_blocks(claims: Sequence[ClaimResult], premises: Premises, view: View) -> list[Block]:
    limited = [(claim, claim.confidence) for claim in claims if claim.confidence is not None]
    if not limited:
        return []
    bounds = "for these cases" if premises.named is None else "bounds at the best fit"
    at_random = "limits at random" if premises.dropouts is None else "limits of estimate"
    header = ["claim", bounds, "without assumptions", at_random, "limits if complete"]
    rows: list[list[str | Span]] = []
    for claim, limits in limited:
        figures = ClaimFigures(claim, view)
        usual = (figures.interval(ends, marked=False) for ends in (limits.estimate, limits.complete_cases))
        rows.append([claim.name, figures.interval(claim.bounds), figures.interval(claim.without_assumptions), *usual])

    heading = Heading("Sampling error")
    methods = {"; ".join([limits.method, *_sizes(claim, limits)]) for claim, limits in limited}
    if len(methods) == 1:
        return [heading, filled_table(header, rows, numeric=header[1:]), say(f"Method: {methods.pop()}.")]
    notes = []
    latest: tuple[KeyPath, str] | None = None
    for claim, limits in limited:
        method = [] if latest == (claim.path, limits.method) else [limits.method]
        latest = claim.path, limits.method
        notes.append("; ".join([*method, *_sizes(claim, limits)]))
    return [heading, filled_table(header, rows, numeric=header[1:], notes=notes)]


def _sizes(claim: ClaimResult, limits: ConfidenceLimits) -> list[str]:
    """The degrees of freedom and the effective size, unless the number of cases tells them."""
    parts = []
    if limits.degrees_of_freedom is not None and round(limits.degrees_of_freedom + 1, 1) != claim.cases:
        parts.append(f"{short(round(limits.degrees_of_freedom, 1) + 0.0, 6)} degrees of freedom")
    if limits.effective_size is not None and round(limits.effective_size) != claim.cases:
        parts.append(f"effective sample size {round(limits.effective_size):,}")
    return parts
