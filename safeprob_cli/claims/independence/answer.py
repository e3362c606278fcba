"""Answers the claims of a spec that has a missingness graph, independences or error rates."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.claims.answer import described, undecided, with_data_alone, with_found_bounds
from safeprob_cli.claims.bounds import find_bounds
from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.groups import Group, groups_of
from safeprob_cli.claims.independence.chance import may_be_chance
from safeprob_cli.claims.independence.polytope import NamedClaim, NamedFamily
from safeprob_cli.claims.independence.recording import Recording, record
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, ClaimVerdict, ConfidenceLimits, Ends, Fit
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.claims.thresholds import verdict_on
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.solver import checked_credal_set
from safeprob_cli.errors import Faults, InputError, UndecidedError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.events import AnyVariable, Missing, Numeric, conditions, declared_behind
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import as_float

if TYPE_CHECKING:
    from safeprob_cli.claims.independence.fitting import FittedData


class NamedAnswers(NamedTuple):
    claims: list[ClaimResult]
    fit: Fit | None
    """None without `confidence`, or where the assumptions cannot be fitted. The claims then say why."""


class _NamedSource(CellSource):
    """One table serves all the claims, as the assumptions tie its variables together. Raises UndecidedError."""

    def __init__(self, spec: CompiledSpec, named: NamedAssumptions) -> None:
        super().__init__(spec._replace(named=None))
        self.named = named
        self._recording = record(spec, named, with_unseen_rows=spec.confidence is not None)
        self.seen: Recording = self._recording.weighted(self._recording.table.weight)
        self.fitted: FittedData | None = None
        self.unfitted: str | None = None
        """Why there is no fit, though the spec has `confidence`."""

    def projects(self, statement: Statement) -> bool:
        return True

    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        return self.seen.table

    def fit(self) -> None:
        from safeprob_cli.claims.independence.fitting import FittedData

        try:
            self.fitted = FittedData(self.spec, self.named, self._recording)
        except UndecidedError as error:
            self.unfitted = str(error)

    @property
    def family(self) -> NamedFamily:
        """Raises EmptyError, or UndecidedError."""
        if isinstance(self._family, str):
            raise UndecidedError(self._family)
        return self._family

    @cached_property
    def _family(self) -> NamedFamily | str:
        """Or why it is out of reach, so that no claim tries again."""
        if self.fitted is not None:
            return self.fitted.family
        try:
            return NamedFamily(self.seen, self.named, self.spec.assumptions, exact=True)
        except UndecidedError as error:
            return str(error)
        except EmptyError:
            if self.unfitted is None:
                raise
            return self.unfitted

    @cached_property
    def breaks_assume_by_chance(self) -> bool:
        """Whether the sample's own table breaks a linear entry of `assume`, which its population need not."""
        if not self.spec.assumptions:
            return False
        try:
            Question(self, self.spec.claims[0]).without_bias.credal(None)
        except EmptyError:
            return may_be_chance(self.spec._replace(named=self.named))
        return False

    @cached_property
    def may_have_no_member(self) -> bool:
        """Whether the data seem to contradict an independence that was relaxed, which would let any claim hold."""
        if not self.family.relaxed or self.fitted is not None:
            return False
        from safeprob_cli.claims.independence.fitting import seems_contradicted

        return seems_contradicted(self.spec, self.named)


def answer_named_claims(spec: CompiledSpec, detail: Detail, progress: Progress) -> NamedAnswers:
    """One result for each claim, or for each of its groups. Without data, they only say what the claims are.

    Raises InputError if no population meets the assumptions and the data.
    """
    named = spec.named
    assert named is not None
    blank = [described(Group(statement)) for statement in spec.claims]
    if spec.cases is None:
        return NamedAnswers(blank, None)
    _check_supported(spec, named)
    try:
        source = _NamedSource(spec, named)
        may_conflict = bool(spec.assumptions) and not source.breaks_assume_by_chance
    except UndecidedError as error:
        return NamedAnswers([undecided(result, str(error)) for result in blank], None)
    if may_conflict:
        checked_credal_set(Question(source, spec.claims[0]).without_bias.family, None)

    results = []
    try:
        if spec.confidence is not None:
            progress("fitting the assumptions")
            source.fit()
        with Faults() as faults:
            for statement in spec.claims:
                with faults.catch():
                    groups = groups_of(source, statement)
                    for group in groups:
                        progress(group.statement.name)
                        results.append(_answer(source, group, len(groups), detail))
    except EmptyError:
        raise _no_member(spec, named) from None
    return NamedAnswers(results, None if source.fitted is None else source.fitted.fit)


