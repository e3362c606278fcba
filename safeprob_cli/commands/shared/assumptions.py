"""The assumptions in force, in plain sentences."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import mention
from safeprob_cli.model.data import Accounting
from safeprob_cli.model.problem import DEFAULT_TOLERANCE, Problem
from safeprob_cli.model.space import Interval
from safeprob_cli.model.words import event_in_words, number_in_words, thresholds_in_words
from safeprob_cli.numerals import short
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import total
from safeprob_cli.report.view import count_of, listing


def assumptions(solver: ProblemSolver, deciding: bool = False) -> list[str]:
    """`deciding` says that all verdicts are on decisions."""
    problem = solver.problem
    gated = any(decision.expectations for decision in problem.decisions)
    lines = [
        *_marginal(solver),
        *_data(problem),
        *_false_messages(problem),
        *_steps(problem),
        _message_selector(problem),
        *_bias(solver),
        *_tasks(problem),
    ]
    lines += _idle_parts(problem)
    lines += [f"Assumed: {own.text} {thresholds_in_words(own.bounds.items())}." for own in problem.assumptions]
    if problem.tolerance > DEFAULT_TOLERANCE:
        tolerance = short(problem.tolerance)
        if not deciding:
            lines.append(f"An update counts as right up to a gap of {tolerance}.")
        if deciding or gated:
            lines.append(f"A decision may miss its promise by {tolerance} of the expected size of its loss.")
    return [line for line in lines if line]


def _marginal(solver: ProblemSolver) -> Iterator[str]:
    problem = solver.problem
    outcomes = count_of(int(problem.live.sum()), "outcome")
    if problem.marginal.known:
        yield f"The marginal over {outcomes} is known exactly."
        yield from row_sentences(problem.marginal.accounting)
        return
    known = "is unknown" if problem.marginal.unknown else "lies within the given ranges"
    source = "the one of greatest entropy" if problem.observed is None else "the missing-at-random estimate"
    yield f"The marginal over {outcomes} {known}. Updates start from {source}."
    try:
        if not solver.family.reference.unique:
            yield "That estimate is not unique: of the equally likely ones, the most even is used."
    except UndecidedError as error:
        yield f"It could not be found: {error}."


def row_sentences(accounting: Accounting | None) -> Iterator[str]:
    if accounting is not None:
        files, read, filtered, skipped, unsure = accounting
        used = f"{accounting.used:,} used, {filtered:,} filtered out, {skipped:,} skipped as title or blank"
        yield f"{count_of(read, 'row')} read from {listing(files)}: {used}."
        if unsure:
            yield f"Of those filtered out, {unsure:,} might belong: a cell that `where` asks about is missing."


def _data(problem: Problem) -> Iterator[str]:
    observed = problem.observed
    if observed is None:
        return
    yield from row_sentences(observed.accounting)
    yield from observed.remarks
    size = short(Fraction(total(observed.counts), observed.scale), 10)
    if problem.sampled is not None:
        yield f"Each verdict allows for sampling error in the counts (total {size}). Other figures take them as exact."
    else:
        advice = "" if observed.confidence else " `observed.confidence` allows for sampling error."
        yield f"The counts (total {size}) are taken as exact.{advice}"
    if observed.smoothing and problem.marginal.known:
        yield "`smoothing` changes nothing here, as updates start from the known marginal. Leave it out."
    elif observed.smoothing:
        noun = "case" if observed.smoothing == 1 else "cases"
        cases = f"{number_in_words(observed.smoothing)} complete {noun}"
        yield f"Smoothing adds {cases} to every outcome of the estimate that updates start from, and to nothing else."
    if problem.reports.sizes[observed.counts > 0].max() > 1:
        yield "Data cannot show that values are missing at random."


def _idle_parts(problem: Problem) -> Iterator[str]:
    """What is declared but can make no difference, which is more often a slip than meant."""
    reports = problem.reports
    silent = np.flatnonzero(~marks(reports.message, len(reports.messages)))
    if len(silent):
        names = listing([mention(reports.messages[message]) for message in silent[:4].tolist()], total=len(silent))
        yield f"No possible outcome fits the message {names}."
    outcomes = np.flatnonzero(problem.live)
    settled = [mention(task.name) for task in problem.tasks if len(task.values_among(outcomes)) == 1]
    if settled:
        yield f"Only one value is possible for {listing(settled)}, so there is nothing to predict."


def _constraints(depends_on: tuple[str, ...], tied: bool, rules: int) -> list[str]:
    """What is known of a selector, as predicates of a sentence."""
    known = []
    if tied:
        known.append(f"depends only on {listing(depends_on, most=6)}" if depends_on else "is blind")
    if rules > 0:
        known.append(f"obeys {count_of(rules, 'rule')}")
    return known


def _false_messages(problem: Problem) -> Iterator[str]:
    by_range: dict[Interval, list[str]] = {}
    for message, ends in problem.reports.wrong.items():
        by_range.setdefault(ends, []).append(mention(problem.reports.messages[message]))
    for (low, high), names in by_range.items():
        chance = short(low) if low == high else f"{short(low)} to {short(high)}"
        yield f"Where it is not true, {listing(names, 'or')} is sent with chance {chance}."


def _steps(problem: Problem) -> Iterator[str]:
    for message, causes in problem.message_selector.by_message.items():
        variables = listing([variable.name for variable in causes.variables], most=6)
        depends = f"depends only on {variables}" if variables else "is the same for every outcome"
        yield f"The chance of {mention(problem.reports.messages[message])} {depends}."


def _message_selector(problem: Problem) -> str:
    selector, reports = problem.message_selector, problem.reports
    if problem.observed is None and reports.cells == problem.live.sum():
        return "Each outcome has just one report."
    known = _constraints(selector.depends_on, selector.tie is not None, int(selector.rule.max()) + 1)
    if known:
        return f"The choice of message {' and '.join(known)}."
    return (
        ""
        if selector.bias or problem.assumptions or reports.wrong or selector.by_message
        else "Nothing is known of how a true report is chosen."
    )


def _bias(solver: ProblemSolver) -> Iterator[str]:
    problem, bias = solver.problem, solver.problem.message_selector.bias
    if bias is None:
        return
    free = solver.family.free
    if bias == 1:
        among = ", but only among the outcomes that were seen on their own" if len(free) else ""
        yield f"Reports are coarsened at random (bias 1){among}."
    else:
        between = "outcomes that were seen on their own" if len(free) else "its outcomes"
        yield f"A report shifts the odds between {between} by a factor of at most {number_in_words(bias)} (bias)."
    yield _baseline(solver)
    if len(free):
        names = [mention(problem.outcomes.name(outcome)) for outcome in free[:4].tolist()]
        listed = listing(names, most=3 if len(names[0]) < 40 else 1, total=len(free))
        yield f"No bias binds outcomes that were never seen on their own: {listed}."


def _baseline(solver: ProblemSolver) -> str:
    """What `bias` is measured against."""
    names = [variable.name for variable in solver.problem.outcomes.variables]
    variables = listing(names, most=12)
    if solver.family.bias_is_against_data:
        return f"The baseline of bias is the missing-at-random fit, which conditions on {variables}."
    return f"The baseline of bias is the marginal of {variables}."


def _tasks(problem: Problem) -> Iterator[str]:
    selector = problem.task_selector
    known = _constraints(selector.depends_on, selector.tie is not None, len(selector.low) - 1)
    for task in problem.tasks:
        if task.when is not None:
            yield f"{mention(task.name)} is asked exactly when {event_in_words(task.when)}."
    if not selector.options:
        return
    if selector.fixed:
        yield f"That {'another' if selector.when else 'a'} task is asked tells nothing about the outcome."
    elif len(selector.options) == 1:
        name = mention(problem.tasks[selector.options[0]].name)
        yield f"{name} is always asked. If it is asked only in some cases, give it a `when`."
    elif known:
        yield f"The choice of task {' and '.join(known)}."
    else:
        yield "Nothing is known of how a task is chosen."
