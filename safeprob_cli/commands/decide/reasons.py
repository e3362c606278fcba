"""Why an update is not safe to act on, in plain words."""

import numpy as np

from safeprob_cli.commands.decide.analysis import judged, stakes_of
from safeprob_cli.commands.decide.beliefs import leaves_open
from safeprob_cli.commands.decide.figures import Figures, amount, digits_apart
from safeprob_cli.commands.decide.listed import Listed
from safeprob_cli.commands.decide.promises import Play, Safety
from safeprob_cli.commands.decide.scored import Scored
from safeprob_cli.commands.shared.members import suppose
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.gates import Gate
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Ratios, as_float
from safeprob_cli.report.view import View
from safeprob_cli.updates.scoring import as_floats, expected


def decision_reason(solver: ProblemSolver, gate: Gate, view: View) -> str:
    """What a gate of the kind `decision` ran into. It is empty where the verdict says it all."""
    decision = next(decision for decision in solver.problem.decisions if decision.name == gate.name)
    update = next(update for update in solver.problem.updates if update.name == gate.scope["update"])
    play, safety = judged(solver, decision, update)
    sentences = [f"{safety.reason[0].upper()}{safety.reason[1:]}."] if safety.reason else []
    if play is not None and safety.breach is not None:
        sentences.append(breach_text(stakes_of(solver, decision), play, safety, view))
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
    solver, (mass, promised) = stakes.solver, safety.breach
    reports, focus = solver.problem.reports, leaves_open(solver, stakes.state)
    if solver.problem.observed is None:  # Tell of the report that adds most to the shortfall.
        sent = mass.num > 0
        own = safety.promise[sent].floats() if isinstance(safety.promise, Ratios) else as_float(promised)
        excess = (as_floats(play.losses)[sent] - own) * mass[sent].floats()
        focus = np.arange(len(focus)) == float_sums(excess, reports.cell_report[sent]).argmax()
    mechanism = suppose(solver.problem, Member.of(mass), focus, view, solver.credal.exact)
    actual, exact = expected(mass, play.losses), safety.exact and play.infinite is None
    texts = (
        amount(view, Figures(stakes).own(loss), exact, digits_apart(promised, actual)) for loss in (promised, actual)
    )
    return "{} Then it promises {} and yields {}.".format(mechanism, *texts)
