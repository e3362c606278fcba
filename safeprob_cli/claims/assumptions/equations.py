"""Exact linear equations in unknowns that are not negative, kept solved as they come in."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import TypeVar

from gmpy2 import mpq

from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.independence import MAX_ELIMINATION_STEPS

Key = TypeVar("Key")

Form = dict[int, mpq]
"""A linear function: the coefficient of each unknown, none of which is 0, and its constant under `CONSTANT`."""

CONSTANT = -1


def is_known(form: Form) -> bool:
    return len(form) == (CONSTANT in form)


def forces_zeros(form: Form) -> bool:
    """Whether the function is 0 only where each of its unknowns is."""
    return CONSTANT not in form and len({coefficient > 0 for coefficient in form.values()}) == 1


class Equations:
    """Sparse Gauss-Jordan elimination. Each unknown is either free, or solved as a function of the free ones."""

    def __init__(self) -> None:
        self.solved: dict[int, Form] = {}
        self._users: defaultdict[int, set[int]] = defaultdict(set)
        """For each free unknown, the solved ones whose function has had it."""
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_ELIMINATION_STEPS:
            raise UndecidedError(f"solving the independences takes more than {MAX_ELIMINATION_STEPS:,} steps")

    def add_multiple(self, target: dict[Key, mpq], factor: mpq, other: Mapping[Key, mpq]) -> None:
        """Adds `factor * other` to a sparse vector, in place."""
        self.spend(len(other))
        for key, coefficient in other.items():
            value = target.get(key, 0) + factor * coefficient
            if value:
                target[key] = value
            else:
                target.pop(key, None)

    def reduced(self, terms: Iterable[tuple[int, mpq]]) -> Form:
        """A sum of multiples of unknowns, as a function of the free ones."""
        form: Form = {}
        for unknown, coefficient in terms:
            self.add_multiple(form, coefficient, self.solved.get(unknown, {unknown: mpq(1)}))
        return form

    def length(self, unknowns: Iterable[int]) -> int:
        """At most how many terms their sum has, as a function of the free ones."""
        return sum(len(self.solved[unknown]) if unknown in self.solved else 1 for unknown in unknowns)

    def require_zero(self, form: Form) -> None:
        """Adds the equation `form = 0`. Raises EmptyError if it contradicts the others."""
        if len(form) > 1 and forces_zeros(form):
            for unknown in form:
                self.require_zero({unknown: mpq(1)})
            return
        form = self.reduced(form.items())
        if is_known(form):
            if form:
                raise EmptyError
        elif len(form) > 1 and forces_zeros(form):
            self.require_zero(form)
        else:
            self._solve(form)

    def _solve(self, form: Form) -> None:
        """For the unknown that the fewest others depend on, which keeps the functions short."""
        pivot = min((unknown for unknown in form if unknown != CONSTANT), key=lambda own: len(self._users[own]))
        divisor = -form.pop(pivot)
        solution = {unknown: coefficient / divisor for unknown, coefficient in form.items()}
        users = [user for user in self._users.pop(pivot) if pivot in self.solved[user]]
        for user in users:
            self.add_multiple(self.solved[user], self.solved[user].pop(pivot), solution)
        self.solved[pivot] = solution
        for unknown in solution:
            self._users[unknown].update(users, (pivot,))

    def force_zeros(self) -> None:
        """An unknown that equals minus a sum of others is 0, and so are they."""
        for unknown in list(self.solved):
            form = self.solved[unknown]
            if form and CONSTANT not in form and max(form.values()) < 0:
                self.require_zero(dict(form))
