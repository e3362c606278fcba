"""Each command as a function from a spec to its findings. A command's code is imported when it runs."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import refuse
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.answer import Findings

if TYPE_CHECKING:
    from safeprob_cli.commands.simulate.findings import Selector


def check(spec: SpecFile, detail: Detail, progress: Progress) -> Findings:
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        from safeprob_cli.commands.inference.findings import findings as inference_findings

        return inference_findings(compiled, detail, progress)
    from safeprob_cli.commands.check.findings import findings

    return findings(compiled, detail, progress)


def sweep(
    spec: SpecFile,
    detail: Detail,
    progress: Progress,
    *,
    claim: str | None,
    given: Sequence[Fraction] | None,
    versus: Sequence[Fraction] | None,
) -> Findings:
    from safeprob_cli.commands.sweep.findings import findings

    return findings(_about_outcomes(spec), detail, progress, claim=claim, given=given, versus=versus)


def robust(spec: SpecFile, detail: Detail, progress: Progress, *, loss: Loss, task: str | None) -> Findings:
    from safeprob_cli.commands.robust.findings import findings

    return findings(_about_outcomes(spec).whole_problem(), detail, progress, loss=loss, task=task)


def decide(spec: SpecFile, detail: Detail, progress: Progress) -> Findings:
    from safeprob_cli.commands.decide.findings import findings

    return findings(_about_outcomes(spec).whole_problem(), detail, progress)


def explain(spec: SpecFile, detail: Detail, progress: Progress, *, update: str | None, task: str | None) -> Findings:
    compiled = _about_outcomes(spec)
    if compiled.named is not None:
        from safeprob_cli.commands.explain.complete_cases.findings import findings as complete_case_findings

        return complete_case_findings(compiled, detail, update=update, task=task)
    from safeprob_cli.commands.explain.findings import findings

    return findings(compiled.whole_problem(), detail, progress, update=update, task=task)


def simulate(
    spec: SpecFile,
    detail: Detail,
    progress: Progress,
    *,
    update: str | None,
    task: str | None,
    rounds: int,
    seed: int,
    selector: "Selector | None",
) -> Findings:
    from safeprob_cli.commands.simulate.findings import findings

    problem = _about_outcomes(spec).whole_problem()
    return findings(problem, detail, progress, update=update, task=task, rounds=rounds, seed=seed, selector=selector)


def _about_outcomes(spec: SpecFile) -> CompiledSpec:
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        raise refuse("this command needs a spec with `outcomes`", ("inference",), "use `safeprob check`", on_key=True)
    return compiled
