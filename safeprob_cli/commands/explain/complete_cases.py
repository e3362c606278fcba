"""The page and the JSON that explain the verdicts on complete cases."""

from collections.abc import Sequence
from typing import Any

from safeprob_cli.claims.complete_cases.result import CompleteCasesCounterexample, OpenPath
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.commands.shared.gap_graph import gap_graph
from safeprob_cli.commands.shared.layout import assumption_blocks
from safeprob_cli.commands.shared.named_words import complete_case_fields, error_text, named_clauses, verdict_text
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.report.blocks import Block, Heading, Span, Table, say
from safeprob_cli.report.view import View


def page(named: NamedAssumptions, claims: Sequence[ClaimResult], view: View) -> list[Block]:
    blocks: list[Block] = []
    for claim in claims:
        found = claim.complete_cases_counterexample
        path = [] if found is None else _path_spans(found.path)
        blocks += [Heading(claim.name, aside=claim.quantity), say(verdict_text(claim), *path)]
        if found is not None and not view.brief:
            blocks += [say("This population meets the assumptions:"), _population(found)]
            blocks += [say(error_text(claim, found, view)), *gap_graph(named, [claim])]
    clauses = named_clauses(named)
    if clauses and not view.brief:
        blocks += assumption_blocks([f"Assumed: {clause}." for clause in clauses])
    return blocks


def _path_spans(path: OpenPath) -> list[str | Span]:
    if not path.causes:
        return []
    arrows = " -> ".join([", ".join(path.causes), *(f"missing {gap}" for gap in path.gaps)])
    return [" The path is ", Span(arrows, "code"), "."]


def _population(found: CompleteCasesCounterexample) -> Table:
    header = ["cases", *(variable for variable, _ in found.rows[0].values), "missing"]
    rows = [[f"{row.cases:,}", *(label for _, label in row.values), ", ".join(row.gaps)] for row in found.rows]
    return Table(header, rows, numeric=["cases"])


def fields(claims: Sequence[ClaimResult], view: View) -> dict[str, Any]:
    return {"explain": {"claims": [{"name": claim.name, **complete_case_fields(claim, view)} for claim in claims]}}
