"""The decision safety of an update as plain data, and the gates on it, which `check` shares with `decide`."""

from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import leaves_open
from safeprob_cli.commands.decide.listed import ListedActions, zero_one_table
from safeprob_cli.commands.decide.policy import Policy
from safeprob_cli.commands.decide.promises import Judgement, has_own_joint, judge, promised_under
from safeprob_cli.commands.decide.result import BrokenPromise, DecisionGate, DecisionSafety, SafetyVersion
from safeprob_cli.commands.decide.scored import ScoredForecast
from safeprob_cli.credal.rules.judged_cases import JudgedMember, is_ever_asked, judged_cases
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import Faults, UndecidedError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.decide import MAX_LISTED_GUESSES
from safeprob_cli.model.mechanism import Mechanism
from safeprob_cli.model.problem import Actions, Decision, Robust, Update
from safeprob_cli.model.verdicts import Expectation, Gate, Verdict, meets
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Ratios, as_float
from safeprob_cli.updates.asking import describe_asking
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table
from safeprob_cli.updates.scoring import as_floats, expected

Stakes = ListedActions | ScoredForecast


class JudgedUpdate(NamedTuple):
    version: SafetyVersion
    policy: Policy | None
    """None where a limit was reached before the rule was known."""
    judgement: Judgement


def decision_gates(solver: ProblemSolver) -> list[DecisionGate]:
    """A gate for each entry of each decision's `expect`, with the data for its reason. Raises InputError."""
    gates = []
    with Faults() as faults:
        for decision in solver.problem.decisions:
            for expectation in decision.expectations:
                with faults.catch():
                    gates.append(_gate(solver, decision, expectation))
    return gates


def _gate(solver: ProblemSolver, decision: Decision, expectation: Expectation) -> DecisionGate:
    update = next(update for update in solver.problem.updates if update.name == expectation.subject)
    stakes, wanted = stakes_of(solver, decision), Verdict(expectation.expected)
    if not stakes.serves(update):
        message = f"the update {cite(update.name)} is for a task that does not determine this decision's loss"
        raise refuse(message, expectation.path, "leave out its `task`, and write a table over outcomes", on_key=True)
    judged = judge_update(stakes, update, version_for(stakes, decision, update))
    verdict = judged.judgement.verdict
    passed = meets(verdict, wanted)
    if passed is None and judged.judgement.never_worse and wanted is not Verdict.SAFE:
        passed = wanted is Verdict.CONSERVATIVE
    gate = Gate("decision", decision.name, str(wanted), str(verdict), passed, expectation.path, {"update": update.name})
    return DecisionGate(gate, labelled_safety(stakes, judged, describe=not passed, with_joint=False))


def stakes_of(solver: ProblemSolver, decision: Decision) -> Stakes:
    """The decision, over the cases in which it is taken. Raises InputError if there are none."""
    if decision.asked is not None and not is_ever_asked(solver, decision.asked):
        message = "this decision is never taken: its task is never asked"
        raise refuse(message, ("decisions", decision.name, "task"))

    def prepare() -> Stakes:
        cases, choice = judged_cases(solver, decision.asked), decision.choice
        if isinstance(choice, Actions):
            return ListedActions(cases, choice)
        if choice.loss is Loss.ZERO_ONE and choice.task.values.size <= MAX_LISTED_GUESSES:
            return ListedActions(cases, zero_one_table(solver.problem, choice.task), Loss.ZERO_ONE)
        return ScoredForecast(cases, choice)

    return solver.remember(("stakes", decision.name), prepare)


def version_for(stakes: Stakes, decision: Decision, update: Update) -> SafetyVersion:
    """The version that the decision names; else the joint one for an update that has a joint."""
    if decision.promise is not None:
        return SafetyVersion(decision.promise)
    return SafetyVersion.JOINT if has_own_joint(stakes.cases, update) else SafetyVersion.CONDITIONAL


def judge_update(stakes: Stakes, update: Update, version: SafetyVersion) -> JudgedUpdate:
    """An update's rule and its decision safety. In the conditional version every update counts as a table."""
    optimal = version is SafetyVersion.JOINT and isinstance(update.rule, Robust) and update.rule.loss is stakes.score

    def compute() -> JudgedUpdate:
        policy = None
        try:
            policy = stakes.policy(update, optimal)
            return JudgedUpdate(version, policy, judge(stakes.cases, update, stakes.task, policy, version))
        except UndecidedError as error:
            exact = policy is not None and policy.rule.exact and stakes.cases.exact
            return JudgedUpdate(version, policy, Judgement(Verdict.UNDECIDED, reason=str(error), exact=exact))

    return stakes.solver.remember(("judged update", stakes, update.name, version), compute)


def in_own_sense(stakes: Stakes, loss: Number) -> Number:
    """A loss as the decision states its figures: as it is, or as a utility."""
    return -loss if isinstance(stakes, ListedActions) and stakes.actions.utility else loss


def labelled_safety(stakes: Stakes, judged: JudgedUpdate, *, describe: bool, with_joint: bool) -> DecisionSafety:
    """`describe` asks for a counterexample's mechanism and `with_joint` for its rows. Each is a pass over all cells."""
    cases, policy, found = stakes.cases, judged.policy, judged.judgement
    exact = found.exact and policy is not None and policy.infinite is None
    breach = None
    if policy is not None and found.breach is not None and found.promise is not None:
        member = found.breach
        breach = BrokenPromise(
            promised=in_own_sense(stakes, promised_under(found.promise, member.mass)),
            actual=in_own_sense(stakes, expected(member.mass, policy.losses)),
            mechanism=_mechanism(stakes, policy, found, member) if describe else None,
            joint=joint_table(cases.problem, member.source, cases.exact, cases.selective) if with_joint else None,
        )
    return DecisionSafety(found.verdict, judged.version, found.reason, breach, found.tolerated, exact)


def _mechanism(stakes: Stakes, policy: Policy, found: Judgement, member: JudgedMember) -> Mechanism:
    """What the member does about the reports that matter."""
    cases, cell_report = stakes.cases, stakes.cases.problem.reports.cell_report
    focus = leaves_open(stakes.solver, stakes.state)
    if cases.problem.observed is None:  # Tell of the report that adds most to the shortfall.
        assert found.promise is not None
        sent = member.mass.num > 0
        promise = found.promise[sent].floats() if isinstance(found.promise, Ratios) else as_float(found.promise)
        shortfall = (as_floats(policy.losses)[sent] - promise) * member.mass[sent].floats()
        focus = np.arange(len(focus)) == float_sums(shortfall, cell_report[sent]).argmax()
    mechanism = describe_mechanism(cases.problem, member.source, focus, cases.exact)
    is_finite = policy.infinite is None or not policy.infinite.any()
    if mechanism.cuts_messages and cases.chooses_by_outcome and is_finite:
        return mechanism._replace(messages=(), more_messages=False, worst_for_each=True)
    if not cases.selective:
        return mechanism
    # The shortfall can come from asking after some reports more than others, so all of them count here.
    asks = describe_asking(cases.problem, member.source, np.ones_like(focus), cases.exact, cases.task)
    return mechanism._replace(task=asks.task, asking=asks.asking, more_asking=asks.more_asking)
