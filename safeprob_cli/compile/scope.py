"""What the sections read so far have declared."""

from pathlib import Path

from safeprob_cli.errors import KeyPath, each, refuse, skip
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Reports
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.ratios import Mask
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import texts

MAX_JOINT_VALUES = 2**36
RESERVED = ("message", "report", "task", "missing", "not", "when", "reveal", "predict")


class Scope:
    """A part that is still None had a fault, and whatever needs it is skipped."""

    def __init__(self, outcomes: Grid, folder: Path) -> None:
        self.outcomes = outcomes
        self.folder = folder
        self.variables: dict[str, Variable | None] = {v.name: v for v in outcomes.variables}
        self.live: Mask | None = None
        self.messages: Labels | None = None
        self.reports: Reports | None = None
        self.revealed: dict[int, Grid] = {}
        """What each message with a `reveal` shows."""
        self.from_file = False
        """Whether the reports are the rows of a data file."""
        self.tasks: Labels | None = None

    def need_reports(self) -> Reports:
        if self.reports is None:
            raise skip()
        return self.reports

    def names(self, built_in: str) -> Labels:
        """The labels of `message`, `report` or `task`."""
        found = {"message": self.messages, "report": self.reports and self.reports.labels, "task": self.tasks}
        if (labels := found[built_in]) is None:
            raise skip()
        return labels

    def variable(self, name: str, path: KeyPath, *, on_key: bool = False) -> Variable:
        if name not in self.variables:
            if name in RESERVED:
                raise refuse(f"'{name}' cannot be used here: a variable is needed", path, on_key=on_key)
            names = Labels(self.variables)
            name = names[names.index(name, "variable", path, on_key=on_key)]
        if (variable := self.variables[name]) is None:
            raise skip()
        return variable

    def grid(self, node: Node, path: KeyPath, beside: tuple[str, ...] = ()) -> Grid:
        """The listed variables, other than the built-in ones in `beside`."""
        listed = [(name, where) for name, where in texts(node, path, "a variable") if name not in beside]
        variables = each(self.variable, listed)
        names = [variable.name for variable in variables]
        for index, name in enumerate(names):
            if name in names[:index]:
                raise refuse(f"{cite(name)} is listed twice", listed[index][1])
        grid = Grid(tuple(variables))
        if grid.size > MAX_JOINT_VALUES:
            raise refuse(f"these variables have more than {MAX_JOINT_VALUES:,} joint values", path)
        return grid
