"""The variables of a spec, by name."""

from collections.abc import Sequence

from safeprob_cli.compile.gathering import need, read_items
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.model.events import AnyVariable, Declared, Derived, Labelled, Numeric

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
