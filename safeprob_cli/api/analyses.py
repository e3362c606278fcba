"""Each command as a function from a spec to its findings: its analysis, joined with its page and its fields.

A command's code is imported when it runs.
"""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from typing import Any, TypeVar

from safeprob_cli.commands.simulate.result import Selector
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.errors import InputError, UndecidedError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.inference import Inference
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.answer import Findings
from safeprob_cli.report.blocks import Block, say
from safeprob_cli.report.view import View, judged, listing

T = TypeVar("T")


def check(spec: SpecFile, detail: Detail) -> Findings:
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        return _inference(compiled, detail)
    from safeprob_cli.commands.check import analysis, fields, page, reasons

    result = analysis.check(_sampled(compiled), detail)
    found = _laid_out(result, page.check_page, fields.check_fields)._replace(
        gates=result.gates,
        why=partial(reasons.check_reason, result),
        rests_on=partial(reasons.check_rests_on, result),
        shows_gate=lambda gate, view: gate.kind in ("claim", "fit") and bool(result.claims),
    )
    return _questioned(found, compiled) if compiled.judges_updates or compiled.gates_decisions else found


def _inference(inference: Inference, detail: Detail) -> Findings:
    from safeprob_cli.commands.inference import analysis, fields, page

    result = analysis.analyse(inference, detail)
    found = _laid_out(result, page.inference_page, fields.inference_fields)
    return found._replace(gates=result.gates, why=partial(page.gate_reason, result))


def sweep(
    spec: SpecFile,
    detail: Detail,
    *,
    claim: str | None,
    given: Sequence[Fraction] | None,
    versus: Sequence[Fraction] | None,
) -> Findings:
    from safeprob_cli.commands.sweep import analysis, fields, page

    result = analysis.sweep(_about_outcomes(spec), claim, (given, versus))
    return _laid_out(result, page.sweep_page, fields.sweep_fields)


def robust(spec: SpecFile, detail: Detail, *, loss: Loss, task: str | None) -> Findings:
    from safeprob_cli.commands.robust import analysis, fields, page

    result = analysis.advise(_about_outcomes(spec).whole_problem(), loss, task, detail)
    failed = [cite(advice.task) for advice in result.advice if advice.best is None]
    undecided = f"no update could be certified for {listing(failed)}" if failed else None
    return _laid_out(result, page.robust_page, fields.robust_fields)._replace(undecided=undecided)


def decide(spec: SpecFile, detail: Detail) -> Findings:
    from safeprob_cli.commands.decide import analysis, fields, page, reasons

    compiled = _about_outcomes(spec)
    if compiled.forecasts is not None and compiled.forecasts.decisions:
        return check(spec, detail)
    result = analysis.decide(_sampled(compiled).whole_problem(), detail)
    gates = [found.gate for found in result.decision_gates]

    def why(gate: Gate, view: View) -> str:
        return reasons.decision_reason(result.decision_gates[gates.index(gate)], view)

    found = _laid_out(result, page.decide_page, fields.decide_fields)
    return _questioned(found._replace(gates=gates, why=why), compiled)


def explain(spec: SpecFile, detail: Detail, *, update: str | None, task: str | None) -> Findings:
    """Explains updates where the spec has a grid of outcomes. Else it explains its claims, or its methods."""
    compiled = spec.compile()
    if not isinstance(compiled, CompiledSpec):
        return _inference(compiled, detail)._replace(gates=None)
    from safeprob_cli.commands.explain import analysis, complete_cases, fields, page

    has_only_claims = compiled.named is not None or (compiled.data_alone and not compiled.judges_updates)
    try:
        find = partial(analysis.explain, _sampled(compiled).whole_problem(), update, task, detail)
        return _ungated("explain", find, page.explain_page, fields.explain_fields)
    except InputError:
        if not (has_only_claims and compiled.claims) or update is not None or task is not None:
            raise
    claims, named = analysis.judge_complete_cases(compiled, detail), compiled.named or NamedAssumptions(())
    return _laid_out(claims, partial(complete_cases.page, named), complete_cases.fields)


def simulate(
    spec: SpecFile,
    detail: Detail,
    *,
    update: str | None,
    task: str | None,
    rounds: int,
    seed: int,
    selector: Selector | None,
) -> Findings:
    from safeprob_cli.commands.simulate import analysis, fields, page

    play = partial(
        analysis.simulate, _about_outcomes(spec).whole_problem(), update, task, selector, rounds, seed, detail
    )
    return _ungated("simulate", play, page.simulate_page, fields.simulate_fields)


def _laid_out(
    result: T, page: Callable[[T, View], list[Block]], fields: Callable[[T, View], dict[str, Any]]
) -> Findings:
    return Findings(partial(page, result), partial(fields, result), result=result)


def _ungated(
    key: str, find: Callable[[], T], page: Callable[[T, View], list[Block]], fields: Callable[[T, View], dict[str, Any]]
) -> Findings:
    """Reaching a limit is an answer like any other here, and exits 0. `key` holds the result in the JSON."""
    try:
        return _laid_out(find(), page, lambda result, view: {key: fields(result, view)})
    except UndecidedError as error:
        reason = str(error)
        return Findings(lambda _: [say(judged("undecided", ": "), reason)], lambda _: {key: None, "reason": reason})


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
