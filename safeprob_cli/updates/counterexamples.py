"""A counterexample that is too large to list, told by its rule.

It sets the cases with one value of the task apart from all others. By Bayes' rule, that value's chance beforehand and
the chances with which the two kinds of case are reported and asked about then give its chance afterwards.
"""

import numpy as np

from safeprob_cli.credal.engines.choices import common_values
from safeprob_cli.credal.engines.known_marginal import choices_by_outcome
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.mechanism import Leaning, Mechanism, ValueRule
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import float_sums, marks
from safeprob_cli.numerics.ratios import Mask, Ratios, indicator
from safeprob_cli.updates.case_names import SAME_CHANCE, first_names
from safeprob_cli.updates.mechanisms import describe_mechanism


def describe_counterexample(solver: ProblemSolver, task: int, member: Member, focus: Mask, value: int) -> Mechanism:
    """What a member does to make the chance of a task's value wrong, given the reports in `focus`."""
    problem, credal = solver.problem, solver.credal
    told = focus[problem.reports.cell_report]
    effect = np.where(problem.task_selector.when.get(task, True), solver.values(task) == value, 2)
    each_message = common_values(effect[told], problem.reports.cell_outcome[told], problem.outcomes.size) is None
    mechanism = describe_mechanism(problem, member, focus, credal.exact, credal.key(task), each_message=each_message)
    return _by_its_rule(problem, mechanism, member, focus, task, value)


def _by_its_rule(
    problem: Problem, mechanism: Mechanism, member: Member, focus: Mask, task: int, value: int
) -> Mechanism:
    """The mechanism, with each part that it would have to cut short replaced by its rule for this task's value."""
    own, reports, mass = problem.tasks[task], problem.reports, member.mass
    if own.offset is not None:  # The outcome alone does not have the value.
        return mechanism
    hit, told = own.at_cells(reports) == value, focus[reports.cell_report]
    named = None if focus.all() else first_names(reports.labels.__getitem__, np.flatnonzero(focus))
    rule = ValueRule(own.name, own.values.name(value), named)
    if mechanism.marginal is not None and mechanism.marginal.total > len(mechanism.marginal.names):
        rule, mechanism = rule._replace(prior=mass.dot(indicator(hit))), mechanism._replace(marginal=None)
    if mechanism.cuts_messages and named is not None:
        sending = _leaning(mass * told, mass, hit)._replace(extreme=_is_extreme(problem, mass, told, hit))
        rule, mechanism = rule._replace(sending=sending), mechanism._replace(messages=(), more_messages=False)
    if mechanism.cuts_asking:
        asking = _leaning(member.asked(task) * told, mass * told, hit)
        rule, mechanism = rule._replace(asking=asking), mechanism._replace(asking=(), more_asking=False)
    return mechanism._replace(rule=rule)


def _leaning(part: Ratios, whole: Ratios, hit: Mask) -> Leaning:
    sizes = [(part.dot(indicator(cells)), whole.dot(indicator(cells))) for cells in (hit, ~hit)]
    with_value, without = (top / bottom if bottom else top for top, bottom in sizes)
    return Leaning(with_value, without)


def _is_extreme(problem: Problem, mass: Ratios, told: Mask, hit: Mask) -> int:
    """1 if the outcomes with the value send the told cells all that their rules allow, and the others the least.

    -1 for the reverse, and 0 for neither.
    """
    cells, outcome, choices = np.flatnonzero(told), problem.reports.cell_outcome, choices_by_outcome(problem)
    senders = choices.sending(cells, np.zeros_like(cells))
    weight = float_sums(mass.floats(), outcome)[senders.block]
    sent = float_sums(mass[cells].floats(), senders.of_option)
    has_value = marks(senders.of_option[hit[cells]], len(sent))
    for sign, eager in ((1, has_value), (-1, ~has_value)):
        ends = Ratios(np.where(eager, senders.most, senders.least), choices.scale).floats()
        if (np.abs(sent - ends * weight) <= SAME_CHANCE * weight).all():
            return sign
    return 0
