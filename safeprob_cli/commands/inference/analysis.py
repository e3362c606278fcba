"""What `safeprob check` finds out about a statistical model."""

from safeprob_cli.commands.inference.methods import binomial, normal
from safeprob_cli.commands.inference.result import InferenceResult, MethodAssessment
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.inference import ON_REQUEST, Aspect, Inference, Method, Normal, Study
from safeprob_cli.model.verdicts import Expectation, Gate, Verdict, meets, worst


def analyse(inference: Inference, detail: Detail) -> InferenceResult:
    """Assess each method of the study, and hold the verdicts against what the spec expects."""
    study, charts = inference.study, detail.charts and not detail.brief
    assessments = {method.name: assess(study, method, charts=charts) for method in study.methods}
    verdicts = {name: _overall_verdict(assessment) for name, assessment in assessments.items()}
    gates = [_gate(expectation, assessments[expectation.subject]) for expectation in inference.expectations]
    return InferenceResult(study, tuple(assessments.values()), verdicts, gates)


def assess(study: Study, method: Method, *, charts: bool = False) -> MethodAssessment:
    """What one method is safe for, and with `charts` its curves. The study must be within `limits.inference`."""
    if isinstance(study.model, Normal):
        return normal.assess(study, study.model, method, charts=charts)
    return binomial.assess(study, method, charts=charts)


def _overall_verdict(assessment: MethodAssessment) -> Verdict:
    return worst(verdict for aspect, verdict in assessment.verdicts.items() if aspect not in ON_REQUEST)


def _gate(expectation: Expectation, assessment: MethodAssessment) -> Gate:
    aspect, expected = expectation.aspect, Verdict(expectation.expected)
    if aspect is None:
        found, scope = _overall_verdict(assessment), {}
    else:
        found, scope = assessment.verdicts[Aspect(aspect)], {"aspect": str(aspect)}
    passed = meets(found, expected)
    return Gate("method", expectation.subject, str(expected), str(found), passed, expectation.path, scope)
