"""The JSON of `safeprob check`."""

from typing import Any

from safeprob_cli.commands.check.result import CheckResult
from safeprob_cli.commands.check.updates.fields import update_fields
from safeprob_cli.model.data import Accounting
from safeprob_cli.report.view import View


def check_fields(result: CheckResult, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {"verdicts": {}, "results": [], "repair": None, "claims": []}
    if result.updates is not None:
        fields |= update_fields(result.updates, view)
    if result.forecasts is not None:
        from safeprob_cli.commands.check.forecasts.fields import with_forecast_fields

        fields = with_forecast_fields(fields, result.forecasts, view)
    if result.claims:
        from safeprob_cli.commands.check.claims.fields import claim_fields

        fields["claims"] = [claim_fields(claim, view) for claim in result.claims]
    if result.premises.named is not None:
        fit = result.fit
        fields["fit"], fields["fit_reason"] = None, fit and fit.reason
        if fit is not None and fit.reason is None:
            fields["fit"] = {"statistic": view.json(fit.statistic), "df": fit.df, "p": view.json(fit.p)}
    fields["assumptions"] = list(result.assumptions)
    if result.marginal_rows is not None:
        fields["marginal"] = {"rows": _rows(result.marginal_rows)}
    if result.data is not None:
        fields["observed"] = {
            "rows": result.data.rows and _rows(result.data.rows),
            "gaps": {variable: dict(codes) for variable, codes in result.data.gaps.items()},
            "free_outcomes": list(result.data.unseen.names),
            "free_count": result.data.unseen.total,
        }
    return fields


def _rows(accounting: Accounting) -> dict[str, Any]:
    return accounting._asdict() | {"used": accounting.used}
