"""The two ways in which a run ends without an answer: bad input, and a stated limit."""

from collections.abc import Iterable
from typing import NamedTuple

KeyPath = tuple[str | int, ...]
"""The keys and list indices that lead from the top of a spec to one of its parts."""


class Fault(NamedTuple):
    """One thing wrong with the input.

    A fault in the spec carries a `path`, which is turned into a line and a column only when it is shown.
    A fault in another file (data, a network) carries `file`, and `line` and `column` from 1 where known.
    """

    message: str
    path: KeyPath = ()
    hint: str | None = None
    on_key: bool = False
    """Point at the last key of `path`, not at its value."""
    file: str | None = None
    line: int | None = None
    column: int | None = None
    excerpt: str | None = None
    """The spec's own line. Lines of data files are never quoted."""


class InputError(Exception):
    """Input that cannot be checked, with every independent fault that was found."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(faults)
        super().__init__("; ".join(fault.message for fault in self.faults))


def refuse(message: str, path: KeyPath = (), hint: str | None = None, *, on_key: bool = False) -> InputError:
    """The error for one fault in the spec."""
    return InputError([Fault(message, path, hint, on_key)])


class UndecidedError(Exception):
    """A stated limit was reached, or an answer could not be certified. The text is the reason shown."""
