"""Everything that `safeprob decide` finds out, and the part of it that the gates of `check` need."""

import math
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.commands.decide.beliefs import occurring
from safeprob_cli.commands.decide.listed import Listed, zero_one_table
from safeprob_cli.commands.decide.promises import Play, Safety, judge
from safeprob_cli.commands.decide.scored import Scored
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError, each, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.detail import Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Actions, Decision, Lookup, Problem, Update
from safeprob_cli.model.verdicts import Expectation, Verdict, meets
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.updates.scoring import Losses, as_floats, best_member, expected, worst_member

if TYPE_CHECKING:
    from safeprob_cli.commands.decide.criteria import Criteria, Standing
    from safeprob_cli.commands.decide.minimax import Minimax, Rivals

MAX_GUESSES = 200
"""Zero-one loss on a task with at most this many values is a decision between listed actions."""


class Conduct(NamedTuple):
    """How one update fares. Figures are losses; there are none where a report that can occur has no prediction."""

    update: Update
    safety: Safety
    play: Play | None = None
    yields: tuple[Number, Number] | None = None
    promises: tuple[Number, Number] | None = None
    minimax: bool | None = None
    admissible: bool | None = None
    undecided: Mapping[str, str] = {}
    """Why `minimax` or `admissible` is None."""


class Decided(NamedTuple):
    decision: Decision
    stakes: Listed | Scored
    conducts: list[Conduct]
    minimax: "Minimax | str"
    """Or why it is undecided."""
    before: "Standing | None" = None
    criteria: "Criteria | None" = None
    """For listed actions. Its standings given reports are worked out only for those that are shown."""


class Decisions(NamedTuple):
    solver: ProblemSolver
    decided: list[Decided]
    gates: list[Gate]


def decide(problem: Problem, progress: Progress) -> Decisions:
    if not problem.decisions:
        hint = "add one, such as `decisions: {guess: {loss: zero-one}}`, or list actions under `loss` or `utility`"
        raise refuse("this spec has no `decisions`", (), hint)
    solver = ProblemSolver(problem)
    gates = decision_gates(solver)
    occurring(solver)  # Every format needs it, and it can reach a limit.
    return Decisions(solver, [_decided(solver, decision, progress) for decision in problem.decisions], gates)


def decision_gates(solver: ProblemSolver) -> list[Gate]:
    updates = {update.name: update for update in solver.problem.updates}

    def gate(decision: Decision, expectation: Expectation) -> Gate:
        update, wanted = updates[expectation.subject], Verdict(expectation.expected)
        if not stakes_of(solver, decision).serves(update):
            message = f"the table of {cite(update.name)} is for a task that does not determine this decision's loss"
            raise refuse(message, expectation.path, "write the table over outcomes, without `task`", on_key=True)
        safety = judged(solver, decision, update)[1]
        passed = meets(safety.verdict, wanted)
        if passed is None and safety.never_worse and wanted is not Verdict.SAFE:
            passed = wanted is Verdict.CONSERVATIVE
        scope = {"update": update.name}
        return Gate("decision", decision.name, str(wanted), str(safety.verdict), passed, expectation.path, scope)

    return each(gate, ((decision, own) for decision in solver.problem.decisions for own in decision.expectations))


def stakes_of(solver: ProblemSolver, decision: Decision) -> Listed | Scored:
    def prepare() -> Listed | Scored:
        choice = decision.choice
        if isinstance(choice, Actions):
            return Listed(solver, choice)
        if choice.loss is Loss.ZERO_ONE and choice.task.values.size <= MAX_GUESSES:
            return Listed(solver, zero_one_table(solver, choice.task.values), guesses=True)
        return Scored(solver, choice)

    return solver.remember(("stakes", decision.name), prepare)


def judged(solver: ProblemSolver, decision: Decision, update: Update) -> tuple[Play | None, Safety]:
    """An update's rule and its decision safety."""

    def compute() -> tuple[Play | None, Safety]:
        stakes, play = stakes_of(solver, decision), None
        try:
            play = stakes.play(update)
            return play, judge(solver, update, stakes.task, play)
        except UndecidedError as error:
            return play, Safety(Verdict.UNDECIDED, reason=str(error))

    return solver.remember(("judged", decision.name, update.name), compute)


def _decided(solver: ProblemSolver, decision: Decision, progress: Progress) -> Decided:
    from safeprob_cli.commands.decide.criteria import Criteria
    from safeprob_cli.commands.decide.minimax import Rivals

    stakes, conducts = stakes_of(solver, decision), []
    rivals = Rivals(stakes)
    progress(f"{decision.name}, minimax")
    try:
        minimax: Minimax | str = rivals.minimax()
    except UndecidedError as error:
        minimax = str(error)
    for update in filter(stakes.serves, solver.problem.updates):
        progress(f"{decision.name}, {update.name}")
        conducts.append(_conduct(solver, decision, update, rivals))
    if isinstance(stakes, Scored):
        return Decided(decision, stakes, conducts, minimax)
    criteria = Criteria(stakes, decision.optimism)
    return Decided(decision, stakes, conducts, minimax, criteria.before(), criteria)


def _conduct(solver: ProblemSolver, decision: Decision, update: Update, rivals: "Rivals") -> Conduct:
    play, safety = judged(solver, decision, update)
    if play is None:
        return Conduct(update, safety)
    if safety.promise is None:
        silent = False if safety.verdict is Verdict.UNSAFE else None
        return Conduct(update, safety, play, minimax=silent, admissible=silent)
    fractions = isinstance(rivals.stakes, Listed) or (safety.exact and play.infinite is None)
    yields, promises = _range(solver, play.losses, fractions), _range(solver, safety.promise, fractions)
    undecided = {}

    def attempt(name: str, question: Callable[[], bool]) -> bool | None:
        try:
            return question()
        except UndecidedError as error:
            undecided[name] = str(error)
            return None

    minimax = yields[1] != math.inf and attempt("minimax", lambda: rivals.is_minimax(play, yields[1]))
    # The minimax forecast's loss is finite, so it beats one whose loss is infinite under every member.
    admissible = yields[0] != math.inf and attempt(
        "admissible", lambda: rivals.is_admissible(play, isinstance(update.rule, Lookup))
    )
    return Conduct(update, safety, play, yields, promises, minimax, admissible, undecided)


def _range(solver: ProblemSolver, losses: Losses | Fraction, fractions: bool) -> tuple[Number, Number]:
    """A table's losses stay fractions even where they are not exact, as they may be too large for floats."""
    if isinstance(losses, Fraction):
        return (losses, losses) if fractions else (as_float(losses), as_float(losses))
    own = losses if fractions else as_floats(losses)
    return expected(best_member(solver, own), own), expected(worst_member(solver, own), own)
