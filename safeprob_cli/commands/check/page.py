"""The page of `safeprob check`."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.shared.assumptions import assumption_blocks
from safeprob_cli.commands.shared.members import name_reports, suppose
from safeprob_cli.commands.shared.snippets import coarsening
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.labels import mention
from safeprob_cli.model.problem import Problem
from safeprob_cli.model.verdicts import Verdict, meets
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.blocks import Bar, Block, Code, Heading, IntervalChart, Plot, Span, Table, say
from safeprob_cli.report.view import View, count_of, digits_for, judged, listing
from safeprob_cli.updates.safety import Result

_TASK_COLUMNS = 3
_VERDICT_ROWS = 12
_PLOTTED_ROWS = 20
_PASTED_REPORTS = 40


def check_page(checked: Checked, view: View) -> list[Block]:
    problem, blocks = checked.solver.problem, list[Block]()
    if checked.claims:
        from safeprob_cli.commands.check.claims_page import claim_blocks

        blocks += [*claim_blocks(checked.solver, checked.claims, view), Heading("Updates")]
    blocks.append(_verdicts(problem, checked.results, view))
    if view.brief:
        return blocks
    detailed = checked.results if view.everything else _worth_a_section(checked)
    for result in detailed:
        blocks += result_blocks(checked.solver, result, view)
    if any(result.update.name == "naive" and result.verdict is Verdict.UNSAFE for result in detailed):
        blocks += _repair(checked, view)
    return blocks + assumption_blocks(checked.solver)


def _worth_a_section(checked: Checked) -> list[Result]:
    """For each update that is not safe, one task: that of a failed gate, or of any gate, or else the worst."""
    problem, chosen = checked.solver.problem, []
    for update in problem.updates:
        gates = [gate for gate in checked.gates if gate.kind == "update" and gate.name == update.name]
        if checked.claims and not gates:
            continue
        urgency = {gate.scope.get("task"): -1 if gate.passed else -2 for gate in gates}
        own = [r for r in checked.results if r.update is update and not meets(r.verdict, Verdict.SAFE)]
        own.sort(key=lambda result: (urgency.get(problem.tasks[result.task].name, 0), _worst_first(result)))
        chosen += own[:1]
    if len(problem.reports.labels) == 1 and [result.update.name for result in chosen[:2]] == ["naive", "marginal"]:
        del chosen[0 if any(gate.name == "marginal" for gate in checked.gates) else 1]  # They are the same update.
    return chosen


def _worst_first(result: Result) -> tuple[int, float]:
    verdict, gap = result.badness
    return -verdict, -gap


def _verdict(result: Result | None, view: View) -> str | Span:
    if result is None:
        return "-"
    if result.never_asked:
        return Span("never asked", "dim")
    shows_gap = result.gap is not None and (result.verdict is Verdict.UNSAFE or result.gap > 1e-12)
    return judged(result.verdict, f", gap {view.text(result.gap, result.exact)}" if shows_gap and result.gap else "")


def _verdicts(problem: Problem, results: Sequence[Result], view: View) -> Table:
    """Updates by tasks, turned or listed from the worst down where that is too wide."""
    found = {(result.update.name, result.task): result for result in results}
    updates, tasks = (
        [update.name for update in problem.updates],
        list(enumerate(t.name for t in problem.tasks)),
    )
    if len(tasks) <= _TASK_COLUMNS and len(updates) <= _VERDICT_ROWS:
        rows = [[update, *(_verdict(found.get((update, t)), view) for t, _ in tasks)] for update in updates]
        return Table(["update", *(name for _, name in tasks)], rows)
    if len(updates) <= _TASK_COLUMNS and len(tasks) <= _VERDICT_ROWS:
        rows = [[name, *(_verdict(found.get((update, t)), view) for update in updates)] for t, name in tasks]
        return Table(["task", *updates], rows)
    rows = [[r.update.name, tasks[r.task][1], _verdict(r, view)] for r in sorted(results, key=_worst_first)]
    return view.table(["update", "task", "verdict"], rows, _VERDICT_ROWS)


def result_blocks(solver: ProblemSolver, result: Result, view: View) -> list[Block]:
    """The worst rows of one update for one task, and its counterexample."""
    task = solver.problem.tasks[result.task]
    blocks: list[Block] = [Heading(f"{result.update.name} is {result.verdict} for {task.name}")]
    if result.reason:
        blocks.append(say(f"{result.reason[0].upper()}{result.reason[1:]}."))
    if result.comparison is not None and not result.never_asked:
        blocks += _rows(solver, result, view)
    if result.counterexample is not None:
        blocks.append(say(counterexample_text(solver, result, view)))
    if result.verdict is Verdict.UNSAFE and (levels := [str(k) for k, holds in result.levels.holds.items() if holds]):
        blocks.append(say(Span(f"Weaker guarantees that still hold: {', '.join(levels)}.", "dim")))
    return blocks


def _rows(solver: ProblemSolver, result: Result, view: View) -> list[Block]:
    problem = solver.problem
    table, forecast, values = result.comparison, result.forecast, problem.tasks[result.task].values
    assert table is not None and forecast is not None
    predicts = forecast.predicts
    gaps = np.where(predicts[table.group], table.gaps().round(15), 2)
    rows = np.argsort(-gaps, kind="stable")
    if values.size == 2 and not view.everything:  # The second value's row mirrors the first's.
        rows = rows[np.append(True, table.group[1:] != table.group[:-1])[rows]]
    total_rows = len(rows)
    if result.verdict is Verdict.UNSAFE and not view.everything and result.gap and result.gap > 1e-9:
        rows = rows[gaps[rows] >= min(float(problem.tolerance) + 1e-15, gaps.max())]
    by_group = np.argsort(forecast.group, kind="stable")
    starts = starts_of(forecast.group[by_group], forecast.groups)
    digits = digits_for(result.gap or 0.0) if result.verdict is Verdict.UNSAFE else 4

    def cells(chosen: Indices) -> list[tuple[str, str, str, str, Bar]]:
        found = []
        for row in chosen.tolist():
            group, lower, upper = table.group[row], table.lower.at(row), table.upper.at(row)
            predicted = table.predicted.at(row) if predicts[group] else None
            says = "nothing" if predicted is None else view.text(predicted, forecast.exact, digits)
            truth = view.interval(lower, upper, solver.credal.exact, digits)
            bar = Bar(float(lower), float(upper), None if predicted is None else float(predicted))
            given = name_reports(problem, by_group[starts[group] : starts[group + 1]])
            found.append((given, values.name(table.value.item(row)), says, truth, bar))
        return found

    def chart() -> IntervalChart:
        labelled = [(f"{value} given {given}", bar) for given, value, _, _, bar in cells(rows[:_PLOTTED_ROWS])]
        return IntervalChart(f"What {result.update.name} says, against what can be true", labelled)

    shown = rows[: len(view.cut(range(len(rows))))]
    header = ["given", "value", "says", "truth", "0               1"]
    return [Table(header, cells(shown), total_rows - len(shown)), Plot(chart)]


def counterexample_text(solver: ProblemSolver, result: Result, view: View) -> str:
    problem, credal, found = solver.problem, solver.credal, result.counterexample
    assert found is not None and result.forecast is not None
    focus, task = result.forecast.group == found.group, problem.tasks[result.task]
    mechanism = suppose(problem, found.member, focus, view, credal.exact, credal.key(result.task))
    given = name_reports(problem, np.flatnonzero(focus))
    given = "" if focus.all() else f" given {mention(given) if focus.sum() == 1 else given},"
    if found.predicted is None:
        return f"{mechanism} Then{given} the update has nothing to say."
    digits = digits_for(found.predicted - found.actual)
    actual = view.text(found.actual, credal.exact, digits)
    predicted = view.text(found.predicted, result.forecast.exact, digits)
    value = mention(task.values.name(found.value))
    return f"{mechanism} Then{given} the chance of {value} is {actual}, not {predicted}."


def _repair(checked: Checked, view: View) -> list[Block]:
    problem, repair, blocks = checked.solver.problem, checked.repair, list[Block]()
    if safe := [name for name, verdict in checked.verdicts.items() if meets(verdict, Verdict.SAFE)]:
        blocks.append(say("Safe here: ", Span(listing(safe, most=6), "good"), "."))
    if repair is None:
        advice = "The marginal is uncertain. `safeprob robust` gives the update whose worst case is best."
        if problem.marginal.known:
            advice = "Being asked is evidence too, so merging reports does not help. `safeprob explain` shows how."
        return [Heading("What to use instead"), *blocks, say(advice)]
    names = [problem.tasks[task].name for task in repair.tasks]
    tasks = "" if len(names) == len(problem.tasks) else f" for {listing(names)}"
    if repair.group.any():
        offer = f"Conditioning is safe{tasks} once overlapping reports are not told apart"
    else:
        offer = f"All reports overlap, so the coarsening that is safe{tasks} is the marginal"
    joined = int((np.bincount(repair.group)[repair.group] > 1).sum())
    if joined > _PASTED_REPORTS and not view.everything:
        blocks.append(say(f"{offer}. That joins {count_of(joined, 'report')}; --all shows the YAML."))
    else:
        taken = [update.name for update in problem.updates[2:]]
        blocks.append(say(f"{offer}. Add this under `updates`:" if taken else f"{offer}:"))
        blocks.append(Code(coarsening(problem.reports, repair.group, taken)))
    return [Heading("What to use instead"), *blocks]
