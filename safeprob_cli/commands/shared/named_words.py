"""Assumptions by name as plain independences, and the verdict on complete cases in sentences and as JSON."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

from safeprob_cli.claims.complete_cases.result import CompleteCasesCounterexample, OpenPath, PopulationRow
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.commands.shared.claim_figures import ClaimFigures
from safeprob_cli.labels import assignment_text, quote
from safeprob_cli.model.events import AnyVariable
from safeprob_cli.model.missingness import ErrorRates, GapCauses, Independence, NamedAssumptions
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number
from safeprob_cli.report.view import Json, View, listing

SAFETY = {True: "safe", False: "unsafe", None: "undecided"}


def named_clauses(named: NamedAssumptions, only_gaps: Collection[str] | None = None) -> list[str]:
    """A clause for each assumption. With `only_gaps`, those on other gaps and on recording errors are left out."""
    causing = {gap for entry in named.graph for gap in entry.gaps}
    entries = [entry for entry in named.graph if only_gaps is None or entry.variable.name in only_gaps]
    clauses = [_gap_clause(entry, entry.variable in causing) for entry in entries]
    if named.pattern is not None:
        clauses.append(f"which values are missing is independent of {_all_else(_names(named.pattern.values))}")
    clauses += map(_independence_clause, named.independences)
    if only_gaps is None:
        clauses += map(_errors_clause, named.errors)
    return clauses


def _names(variables: Iterable[AnyVariable]) -> list[str]:
    return [variable.name for variable in variables]


def _all(names: Sequence[str]) -> str:
    return listing(names, most=len(names))


def _all_else(given: Sequence[str], but: str = "") -> str:
    return f"all else{but} given {_all(given)}" if given else f"all else{but}"


def _gap_clause(entry: GapCauses, has_effects: bool) -> str:
    given = [*_names(entry.values), *(f"the gap in {gap.name}" for gap in entry.gaps)]
    but = " (but the gaps that depend on it)" if has_effects else ""
    return f"the gap in {entry.variable.name} is independent of {_all_else(given, but)}"


def _independence_clause(independence: Independence) -> str:
    def side(variables: Sequence[AnyVariable]) -> str:
        return variables[0].name if len(variables) == 1 else f"({', '.join(_names(variables))})"

    given = f" given {_all(_names(independence.given))}" if independence.given else ""
    return f"{side(independence.first)} is independent of {side(independence.second)}{given}"


def _errors_clause(rates: ErrorRates) -> str:
    labels, parts = rates.variable.labels, []
    for (true, recorded), (least, most) in rates.chances.items():
        chance = " to ".join(map(number_in_words, dict.fromkeys((least, most))))
        parts.append(f"a true {quote(labels[true])} as {quote(labels[recorded])} with chance {chance}")
    rated = {true for true, _ in rates.chances}
    if free := [quote(label) for code, label in enumerate(labels.names) if code not in rated]:
        parts.append(f"a true {listing(free, 'or')} in any way")
    return f"whatever the other variables are, the column of {rates.variable.name} records {_all(parts)}"


def safety_sentences(claim: ClaimResult, view: View) -> list[str]:
    """Why complete cases are safe or undecided, or else the population in which they are wrong."""
    found = claim.complete_cases_counterexample
    if found is not None:
        return [f"Complete cases are unsafe. {population_text(found)}", error_text(claim, found, view)]
    return [verdict_text(claim)] if claim.complete_cases_reason else []


def verdict_text(claim: ClaimResult) -> str:
    if claim.complete_cases_counterexample is not None:
        return f"Complete cases are unsafe: {path_text(claim.complete_cases_counterexample.path)}."
    if claim.complete_cases_safe:
        return f"Complete cases are safe: {claim.complete_cases_reason}."
    return f"Whether complete cases are safe is undecided: {claim.complete_cases_reason}."


def path_text(path: OpenPath) -> str:
    """Such as `the gap in age may depend on the gap in income, which may depend on income`."""
    gaps = [f"the gap in {gap}" for gap in reversed(path.gaps)]
    if not gaps or not (path.causes or path.unlisted):
        despite = f", despite {gaps[0]}," if gaps else ""
        return f"which cases are settled{despite} depends on the values in their other columns"
    cause = "anything, as nothing is assumed of it" if path.unlisted else _all(path.causes)
    return f"{gaps[0]} may depend on {', which may depend on '.join([*gaps[1:], cause])}"


def population_text(found: CompleteCasesCounterexample) -> str:
    """Such as `Take 4 cases that meet the assumptions: 2 with y=1 (y is missing in 1) and 2 with y=0.`"""
    kinds: dict[tuple[tuple[str, str], ...], list[PopulationRow]] = {}
    for row in found.rows:
        kinds.setdefault(row.values, []).append(row)
    shared = [value for value in found.rows[0].values if len(kinds) > 1 and all(value in own for own in kinds)]
    parts = []
    for values, rows in kinds.items():
        own = assignment_text(value for value in values if value not in shared)
        parts.append(f"{sum(row.cases for row in rows):,} with {own}{''.join(_gaps_text(rows))}")
    among = f", all with {assignment_text(shared)}" if shared else ""
    cases = sum(row.cases for row in found.rows)
    return f"These {cases:,} cases meet the assumptions{among}: {'; '.join(parts)}."


def _gaps_text(rows: Iterable[PopulationRow]) -> Iterator[str]:
    for row in rows:
        if row.gaps:
            yield f", of which {row.cases:,} {'lacks' if row.cases == 1 else 'lack'} {_all(row.gaps)}"


def error_text(claim: ClaimResult, found: CompleteCasesCounterexample, view: View) -> str:
    figures = ClaimFigures(claim, view)
    true, naive = figures.told_apart(found.value, found.complete_cases)
    among = f" for {assignment_text(found.group)}" if found.group and not claim.group else ""
    return f"Its value{among} is then {true}, but complete cases say {naive}."


def stated_json(claim: ClaimResult, number: Number | None, view: View) -> Json:
    """A value of the claim: a number, or a label."""
    stated = None if number is None else claim.as_stated(number)
    return stated if isinstance(stated, str) else view.json(stated)


def complete_case_fields(claim: ClaimResult, view: View) -> dict[str, Any]:
    found = claim.complete_cases_counterexample
    return {
        "complete_cases_safe": claim.complete_cases_safe,
        "complete_cases_reason": claim.complete_cases_reason,
        "complete_cases_counterexample": found
        and {
            "population": [
                {"values": dict(row.values), "missing": list(row.gaps), "cases": row.cases} for row in found.rows
            ],
            "group": dict(found.group),
            "actual": stated_json(claim, found.value, view),
            "complete_cases": stated_json(claim, found.complete_cases, view),
            "path": {"causes": list(found.path.causes), "gaps": list(found.path.gaps), "unlisted": found.path.unlisted},
        },
    }
