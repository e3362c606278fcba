"""Adds the verdict on complete cases to each claim's result."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.complete_cases.gaps import GapModel, Selection
from safeprob_cli.claims.complete_cases.grid import ValueGrid
from safeprob_cli.claims.complete_cases.proof import prove_safe
from safeprob_cli.claims.complete_cases.result import CompleteCasesCounterexample
from safeprob_cli.claims.complete_cases.search import find_counterexample
from safeprob_cli.claims.groups import within_group
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.complete_cases import MAX_GROUPS_TRIED
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import AnyOf, Asked, Missing, Reported
from safeprob_cli.model.statements import Statement
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.numerics.indexing import distinct, first_of

_Group = tuple[tuple[str, str], ...]
_WORDS = {True: "safe", False: "unsafe", None: "undecided"}


class _Judgement(NamedTuple):
    safe: bool | None
    reason: str | None = None
    counterexample: CompleteCasesCounterexample | None = None
    gaps: tuple[str, ...] = ()


def with_complete_cases(spec: CompiledSpec, results: Sequence[ClaimResult], detail: Detail) -> list[ClaimResult]:
    """A page shows the verdict only beside assumptions by name or as a gate, so it is not worked out for others."""
    if spec.cases is None and spec.named is None:
        return list(results)
    model, statements = GapModel(spec), {statement.path: statement for statement in spec.claims}
    judged = []
    for result in results:
        statement = statements[result.path]
        is_shown = spec.named is not None or statement.expects_safe_complete_cases is not None
        judged.append(_judged(model, statement, result) if is_shown or not detail.page_only else result)
    return judged


def _judged(model: GapModel, statement: Statement, result: ClaimResult) -> ClaimResult:
    found = _judge(model, statement, result.group)
    gate, expected = None, statement.expects_safe_complete_cases
    if expected is not None:
        passed = None if found.safe is None else found.safe == expected
        path = (*statement.path, "complete_cases")
        gate = Gate("complete_cases", result.name, _WORDS[expected], _WORDS[found.safe], passed, path)
    return replace(
        result,
        complete_cases_safe=found.safe,
        complete_cases_reason=found.reason,
        complete_cases_counterexample=found.counterexample,
        complete_cases_gaps=found.gaps,
        complete_cases_gate=gate,
    )


def _judge(model: GapModel, statement: Statement, group: _Group) -> _Judgement:
    if model.spec.cases is not None and model.spec.cases.questions:
        return _Judgement(None, "the rows may not be what the spec takes them for")
    if statement.mentions(Missing, Reported, Asked):
        return _Judgement(None, "it speaks of the gaps themselves")
    if statement.standardise:
        return _Judgement(None, "it is standardised")
    try:
        selection = model.selection(statement)
    except UndecidedError as error:
        return _Judgement(None, str(error))
    gaps = tuple(chain[0].name for chain in model.chains(selection.gaps))
    return _prove_or_refute(model, statement, group, selection)._replace(gaps=gaps)


def _prove_or_refute(model: GapModel, statement: Statement, group: _Group, selection: Selection) -> _Judgement:
    """Without `group`, a claim with `by` is safe if all its groups are, and unsafe if one is."""
    try:
        reason = prove_safe(model, within_group(statement, group), selection)
        if reason is not None:
            return _Judgement(True, reason)
        for labels in [group] if group else _some_groups(statement):
            found = find_counterexample(model, within_group(statement, labels), selection)
            if found is not None:
                return _Judgement(False, counterexample=found._replace(group=labels))
    except UndecidedError as error:
        return _Judgement(None, str(error))
    reason = "the assumptions do not separate its gaps from its outcome, and no counterexample was found"
    return _Judgement(None, reason)


def _some_groups(statement: Statement) -> list[_Group]:
    """The first few that can occur among those given."""
    if not statement.by:
        return [()]
    grid = ValueGrid(statement.variables, statement.events, statement.sides)
    points = np.flatnonzero(holds(AnyOf(statement.sides), grid.points))
    groups, group = distinct(grid.joint(statement.by)[points])
    firsts = points[first_of(group, len(groups))[:MAX_GROUPS_TRIED]]
    return [tuple((own.name, grid.label(own, point)) for own in statement.by) for point in firsts.tolist()]
