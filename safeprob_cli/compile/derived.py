"""`derived`: variables that are partitions of the outcomes."""

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.compile.events import EventReader
from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.compile.outcomes import VariableTable, check_name
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite, quote
from safeprob_cli.limits.spec import MAX_OUTCOMES
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import Declared, Derived, Numeric, declared_behind
from safeprob_cli.model.points import KEY_STEP, Points
from safeprob_cli.model.space import Variable
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerics.ratios import Indices, Mask
from safeprob_cli.spec.sections.outcomes import Partition

PATH = ("derived",)


def read_derived(variables: VariableTable, section: Mapping[str, Partition]) -> None:
    """Add each derived variable to the table, where later ones can use it."""
    reader = EventReader(variables)

    def declare(name: str, partition: Partition, path: KeyPath) -> None:
        check_name(name, path)
        if name in variables.by_name:
            raise refuse(f"there already is a variable {cite(name)}", path, on_key=True)
        variable = None
        try:
            events = read_entries(partition, path, lambda _, node, where: reader.read(node, where))
            variable = Derived(name, Labels(partition), tuple(events))
        finally:
            variables.by_name[name] = variable

    read_entries(section, PATH, declare)


def lay_derived(scope: Scope) -> None:
    """Give each derived variable its label at every outcome. Those that the marginal rules out need none."""
    must_have_one = np.zeros(scope.outcomes.size, dtype=np.bool_) if scope.live is None else scope.live
    with Faults() as faults:
        for variable in scope.variables.derived:
            with faults.catch():
                members = map(scope.outcomes_in, variable.events)
                codes = _codes(variable, members, must_have_one, scope.name_outcomes)
                scope.on_grid[variable.name] = Variable(variable.name, variable.labels, derived=codes)


def check_partitions(variables: VariableTable) -> None:
    """Check each derived variable on the values of the declared ones behind it, without the grid of them all."""
    with Faults() as faults:
        for variable in variables.derived:
            with faults.catch():
                _check_partition(variable)


def _check_partition(variable: Derived) -> None:
    from safeprob_cli.model.projection import TooManyCellsError, every_point

    try:
        points = every_point([variable], (), MAX_OUTCOMES)
    except TooManyCellsError:
        message = f"the variables behind {cite(variable.name)} have more than {MAX_OUTCOMES:,} joint values"
        raise refuse(message, (*PATH, variable.name), "add it to the file as a column", on_key=True) from None

    def name_points(places: Indices) -> str:
        parts = [_value_in_words(own, points, int(places[0])) for own in declared_behind(variable)]
        return f"the outcome {cite(', '.join(parts))}" if parts else "every outcome"

    members = (np.flatnonzero(holds(event, points)) for event in variable.events)
    _codes(variable, members, np.ones(points.size, dtype=np.bool_), name_points)


def _value_in_words(variable: Declared, points: Points, place: int) -> str:
    if not isinstance(variable, Numeric):
        return f"{quote(variable.name)}={quote(variable.labels[points.codes[variable][place]])}"
    positions = points.positions[variable]
    key = int(positions.key[place])
    if key == -positions.beyond:
        return f"{variable.name} towards -inf"
    number = number_in_words(Fraction(int(positions.numerators[place]), positions.scale))
    return f"{variable.name}={number}" if key % KEY_STEP == 0 else f"{variable.name} just above {number}"


def _codes(
    variable: Derived, members: Iterable[Indices], must_have_one: Mask, name_points: Callable[[Indices], str]
) -> Indices:
    """The label at each point, or -1, from the points of each label. Raises InputError unless they are a partition."""
    path = (*PATH, variable.name)
    labels = variable.labels
    codes = np.full(len(must_have_one), -1)
    with Faults() as faults:
        for code, points in enumerate(members):
            taken = points[(codes[points] >= 0) & must_have_one[points]]
            if len(taken):
                both = f"{cite(labels[codes[taken[0]]])} and {cite(labels[code])}"
                faults.add(refuse(f"{name_points(taken[:1])} is both {both}", (*path, labels[code])))
            codes[points] = code
    left_out = np.flatnonzero((codes < 0) & must_have_one)
    if len(left_out):
        hint = "a derived variable gives every outcome one label"
        raise refuse(f"{cite(variable.name)} has no label for {name_points(left_out)}", path, hint, on_key=True)
    return codes