def _check_supported(spec: CompiledSpec, named: NamedAssumptions) -> None:
    conditioned = [(entry.values, entry.path) for entry in named.graph]
    conditioned += [(own.given, own.path) for own in named.independences]
    conditioned += [named.pattern] if named.pattern else []
    with Faults() as faults:
        for variables, path in conditioned:
            for number in (variable for variable in variables if isinstance(variable, Numeric)):
                message = f"{cite(number.name)} is a number, which bounds cannot condition on"
                faults.add(refuse(message, path, "cut it into classes under `derived`, and name those"))
        indirect: set[AnyVariable] = {*named.derived_columns, *(rates.variable for rates in named.errors)}
        for statement in (*spec.claims, *spec.assumptions):
            leaves = [leaf for event in statement.events for leaf in conditions(event) if isinstance(leaf, Missing)]
            for variable in (variable for leaf in leaves for variable in leaf.variables):
                if not indirect.isdisjoint([variable, *declared_behind(variable)]):
                    message = f"`missing` cannot name {cite(variable.name)}, whose column is derived or has `errors`"
                    faults.add(refuse(message, statement.path, on_key=True))


def _no_member(spec: CompiledSpec, named: NamedAssumptions) -> InputError:
    if spec.confidence is not None:
        return refuse(
            "no distribution meets this spec: its assumptions rule out a row of the data", named.path, on_key=True
        )
    message = "no distribution meets this spec: the counts do not fit its assumptions exactly"
    hint = "a sample seldom does; add `confidence: 0.95` under `observed`, which tests the fit and allows for chance"
    return refuse(message, named.path, hint, on_key=True)


def _answer(source: _NamedSource, group: Group, groups: int, detail: Detail) -> ClaimResult:
    question, result = Question(source, group.statement, groups), described(group)
    try:
        result = with_data_alone(question, result)
        if not source.breaks_assume_by_chance:
            without = find_bounds(question.without_bias, None) if source.spec.assumptions else question.worst_case
            result = replace(result, without_assumptions=without and without.ends)
        bounded = _with_bounds(question, source.family, result, detail)
        if not bounded.sharp and source.may_have_no_member:
            return undecided(
                result, "no population was found that has these very counts; add `confidence` for a sample"
            )
        result = bounded
        if source.spec.confidence is None or result.bounds is None:
            return result
        return _with_limits(question, source, result)
    except UndecidedError as error:
        return undecided(result, str(error))


def _with_bounds(question: Question, family: NamedFamily, result: ClaimResult, detail: Detail) -> ClaimResult:
    """The bounds are sharp only if members that meet every independence attain both."""
    lowered = NamedClaim(question.statement, family)
    relaxed = family.recording.is_partial
    if family.relaxed and not relaxed:
        ends = [lowered.reach(None, sign) for sign in (-1, 1)]
        relaxed = not all(end is not None and family.is_true_member(end.witness()) for end in ends)
    result = with_found_bounds(question, lowered, find_bounds(lowered, None, relaxed), result, detail)
    if result.bounds is None:
        return result
    if result.bounds.lower == result.bounds.upper:
        return replace(result, identified=not result.given_may_be_empty)
    return replace(result, identified=False if result.sharp else None)


def _with_limits(question: Question, source: _NamedSource, result: ClaimResult) -> ClaimResult:
    """The limits become the deciding interval. The groups of a `by` share the risk."""
    from safeprob_cli.claims.independence.profile import profile_limits
    from safeprob_cli.claims.independence.standardised import standardised_limits

    level = source.spec.confidence
    assert level is not None and result.bounds is not None
    if source.fitted is None:
        raise UndecidedError(source.unfitted)
    limits = standardised_limits(question, source.named, source.seen, result.bounds)
    if limits is None:
        found = profile_limits(source.fitted, question.statement, float(1 - level) / question.groups)
        limits = ConfidenceLimits(level, as_float(found.lower), as_float(found.upper), "profile likelihood")
    else:
        found = Ends(limits.lower, limits.upper)
    result = replace(result, confidence=limits)
    if not result.thresholds or result.given_may_be_empty:
        return result
    verdict = verdict_on(result.thresholds, found, found if result.sharp or result.identified else None)
    if verdict is ClaimVerdict.HOLDS and result.verdict is not ClaimVerdict.HOLDS:
        return result
    if verdict is ClaimVerdict.UNDECIDED:
        return undecided(result, "its limits rest on outer bounds, which no population need attain")
    return replace(result, verdict=verdict, reason=None)
