"""`safeprob check`."""

from typing import TYPE_CHECKING, Any

import click

from safeprob_cli.analyses.check import check
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import Progress, run
from safeprob_cli.model.problem import Problem
from safeprob_cli.render.answer import Findings
from safeprob_cli.render.check_fields import check_fields
from safeprob_cli.render.check_page import check_page

if TYPE_CHECKING:
    from safeprob_cli.model.inference import Inference


def _problem(problem: Problem, progress: Progress) -> Findings:
    checked = check(problem, progress)
    return Findings(lambda view: check_page(checked, view), lambda view: check_fields(checked, view), checked.gates)


def _inference(inference: "Inference") -> Findings:
    from safeprob_cli.analyses.methods import judge
    from safeprob_cli.render.methods import method_fields, methods_page

    judged = judge(inference)
    return Findings(lambda view: methods_page(judged, view), lambda view: method_fields(judged, view), judged.gates)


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
