"""`safeprob check`."""

from functools import partial
from typing import TYPE_CHECKING, Any

import click

from safeprob_cli.analyses.check import check
from safeprob_cli.analyses.gates import Gate
from safeprob_cli.analyses.setting import Progress
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run
from safeprob_cli.model.problem import Problem
from safeprob_cli.render.answer import Findings
from safeprob_cli.render.check_fields import check_fields
from safeprob_cli.render.check_page import check_page
from safeprob_cli.render.view import View

if TYPE_CHECKING:
    from safeprob_cli.model.inference import Inference


def _problem(problem: Problem, progress: Progress) -> Findings:
    checked = check(problem, progress)

    def why(gate: Gate, view: View) -> str:
        from safeprob_cli.render.check_reasons import check_reason

        return check_reason(checked, gate, view)

    return Findings(partial(check_page, checked), partial(check_fields, checked), checked.gates, why=why)


def _inference(inference: "Inference") -> Findings:
    from safeprob_cli.analyses.methods import judge
    from safeprob_cli.render.methods_fields import method_fields
    from safeprob_cli.render.methods_page import method_reason, methods_page

    judged = judge(inference)
    page, fields, why = partial(methods_page, judged), partial(method_fields, judged), partial(method_reason, judged)
    return Findings(page, fields, judged.gates, why=why)


@click.command("check")
@spec_options("junit", "github", "markdown", "html")
def command(**options: Any) -> None:
    """Say which updates are safe and which claims hold.

    A SPEC is a YAML file, a folder of them, or - for standard input.

    \b
    Exit codes:
      0  every gate passed
      1  a gate failed
      2  bad usage, or a spec that is unreadable, invalid or impossible
      3  a gate is undecided
      4  an internal error
    """
    run(Options(**options), _problem, _inference)
