"""What `safeprob check` finds out about a statistical model."""

from typing import NamedTuple

from safeprob_cli.commands.inference.methods.assess import assess
from safeprob_cli.commands.inference.methods.results import Assessment
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.inference import Inference, Study
from safeprob_cli.model.verdicts import Verdict, meets, worst


class Judged(NamedTuple):
    study: Study
    assessments: tuple[Assessment, ...]
    verdicts: dict[str, Verdict]
    """Each method's worst over its coverage and the hypothesis."""
    gates: list[Gate]


def judge(inference: Inference) -> Judged:
    assessments = assess(inference.study)
    found: dict[str, dict[str | None, Verdict]] = {}
    for assessment in assessments:
        aspects: dict[str | None, Verdict] = {"coverage": assessment.coverage.verdict}
        if assessment.hypothesis is not None:
            aspects["hypothesis"] = assessment.hypothesis.verdict
        found[assessment.method] = aspects | {None: worst(aspects.values())}
    gates = []
    for gate in inference.expectations:
        method, aspect, expected, path = gate.subject, gate.aspect, gate.expected, gate.path
        verdict, scope = found[method][aspect], {"aspect": aspect} if aspect else {}
        gates.append(
            Gate("method", method, str(expected), str(verdict), meets(verdict, Verdict(expected)), path, scope)
        )
    return Judged(inference.study, assessments, {method: own[None] for method, own in found.items()}, gates)
