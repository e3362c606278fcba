"""Why an update is not safe to act on, in plain words."""

import numpy as np

from safeprob_cli.analyses.decide.beliefs import leaves_open
from safeprob_cli.analyses.decide.decisions import judged, stakes_of
from safeprob_cli.analyses.decide.listed import Listed
from safeprob_cli.analyses.decide.promises import Play, Safety
from safeprob_cli.analyses.decide.scored import Scored
from safeprob_cli.analyses.gates import Gate
from safeprob_cli.analyses.scoring import as_floats, expected
from safeprob_cli.analyses.setting import Setting
from safeprob_cli.indexing import float_sums
from safeprob_cli.ratios import Ratios, as_float
from safeprob_cli.render.decide_figures import Figures, amount, digits_apart
from safeprob_cli.render.members import suppose
from safeprob_cli.render.view import View
from safeprob_cli.solve.joint import Member


def decision_reason(setting: Setting, gate: Gate, view: View) -> str:
    """What a gate of the kind `decision` ran into. It is empty where the verdict says it all."""
    decision = next(decision for decision in setting.problem.decisions if decision.name == gate.name)
    update = next(update for update in setting.problem.updates if update.name == gate.scope["update"])
    play, safety = judged(setting, decision, update)
    sentences = [f"{safety.reason[0].upper()}{safety.reason[1:]}."] if safety.reason else []
    if play is not None and safety.breach is not None:
        sentences.append(breach_text(stakes_of(setting, decision), play, safety, view))
    elif play is not None and safety.tolerated:
        sentences.append(tolerated_text(play, safety, view))
    return " ".join(sentences)


def tolerated_text(play: Play, safety: Safety, view: View) -> str:
    assert safety.tolerated is not None
    miss = amount(view, safety.tolerated, safety.exact and play.infinite is None)
    return f"It misses its promise by up to {miss}, which the tolerance allows."


def breach_text(stakes: Listed | Scored, play: Play, safety: Safety, view: View) -> str:
    """The member under which an unsafe update falls furthest short of its promise."""
    assert safety.breach is not None and safety.promise is not None
    setting, (mass, promised) = stakes.setting, safety.breach
    reports, focus = setting.problem.reports, leaves_open(setting, stakes.state)
    if setting.problem.observed is None:  # Tell of the report that adds most to the shortfall.
        sent = mass.num > 0
        own = safety.promise[sent].floats() if isinstance(safety.promise, Ratios) else as_float(promised)
        excess = (as_floats(play.losses)[sent] - own) * mass[sent].floats()
        focus = np.arange(len(focus)) == float_sums(excess, reports.cell_report[sent]).argmax()
    mechanism = suppose(setting.problem, Member.of(mass), focus, view, setting.credal.exact)
    actual, exact = expected(mass, play.losses), safety.exact and play.infinite is None
    texts = (
        amount(view, Figures(stakes).own(loss), exact, digits_apart(promised, actual)) for loss in (promised, actual)
    )
    return "{} Then it promises {} and yields {}.".format(mechanism, *texts)
