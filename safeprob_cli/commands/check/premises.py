"""What a spec's claims rest on, in the terms of the literature on missing data."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from safeprob_cli.commands.check.claims.sentences import bias_in_words
from safeprob_cli.commands.check.result import Premises
from safeprob_cli.commands.shared.assumptions import row_sentences
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.labels import assignment_text, mention
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Asked, Numeric
from safeprob_cli.model.projection import has_gaps
from safeprob_cli.model.statements import statement_in_words
from safeprob_cli.report.view import count_of, listing

if TYPE_CHECKING:
    from safeprob_cli.claims.result import ClaimResult

_NAMED_VARIABLES = 8


def premises_of(spec: CompiledSpec, solver: ProblemSolver | None) -> Premises:
    assumed = [] if solver is None else list(_known_of_problem(spec, solver))
    if spec.named is not None:
        from safeprob_cli.commands.shared.named_words import named_clauses

        assumed += named_clauses(spec.named)
    assumed += map(statement_in_words, spec.assumptions)
    against_data = solver is None or solver.family.bias_is_against_data
    dropouts = None
    if spec.dropouts is not None:
        arm = assignment_text((variable.name, variable.labels[code]) for variable, code in spec.dropouts.reference)
        dropouts = f"{spec.dropouts.method} ({arm})"
    return Premises(spec.bias, against_data, tuple(assumed), spec.confidence, spec.named, dropouts)


def _known_of_problem(spec: CompiledSpec, solver: ProblemSolver) -> Iterator[str]:
    problem, selector = solver.problem, solver.problem.message_selector
    if not problem.marginal.unknown:
        yield "the marginal is as given" if problem.marginal.known else "the marginal lies within the given ranges"
    if selector.tie is not None:
        depends = f"depends only on {listing(selector.depends_on, most=_NAMED_VARIABLES)}"
        yield f"the choice of message {depends if selector.depends_on else 'is blind'}"
    if selector.by_message:
        yield "the chance of some messages depends only on their lists under `depends_on`"
    if problem.reports.wrong:
        yield "false messages are sent as `wrong` says"
    if rules := int(selector.rule.max()) + 1:
        yield f"the choice of message obeys {count_of(rules, 'rule')}"
    asking = problem.task_selector
    if any(claim.mentions(Asked) for claim in spec.claims) and (asking.tie is not None or len(asking.low) > 1):
        yield "being asked tells nothing" if asking.fixed else "tasks are chosen as `task_selector` says"


def claim_assumptions(
    spec: CompiledSpec, solver: ProblemSolver | None, premises: Premises, claims: Sequence["ClaimResult"]
) -> list[str]:
    """The data that were read and all that is assumed, for a page without updates or decisions."""
    sentences = [] if solver is None else list(row_sentences(solver.problem.marginal.accounting))
    if spec.cases is not None:
        sentences += [*row_sentences(spec.cases.accounting), *spec.cases.remarks]
    has_gaps = any(claim.incomplete for claim in claims)
    if has_gaps and premises.bias is None and not premises.assumed:
        sentences.append("Nothing is assumed of why values are missing: the bounds are the worst case (Manski).")
    elif premises.bias is None and not premises.assumed and not any(claim.cases for claim in claims):
        sentences.append("Nothing is assumed of the marginal, or of how a message is chosen.")
    sentences += [f"Assumed: {clause}." for clause in premises.assumed]
    if spec.named is not None and premises.assumed:
        sentences += _unlisted_gaps(spec)
    if premises.bias is not None:
        sentences.append(f"Assumed: {bias_in_words(premises)}.")
    light = [own.name for own in spec.variables if isinstance(own, Numeric) and own.light_tails]
    if light and any(claim.confidence and claim.confidence.light_tails for claim in claims):
        sentences.append(f"Assumed: the sample shows the tails of {listing(light, most=_NAMED_VARIABLES)}.")
    return sentences


def claim_legend(spec: CompiledSpec, premises: Premises, claims: Sequence["ClaimResult"]) -> list[str]:
    """What "at random" and "bias" mean in the table of claims."""
    if premises.bias_is_against_data:
        has_gaps = any(claim.incomplete for claim in claims)
        return [*_crude_comparisons(spec, claims), *(_baseline_sentences(spec, claims) if has_gaps else ())]
    if any(claim.tipping is not None for claim in claims):
        return ["Bias is the factor by which a message may shift the marginal's odds between outcomes."]
    return []


def _crude_comparisons(spec: CompiledSpec, claims: Sequence["ClaimResult"]) -> Iterator[str]:
    """`adjust` is easily taken to adjust a comparison, and it only fills gaps."""
    crude = [claim for claim in claims if claim.sides and not claim.standardised]
    if spec.cases is None or spec.named is not None:
        return
    unused = (own for own in spec.adjust or spec.variables if any(own.name not in claim.variables for claim in crude))
    if others := [own.name for own in unused if not has_gaps(own, spec.cases.columns)]:
        names = listing(others, "or", most=_NAMED_VARIABLES)
        yield f"A crude comparison does not allow for sides that differ in {names}. `standardise` does."


def _unlisted_gaps(spec: CompiledSpec) -> Iterator[str]:
    from safeprob_cli.claims.complete_cases.gaps import GapModel

    model = GapModel(spec)
    gaps = filter(model.can_be_missing, model.columns)
    if unlisted := [gap.name for gap in gaps if model.causes(gap) is None]:
        names = listing(unlisted, most=_NAMED_VARIABLES)
        yield f"Nothing is assumed of the gaps in {names}: they may depend on anything."


def _baseline_sentences(spec: CompiledSpec, claims: Sequence["ClaimResult"]) -> Iterator[str]:
    given = [claim.at_random.given for claim in claims if claim.at_random.given]
    if given:
        shared = [name for name in given[0] if all(name in own for own in given)]
        if spec.adjust:
            shared = [variable.name for variable in spec.adjust]
        others = ["each claim's own variables"] if any(set(own) - set(shared) for own in given) else []
        named = listing([*shared, *others], most=_NAMED_VARIABLES)
        yield f"At random means missing at random given what is seen of {named}. No data can show that."
        has_two_readings = any(
            set(claim.at_random.given) - set(claim.variables) for claim in claims if claim.incomplete
        )
        if spec.adjust is None and spec.named is None and spec.data_alone and has_two_readings:
            yield "As there is no `observed.adjust`, `bias` is also measured given each claim's own variables alone."
    elif any(claim.at_random.censored for claim in claims):
        yield "At random means that censoring is independent of the true value. No data can show that."
    elif any(claim.at_random.value is not None for claim in claims):
        yield "At random means missing completely at random. No data can show that."
    if spec.dropouts is not None:
        yield f"After a case's last visit, {spec.dropouts.method} takes the place of at random, also for `bias`."
    kinds = dict.fromkeys(claim.at_random.models for claim in claims if claim.at_random.models)
    for models in kinds:
        users = listing([mention(claim.name) for claim in claims if claim.at_random.models == models], most=3)
        spanned = f" Bounds and limits also span {listing(models[1:], most=4)}." if models[1:] else ""
        yield f"{f'For {users}, gaps' if len(kinds) > 1 else 'Gaps'} are filled by {models[0]}.{spanned}"
    if any(claim.at_random.too_large for claim in claims):
        yield (
            "The at-random figures are left out, as there are too many variables to condition on. "
            "List fewer under `observed.adjust`, or write `adjust: []`."
        )
    if any(claim.tipping is not None for claim in claims):
        yield (
            "Bias is the departure from missing at random, as an odds ratio of nonresponse. "
            "A case with k gaps, each with the odds ratio G, needs about G^k."
        )
