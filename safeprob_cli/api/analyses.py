"""Each command as a function from a spec to its findings. A command's code is imported when it runs."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError, refuse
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

    found = findings(_sampled(compiled), detail, progress)
    return _questioned(found, compiled) if compiled.judges_updates or compiled.gates_decisions else found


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

    compiled = _about_outcomes(spec)
    if compiled.forecasts is not None and compiled.forecasts.decisions:
        return check(spec, detail, progress)
    return _questioned(findings(_sampled(compiled).whole_problem(), detail, progress), compiled)


def explain(spec: SpecFile, detail: Detail, progress: Progress, *, update: str | None, task: str | None) -> Findings:
    """Explains updates where the spec has a grid of outcomes. Else it explains its claims, or its methods."""
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        from safeprob_cli.commands.inference.findings import findings as inference_findings

        return inference_findings(compiled, detail, progress)._replace(gates=None)
    from safeprob_cli.commands.explain.complete_cases.findings import findings as complete_case_findings
    from safeprob_cli.commands.explain.findings import findings

    has_only_claims = compiled.named is not None or (compiled.data_alone and not compiled.judges_updates)
    try:
        return findings(_sampled(compiled).whole_problem(), detail, progress, update=update, task=task)
    except InputError:
        if not has_only_claims or update is not None or task is not None:
            raise
    return complete_case_findings(compiled, detail)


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


def _sampled(spec: CompiledSpec) -> CompiledSpec:
    """With `confidence`, the verdicts on updates and decisions allow for sampling error."""
    if spec.confidence is None:
        return spec
    from safeprob_cli.claims.cell_means import with_sampling_error

    return with_sampling_error(spec)


def _questioned(found: Findings, spec: CompiledSpec) -> Findings:
    """While a question about the data's rows is open, no gate on an update or a decision passes."""
    if spec.cases is None or not spec.cases.questions:
        return found
    gates = found.gates or ()
    return found._replace(
        gates=[gate._replace(found="undecided", passed=None) if gate.passed else gate for gate in gates],
        undecided=" ".join(spec.cases.questions),
        why=lambda gate, view: found.why(gate, view) if gate in gates else "",
    )


def _about_outcomes(spec: SpecFile) -> CompiledSpec:
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        raise refuse("this command needs a spec with `outcomes`", ("inference",), "use `safeprob check`", on_key=True)
    return compiled
