"""Each `forecast` under `updates`, with the entries of `expect` and `decisions` that speak of it."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TypeVar

import numpy as np

from safeprob_cli.compile.combinations import keys_that_need_grid
from safeprob_cli.compile.decisions import read_actions
from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.compile.outcomes import VariableTable, check_size, grid_of
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.statements import probability_variable
from safeprob_cli.compile.tasks import read_stated_tasks
from safeprob_cli.compile.updates import check_update_name, update_names
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import EVERYTHING, Event, Labelled, variables_of
from safeprob_cli.model.forecasts import ForecastDecision, ForecastGate, Forecasts, LoggedForecast
from safeprob_cli.model.points import Points
from safeprob_cli.model.verdicts import Expectation, Level, Verdict
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.sections.updates import DecisionEntry, Expected, ForecastUpdate, LevelWithin

T = TypeVar("T")

_EXPECTED = (Verdict.SAFE, Verdict.UNSAFE, Level.CALIBRATED, Level.RIGHT_ON_AVERAGE)


def without_forecasts(spec: Spec) -> Spec:
    """What is left for the grid. If that has no use for the tasks and decisions, they serve the forecasts alone."""
    names = Labels(name for name in update_names(spec.updates).names if not _is_forecast(spec, name))

    def others(section: Mapping[str, T]) -> dict[str, T]:
        return {name: entry for name, entry in section.items() if names.matches(name)}

    decisions = {name: own.model_copy(update={"expect": others(own.expect)}) for name, own in spec.decisions.items()}
    gated = {name: decision for name, decision in decisions.items() if decision.expect}
    rest = {"updates": others(spec.updates), "expect": others(spec.expect), "decisions": gated}
    least = spec.model_copy(update=rest | {"tasks": None})
    return spec.model_copy(update=rest | {"decisions": decisions}) if any(keys_that_need_grid(least)) else least


def _is_forecast(spec: Spec, name: str) -> bool:
    return isinstance(spec.updates.get(name), ForecastUpdate)


def _forecast_named(spec: Spec, typed: str, path: KeyPath) -> str | None:
    """None for another kind of update. Raises InputError if the key at `path` names none."""
    names = update_names(spec.updates)
    name = names[names.index(typed, "update", path, on_key=True)]
    return name if _is_forecast(spec, name) else None


def read_forecasts(spec: Spec, variables: VariableTable) -> Forecasts:
    """A forecast that `expect` does not name must be safe."""
    entries = {name: entry for name, entry in spec.updates.items() if isinstance(entry, ForecastUpdate)}
    read = read_entries(entries, ("updates",), lambda *entry: _read_forecast(spec, variables, *entry))
    by_name = dict(zip(entries, read, strict=True))
    gates: list[ForecastGate] = []
    decisions: list[ForecastDecision] = []
    with Faults() as faults:
        for typed, gate in spec.expect.items():
            name = _forecast_named(spec, typed, ("expect", typed))
            if name is None:
                continue
            for task, expected in gate.items() if isinstance(gate, dict) else [(None, gate)]:
                with faults.catch():
                    path = ("expect", typed) if task is None else ("expect", typed, task)
                    gates.append(_gate(variables, by_name[name], task, expected, path))
        for title, entry in spec.decisions.items():
            with faults.catch():
                decisions += _decisions(spec, variables, by_name, title, entry)
    named = {gate.expectation.subject for gate in gates}
    gates += [_gate(variables, own, None, Verdict.SAFE, own[0].path) for own in read if own[0].update not in named]
    return Forecasts(tuple(forecast for own in read for forecast in own), tuple(gates), tuple(decisions))


def _read_forecast(
    spec: Spec, variables: VariableTable, name: str, entry: ForecastUpdate, path: KeyPath
) -> list[LoggedForecast]:
    """For its own task, or else for each that is an event."""
    check_update_name(name, path)
    if not isinstance(spec.observed, ObservedFile):
        raise refuse("a `forecast` needs a data file", path, "name the log under `observed.file`", on_key=True)
    if not spec.has("tolerance"):
        hint = "add the largest error that you can live with, such as `tolerance: 0.05`"
        raise refuse("a `forecast` needs a `tolerance`", path, hint, on_key=True)
    if spec.task_selector != "fixed":
        hint = "say under the task's `when` in which cases the model is consulted"
        raise refuse("`task_selector` cannot stand beside a `forecast`", ("task_selector",), hint, on_key=True)
    score = probability_variable(variables, entry.forecast, (*path, "forecast"))
    tasks = read_stated_tasks(variables, spec.tasks or {})
    if entry.task is not None:
        tasks = [tasks[Labels(task.name for task in tasks).index(entry.task, "task", (*path, "task"))]]
    cuts = None if entry.bands is None else tuple(cut for cut in entry.bands if 0 < cut < 1)
    forecasts = [
        LoggedForecast(name, task.name, path, score, task.predict, task.when or EVERYTHING, cuts, spec.tolerance)
        for task in tasks
        if isinstance(task.predict, Event)
    ]
    if not forecasts:
        hint = "write it like `tasks: {fraud: {predict: {fraud: yes}}}`"
        raise refuse("a `forecast` needs a task that is an event", path, hint, on_key=True)
    if any(own.event != forecasts[0].event for own in forecasts):
        raise refuse("the tasks predict different events", path, "name this forecast's own under `task`", on_key=True)
    return forecasts


def _for_task(forecasts: Sequence[LoggedForecast], task: str, path: KeyPath) -> LoggedForecast:
    return forecasts[Labels(own.task for own in forecasts).index(task, "task of this forecast", path)]


def _gate(
    variables: VariableTable, forecasts: list[LoggedForecast], task: str | None, expected: Expected, path: KeyPath
) -> ForecastGate:
    word = expected.level if isinstance(expected, LevelWithin) else expected
    if word not in _EXPECTED:
        raise refuse(f"'{word}' does not apply to a `forecast`", path, f"use one of {', '.join(_EXPECTED)}")
    covered = forecasts if task is None else [_for_task(forecasts, task, path)]
    within = variables.find_labelled(expected.within, (*path, "within")) if isinstance(expected, LevelWithin) else ()
    return ForecastGate(Expectation(covered[0].update, task and covered[0].task, word, path), tuple(covered), within)


def _decisions(
    spec: Spec, variables: VariableTable, forecasts: Mapping[str, list[LoggedForecast]], name: str, entry: DecisionEntry
) -> list[ForecastDecision]:
    """One for each forecast that its `expect` names. Without `expect`, one for each forecast of its task."""
    path = ("decisions", name)
    gates: dict[str, Expectation | None] = {}
    for typed, verdict in entry.expect.items():
        if update := _forecast_named(spec, typed, (*path, "expect", typed)):
            gates[update] = Expectation(update, None, verdict, (*path, "expect", typed))
    if not entry.expect and name not in without_forecasts(spec).decisions:
        tasks_of = {update: Labels(one.task for one in own) for update, own in forecasts.items()}
        serving = [update for update, tasks in tasks_of.items() if entry.task and tasks.matches(entry.task)]
        gates = dict.fromkeys(serving or forecasts)
    decisions = []
    for update, gate in gates.items():
        forecast = forecasts[update][0]._replace(when=EVERYTHING)
        if entry.task is not None:
            forecast = _for_task(forecasts[update], entry.task, (*path, "task"))
        losses = _losses(variables, entry, forecast.event, path)
        decisions.append(ForecastDecision(name, forecast, losses, entry.utility is not None, gate))
    return decisions


def _losses(
    variables: VariableTable, entry: DecisionEntry, event: Event, path: KeyPath
) -> tuple[tuple[Fraction, Fraction], ...]:
    """Of each action, without the event and with it. The tables are read on a grid of the event's own variables."""
    if entry.promise == "joint":
        raise refuse("a `forecast` has no joint distribution", (*path, "promise"), "leave this key out")
    if entry.loss is Loss.ZERO_ONE:
        return (Fraction(0), Fraction(1)), (Fraction(1), Fraction(0))
    if isinstance(entry.loss, Loss):
        hint = "to score the forecast, make a claim with `brier` or `log_loss`"
        raise refuse("a decision on a `forecast` needs listed actions", (*path, "loss"), hint)
    named = list(dict.fromkeys(variables_of(event)))
    over = named if entry.over is None else variables.find_all(entry.over, (*path, "over"))
    labelled = [variable for variable in over if isinstance(variable, Labelled)]
    if set(labelled) != set(over) or set(over) != set(named):
        hint = "the forecast's event and `over` must name the same variables, each declared with labels"
        raise refuse("the forecast does not determine this decision's loss", path, hint, on_key=True)
    check_size([len(variable.labels) for variable in labelled])
    scope = Scope(VariableTable(labelled), grid_of(labelled))
    actions = read_actions(scope, entry, entry.loss or entry.utility or {}, path)
    happens = holds(event, Points.of_outcomes(scope.outcomes, np.asarray(actions.states)))
    losses = []
    for action, row in zip(actions.labels.names, actions.losses, strict=True):
        without, with_event = set(row[~happens].tolist()), set(row[happens].tolist())
        if len(without) != 1 or len(with_event) != 1:
            message = f"{cite(action)} needs one figure where the forecast's event happens, and one where it does not"
            raise refuse(message, path, on_key=True)
        losses.append((Fraction(without.pop(), actions.scale), Fraction(with_event.pop(), actions.scale)))
    return tuple(losses)
