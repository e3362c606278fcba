"""The grid of all declared variables, what has been laid on it so far, and its reports by any spelling of a name."""

import json
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.label_sets import other_codes
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, quote
from safeprob_cli.limits.spec import MAX_JOINT_VALUES
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import AllOf, AnyOf, AnyVariable, Derived, Event, HasLabel, Labelled, Not, variables_of
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import Reports, Task
from safeprob_cli.model.space import Grid, Variable, row_part
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Indices, Mask


class Scope:
    """A part that is still None had a fault, and whatever `need`s it is skipped."""

    def __init__(self, variables: VariableTable, outcomes: Grid) -> None:
        self.variables = variables
        self.outcomes = outcomes
        self.on_grid = {variable.name: variable for variable in outcomes.variables}
        """The declared variables, and the derived ones that have been laid on the grid."""
        self.live: Mask | None = None
        """The outcomes that the marginal does not rule out."""
        self.messages: Labels | None = None
        self.reports: Reports | None = None
        self.revealed: dict[int, Grid] = {}
        """What each message with a `reveal` shows."""
        self.truths: dict[str, Event] = {}
        """By message, the event of which it is true."""
        self.from_file = False
        """Whether the reports are the rows of a data file."""
        self.named_tasks: Labels | None = None
        self.tasks: tuple[Task, ...] | None = None

    def laid(self, variable: AnyVariable) -> Variable:
        """The variable as a function of the outcome."""
        return need(self.on_grid.get(variable.name))

    def grid(self, names: Sequence[str], path: KeyPath, beside: Sequence[str] = ()) -> Grid:
        """The joint values of the variables listed at `path`, other than the built-in names in `beside`."""
        grid = Grid(tuple(map(self.laid, self.variables.find_all(names, path, beside))))
        if grid.size > MAX_JOINT_VALUES:
            raise refuse(f"these variables have more than {MAX_JOINT_VALUES:,} joint values", path)
        return grid

    def name_outcomes(self, outcomes: Indices) -> str:
        """The first of some outcomes, and how many more there are."""
        more = f" and {len(outcomes) - 1:,} more" if len(outcomes) > 1 else ""
        return f"the outcome {cite(self.outcomes.name(int(outcomes[0])))}{more}"

    def cells_for(self, events: Sequence[Event], also: Sequence[AnyVariable] = ()) -> Points:
        """The cells, ready for evaluating these events and variables."""
        return self._with_derived(Points.of_cells(self.outcomes, need(self.reports)), events, also)

    def holds_at_cells(self, event: Event) -> Mask:
        return holds(event, self.cells_for([event]))

    def holds_after(self, event: Event, reports: Indices) -> Mask:
        """For each of these reports in turn, whether the event holds at each outcome, be the report true or not."""
        place, outcome = np.divmod(np.arange(len(reports) * self.outcomes.size), self.outcomes.size)
        points = replace(Points.of_outcomes(self.outcomes, outcome), report=reports[place])
        return holds(event, self._with_derived(points, [event]))

    def outcomes_in(self, event: Event) -> Indices:
        """The outcomes of an event, in any order and perhaps repeated.

        One that only lists labels takes time for its own size and not the grid's, as there may be a million of them.
        """
        if isinstance(event, HasLabel) and len(self.outcomes.variables) == 1 and isinstance(event.variable, Labelled):
            return np.array(event.codes, dtype=np.int64)
        if isinstance(event, AnyOf):
            return self._union(event.parts)
        chosen = _labels_by_variable(event)
        if chosen is not None:
            return self._product(chosen)
        everywhere = Points.of_outcomes(self.outcomes, np.arange(self.outcomes.size))
        return np.flatnonzero(holds(event, self._with_derived(everywhere, [event])))

    def _with_derived(self, points: Points, events: Sequence[Event], also: Sequence[AnyVariable] = ()) -> Points:
        """The labels of derived variables are looked up, which is quicker than evaluating their events again."""
        assert points.outcome is not None
        named = {*also, *(variable for event in events for variable in variables_of(event))}
        derived = [variable for variable in named if isinstance(variable, Derived)]
        return replace(points, codes={variable: self.laid(variable).of(points.outcome) for variable in derived})

    def _union(self, parts: Sequence[Event]) -> Indices:
        found = [np.zeros(0, dtype=np.int64)]
        listed = 0
        for part in parts:
            found.append(self.outcomes_in(part))
            listed += len(found[-1])
            if listed > 2 * self.outcomes.size:  # Repeats must not fill the memory.
                found = [distinct(np.concatenate(found))[0]]
                listed = len(found[0])
        return np.concatenate(found)

    def _product(self, chosen: dict[str, Indices]) -> Indices:
        """The outcomes with one of the chosen labels of each variable, or with any where none are chosen."""
        outcomes = np.zeros(1, dtype=np.int64)
        for variable in self.outcomes.variables:
            codes = chosen[variable.name] if variable.name in chosen else np.arange(len(variable.labels))
            outcomes = (outcomes[:, None] + codes * variable.stride).ravel()
        return outcomes


