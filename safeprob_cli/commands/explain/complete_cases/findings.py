"""Why complete cases are safe or unsafe for each claim."""

from functools import partial

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.complete_cases.answer import with_complete_cases
from safeprob_cli.claims.groups import Group
from safeprob_cli.commands.explain.complete_cases.page import complete_cases_fields, complete_cases_page
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.report.answer import Findings


def findings(spec: CompiledSpec, detail: Detail) -> Findings:
    named, detail = spec.named or NamedAssumptions(()), detail._replace(page_only=False)
    claims = with_complete_cases(spec, [described(Group(statement)) for statement in spec.claims], detail)
    return Findings(partial(complete_cases_page, named, claims), partial(complete_cases_fields, claims), result=claims)
