"""What a spec lets each gap depend on, and which gaps decide whether a claim drops a case."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import AnyVariable, Numeric, declared_behind
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.projection import has_gaps, has_intervals
from safeprob_cli.model.statements import Statement


class Causes(NamedTuple):
    """All that a gap, or a variable's being settled, depends on. A gap is known by its variable."""

    values: tuple[AnyVariable, ...]
    gaps: tuple[AnyVariable, ...]


class Selection(NamedTuple):
    """What makes a case complete for one claim."""

    required: tuple[AnyVariable, ...]
    """The variables that must be seen in their own column."""
    inferred: dict[AnyVariable, Causes]
    """Those that other columns can settle, with what that depends on."""
    hangs_on_partial_gaps: bool
    """Whether it also matters how much a gap hides, of which nothing is ever assumed."""

    @property
    def gaps(self) -> list[AnyVariable]:
        of_inferred = (gap for causes in self.inferred.values() for gap in causes.gaps)
        return list(dict.fromkeys([*self.required, *of_inferred]))


class GapModel:
    """The missingness graph of a spec with a data file or with `missingness`.

    A gap without an entry may depend on anything. Beside data it exists only if its column has a gap.
    """

    def __init__(self, spec: CompiledSpec) -> None:
        self.spec = spec
        self.named = named = spec.named or NamedAssumptions(())
        observed = [variable for variable in spec.variables if variable not in named.unobserved]
        self.columns: dict[AnyVariable, None] = dict.fromkeys([*observed, *named.derived_columns])
        """The variables that have one, in the order of the spec."""
        self.in_independences = [own for one in named.independences for own in (*one.first, *one.second, *one.given)]
        self._entries = {entry.variable: entry for entry in named.graph}
        cases = spec.cases
        self._has_gaps = cache(lambda column: cases is None or has_gaps(column, cases.columns))
        self._has_partial_gaps = cache(lambda column: cases is not None and has_intervals(column, cases.columns))
        """Such as `3..6`, which may still settle a derived variable."""

    def can_be_missing(self, column: AnyVariable) -> bool:
        if not isinstance(column, Numeric) and len(column.labels) == 1:
            return False
        return column in self._entries or self._has_gaps(column)

    def causes(self, gap: AnyVariable) -> Causes | None:
        """None if it may depend on anything."""
        if self.named.pattern is not None:
            return Causes(self.named.pattern.values, ())
        entry = self._entries.get(gap)
        return entry and Causes(entry.values, tuple(filter(self.can_be_missing, entry.gaps)))

    def chains(self, gaps: Iterable[AnyVariable]) -> list[tuple[AnyVariable, ...]]:
        """For these gaps and all their ancestors, a shortest chain from that gap down to one of these."""
        found: list[tuple[AnyVariable, ...]] = [(gap,) for gap in gaps]
        reached = {chain[0] for chain in found}
        for chain in found:  # It grows as it is read: a breadth-first search.
            causes = self.causes(chain[0])
            for parent in causes.gaps if causes else ():
                if parent not in reached:
                    reached.add(parent)
                    found.append((parent, *chain))
        return found

    def telling_columns(self, variable: AnyVariable) -> list[AnyVariable]:
        """The columns that can say something of a variable: those behind it, and any that a derived column ties in."""
        declared = dict.fromkeys(declared_behind(variable))
        derived: list[AnyVariable] = []
        for _ in self.named.derived_columns:
            for column in self.named.derived_columns:
                if column not in derived and not declared.keys().isdisjoint(declared_behind(column)):
                    derived.append(column)
                    declared |= dict.fromkeys(declared_behind(column))
        return [column for column in (*declared, *derived) if column in self.columns]

    def selection(self, statement: Statement) -> Selection:
        """Raises UndecidedError if some variable of the claim is never known for sure."""
        misrecorded: set[AnyVariable] = {rates.variable for rates in self.named.errors}
        required, inferred, partial = [], {}, False
        for variable in statement.variables:
            if self._is_always_seen(variable, misrecorded):
                continue
            telling = self.telling_columns(variable)
            if not telling:
                raise UndecidedError(f"{variable.name} is never observed, so no case is complete")
            for column in filter(misrecorded.__contains__, telling):
                raise UndecidedError(f"{column.name} is recorded with errors, so no case is known in full")
            if telling == [variable]:
                required.append(variable)
            else:
                inferred[variable] = self._causes_of_settling(variable, telling)
                partial |= any(map(self._has_partial_gaps, telling))
        return Selection(tuple(required), inferred, partial)

    def _is_always_seen(self, variable: AnyVariable, misrecorded: set[AnyVariable]) -> bool:
        def is_flawless(own: AnyVariable) -> bool:
            return own in self.columns and own not in misrecorded and not self.can_be_missing(own)

        return is_flawless(variable) or all(map(is_flawless, declared_behind(variable)))

    def _causes_of_settling(self, variable: AnyVariable, telling: list[AnyVariable]) -> Causes:
        """`a or b` is settled by `a` alone where `a` is true. So the values that were seen are causes too."""
        gaps = tuple(filter(self.can_be_missing, telling))
        if len(telling) == 1 and telling == declared_behind(variable):
            return Causes((), gaps)
        return Causes(tuple(column for column in telling if column is not variable), gaps)