def _labels_by_variable(event: Event) -> dict[str, Indices] | None:
    """The labels that an event allows each declared variable that it names; None if it says anything else."""
    chosen: dict[str, Indices] = {}
    for part in event.parts if isinstance(event, AllOf) else [event]:
        match part:
            case HasLabel(Labelled(name), codes) if name not in chosen:
                chosen[name] = distinct(np.array(codes, dtype=np.int64))[0]
            case Not(HasLabel(Labelled(name, labels), codes)) if name not in chosen:
                chosen[name] = other_codes(labels, codes)
            case _:
                return None
    return chosen


_LABEL = r'\s*(?:"(?:[^"\\]|\\.)*"\s*|[^,=|()"]+)'
"""A JSON string, or text without the signs that part a name."""
_ASSIGNMENT = re.compile(rf"({_LABEL})=({_LABEL}(?:\|{_LABEL})*)(?:,|$)")
_ASSIGNMENTS = re.compile(rf"(?:{_ASSIGNMENT.pattern})++")
_MESSAGE_WITH_VALUES = re.compile(rf"({_LABEL})\((.*)\)\s*", re.DOTALL)


def find_report(scope: Scope, name: str, path: KeyPath, *, on_key: bool = False) -> int | None:
    """The report of this name; None if the name is well formed but no such report can occur."""
    labels = need(scope.reports).labels
    if not labels.matches(name):
        standard = _standard_values(scope.outcomes, name) if scope.from_file else _standard_message(scope, name)
        if standard is not None:
            return labels.exact.get(standard)
    return labels.index(name, "report", path, on_key=on_key)


def _standard_message(scope: Scope, name: str) -> str | None:
    """The name of a message with what it reveals, as reports spell it; None if it is not well formed."""
    messages = need(scope.messages)
    message = messages.find(name)
    if message is not None:
        return None if message in scope.revealed else messages[message]
    match = _MESSAGE_WITH_VALUES.fullmatch(name)
    if match is None:
        return None
    message = _find_label(messages, match[1])
    if message is None or message not in scope.revealed:
        return None
    values = _standard_values(scope.revealed[message], match[2], exact=True)
    return values and f"{quote(messages[message])}({values})"


def _standard_values(grid: Grid, text: str, *, exact: bool = False) -> str | None:
    """A text such as `x=1, y=a|b, z=?` as reports spell it.

    None unless it names each variable once, and if `exact` with one label.
    """
    names = Labels(variable.name for variable in grid.variables)
    assignments = _ASSIGNMENT.findall(text) if _ASSIGNMENTS.fullmatch(text) else []
    written = {_find_label(names, name): labels for name, labels in assignments}
    if len(assignments) != len(names) or written.keys() != set(range(len(names))):
        return None
    codes = [_alternatives(variable.labels, written[index]) for index, variable in enumerate(grid.variables)]
    if not all(codes) or (exact and max(map(len, codes)) > 1):
        return None
    return ", ".join(map(row_part, grid.variables, codes))


def _alternatives(labels: Labels, text: str) -> list[int]:
    """The labels of `a|b`, or all of them for `?`. Empty if one is unknown."""
    if text.strip() == "?":
        return list(range(len(labels)))
    codes = {_find_label(labels, written) for written in re.findall(_LABEL, text)}
    return [] if None in codes else sorted(code for code in codes if code is not None)


def _find_label(labels: Labels, written: str) -> int | None:
    written = written.strip()
    try:
        return labels.find(json.loads(written) if written.startswith('"') else written)
    except ValueError:
        return None
