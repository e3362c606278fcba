"""The page of `safeprob check`."""

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.check.updates.page import update_blocks
from safeprob_cli.commands.shared.layout import assumption_blocks
from safeprob_cli.report.blocks import Block, Heading
from safeprob_cli.report.view import View


def check_page(checked: Checked, view: View) -> list[Block]:
    blocks: list[Block] = []
    if checked.claims:
        from safeprob_cli.commands.check.claims_page import claim_blocks

        blocks += [*claim_blocks(checked.solver, checked.claims, view), Heading("Updates")]
    blocks += update_blocks(checked.updates, view)
    if not view.brief:
        blocks += assumption_blocks(checked.assumptions)
    return blocks
