"""A drafted spec, as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from safeprob_cli.commands.shared.snippets import Tree


class VariableGuess(NamedTuple):
    """A variable, and how to read it."""

    name: str
    labels: Sequence[str] | None
    """None for a number."""
    column: Mapping[str, Tree]
    """Its keys under `observed.columns`."""
    gaps: int
    """How many rows leave it open."""
    evidence: Sequence[str] = ()
    claimed: str | None = None
    """The label that a first claim would be about."""
    questions: Sequence[str] = ()
    unordered: bool = False
    """Whether its labels are in an order that the draft made up."""
    is_probability: bool = False


class KeyGuess(NamedTuple):
    """A key of `observed`."""

    key: str
    value: str
    evidence: str


@dataclass
class Draft:
    """It is filled in steps. Each takes some columns, and leaves the rest to the next."""

    variables: list[VariableGuess] = field(default_factory=list)
    keys: list[KeyGuess] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """What the user must settle before `check` accepts the spec, since a wrong guess could narrow a bound."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """Columns, by the reason."""
    taken: set[str] = field(default_factory=set)
    subject: int | None = None
    """The place of the variable that the first claim is about, where some step knows it."""
    by: str | None = None

    def has(self, *keys: str) -> bool:
        return any(guess.key in keys for guess in self.keys)

    def add(self, guess: VariableGuess, *, is_subject: bool = False) -> None:
        if is_subject:
            self.subject = len(self.variables)
        self.variables.append(guess)
        self.taken.update(str(guess.column[key]) for key in ("name", "from", "to") if key in guess.column)
        self.questions += [question for question in guess.questions if question not in self.questions]

    def leave_out(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            if name not in self.taken:
                self.left_out.setdefault(reason, []).append(name)
                self.taken.add(name)
