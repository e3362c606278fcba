"""The page of `safeprob check`."""

from safeprob_cli.commands.check.result import CheckResult
from safeprob_cli.commands.check.updates.page import update_blocks
from safeprob_cli.commands.shared.layout import assumption_blocks
from safeprob_cli.report.blocks import Block, Heading
from safeprob_cli.report.view import View


def check_page(result: CheckResult, view: View) -> list[Block]:
    blocks: list[Block] = []
    if result.claims:
        from safeprob_cli.commands.check.claims.page import claim_blocks

        blocks += claim_blocks(result, view)
    if result.forecasts is not None:
        from safeprob_cli.commands.check.forecasts.page import forecast_blocks

        blocks += forecast_blocks(result.forecasts, result.premises.confidence, view)
    if result.updates is not None:
        if blocks:
            blocks.append(Heading("Updates"))
        blocks += update_blocks(result.updates, view)
    if result.assumptions and not view.brief:
        blocks += assumption_blocks(result.assumptions)
    return blocks
