"""`outcomes`: the variables of a spec by name, and the grid of their joint values."""

import math
import re
from collections.abc import Sequence

from safeprob_cli.compile.gathering import need, read_entries, read_items
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.limits.spec import MAX_OUTCOMES, MAX_VARIABLES
from safeprob_cli.model.events import AnyVariable, Declared, Derived, Labelled, Numeric
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.spec.nodes import unexpected
from safeprob_cli.spec.sections.outcomes import NumericEntry, OutcomesSection, VariableEntry

RESERVED = ("message", "report", "task", "missing", "not", "when", "reveal", "predict")


def check_name(name: str, path: KeyPath) -> None:
    if fold(name) in RESERVED:
        raise refuse(f"{cite(name)} is reserved", path, "give the variable another name", on_key=True)


class VariableTable:
    """The declared variables, and the derived ones that have been read so far."""

    def __init__(self, declared: Sequence[Declared]) -> None:
        self.declared = tuple(declared)
        self.by_name: dict[str, AnyVariable | None] = {variable.name: variable for variable in declared}
        """None for a derived variable with a fault. Whatever uses it is skipped."""

    @property
    def derived(self) -> list[Derived]:
        return [variable for variable in self.by_name.values() if isinstance(variable, Derived)]

    def find(self, name: str, path: KeyPath, *, on_key: bool = False) -> AnyVariable:
        """The variable that a name at `path` stands for, matched as labels are."""
        if name in RESERVED:
            raise refuse(f"'{name}' cannot be used here: a variable is needed", path, on_key=on_key)
        if name not in self.by_name:
            names = Labels(self.by_name)
            name = names[names.index(name, "variable", path, on_key=on_key)]
        return need(self.by_name[name])

    def find_all(self, names: Sequence[str], path: KeyPath, beside: Sequence[str] = ()) -> list[AnyVariable]:
        """The variables of the list at `path`, each once. The built-in names in `beside` are passed over."""
        found: list[AnyVariable] = []

        def add(name: str, where: KeyPath) -> None:
            if name in beside:
                return
            variable = self.find(name, where)
            if variable in found:
                raise refuse(f"{cite(variable.name)} is listed twice", where)
            found.append(variable)

        read_items(names, path, add)
        return found

    def find_labelled(self, names: Sequence[str], path: KeyPath) -> tuple[Labelled | Derived, ...]:
        """Like `find_all`, for a list whose variables sort cases into groups."""
        labelled = []
        for index, variable in enumerate(self.find_all(names, path)):
            if isinstance(variable, Numeric):
                hint = "cut it into bands under `derived`, and list that variable"
                raise refuse(f"{cite(variable.name)} is a number, so it makes no groups", (*path, index), hint)
            labelled.append(variable)
        return tuple(labelled)


PATH = ("outcomes",)
INTEGER_RANGE = re.compile(r"\s*(-?[0-9]{1,100})\s*\.\.\s*(-?[0-9]{1,100})\s*")


def read_outcomes(section: OutcomesSection) -> list[Declared]:
    """A plain list of labels declares one variable, called `outcome`."""
    if not isinstance(section, dict):
        return [_variable("outcome", section, PATH)]
    if len(section) > MAX_VARIABLES:
        raise refuse(f"there may be at most {MAX_VARIABLES:,} variables", PATH)
    return read_entries(section, PATH, _variable)


def _variable(name: str, entry: VariableEntry, path: KeyPath) -> Declared:
    check_name(name, path)
    if isinstance(entry, NumericEntry):
        return Numeric(name, *entry.range, light_tails=entry.tails is not None)
    if isinstance(entry, str) and not INTEGER_RANGE.fullmatch(entry):
        hint = "write it like [a, b, c] or, for a number in a data file, {range: [low, high]}"
        raise unexpected(entry, "a list of labels or a range such as 1..6", path, hint)
    if not entry:
        raise refuse("there must be at least one label", path)
    return Labelled(name, _labels([entry] if isinstance(entry, str) else entry, path))


def _labels(listed: list[str], path: KeyPath) -> Labels:
    if not any(".." in label for label in listed):
        labels = Labels(listed)
        if len(labels.exact) == len(labels):
            return labels
    runs = read_items(listed, path, _integers)
    check_size([sum(run.stop - run.start if run else 1 for run, _ in runs)], path)  # `len` fails past 64 bits.
    run, width = runs[0]
    if len(runs) == 1 and run and not width:
        return Labels(run)
    seen: dict[str, None] = {}
    for index, (run, width) in enumerate(runs):
        for label in [str(value).zfill(width) for value in run] or [listed[index]]:
            if label in seen:
                raise refuse(f"the label {cite(label)} is declared twice", (*path, index))
            seen[label] = None
    return Labels(seen)


def _integers(label: str, path: KeyPath) -> tuple[range, int]:
    """Those that `1..6` or `01..12` stands for, and the width to which zeros pad them. A plain label has none."""
    match = INTEGER_RANGE.fullmatch(label)
    if match is None:
        return range(0), 0
    low, high = match.groups()
    if int(low) > int(high):
        raise refuse(f"the range {cite(label)} is empty", path, f"write {high}..{low}")
    return range(int(low), int(high) + 1), len(low) if low.startswith("0") else 0


def check_size(sizes: Sequence[int], path: KeyPath = PATH, hint: str | None = None) -> None:
    """Refuse variables with so many labels each if their grid would be too large."""
    size = math.prod(sizes)
    if size > MAX_OUTCOMES:
        count = f"{size:,}" if size < 10**15 else f"about 10^{math.log10(size):.0f}"
        hint = hint or "merge labels, or leave out variables that no message or task uses"
        raise refuse(f"this makes {count} outcomes, and the limit is {MAX_OUTCOMES:,}", path, hint)


def grid_of(variables: Sequence[Labelled | Variable]) -> Grid:
    """The last variable runs fastest."""
    sizes = [len(variable.labels) for variable in variables]
    strides = [math.prod(sizes[index + 1 :]) for index in range(len(sizes))]
    return Grid(tuple(Variable(own.name, own.labels, stride) for own, stride in zip(variables, strides, strict=True)))
