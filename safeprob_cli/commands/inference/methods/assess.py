"""What each method of a study is safe for. The study must be within the limits that its module states."""

from safeprob_cli.commands.inference.methods import binomial, normal
from safeprob_cli.commands.inference.methods.results import Assessment, Curves
from safeprob_cli.model.inference import Normal, Study


def assess(study: Study) -> tuple[Assessment, ...]:
    if isinstance(study.model, Normal):
        return tuple(normal.assess(study, study.model, method) for method in study.methods)
    return tuple(binomial.assess(study, method) for method in study.methods)


def curves(study: Study) -> tuple[Curves, ...]:
    if isinstance(study.model, Normal):
        return tuple(normal.curves(study, study.model, method) for method in study.methods)
    return tuple(binomial.curves(study, method) for method in study.methods)
