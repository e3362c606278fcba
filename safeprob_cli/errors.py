"""The two ways in which a run ends without an answer: bad input, and a stated limit."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from types import TracebackType
from typing import NamedTuple, Self

from safeprob_cli.limits.spec import MAX_FAULTS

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


class Faults:
    """Gathers faults, so that one run reports all that do not depend on one another.

    `with Faults() as faults:` raises what was gathered when its block ends.
    """

    def __init__(self) -> None:
        self.found: list[Fault] = []
        self.failed = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: TracebackType | None) -> None:
        if isinstance(error, InputError):
            self.add(error)
        elif error is not None:
            return
        self.settle()

    def add(self, error: InputError) -> None:
        self.failed = True
        self.found += [fault for fault in error.faults if fault not in self.found]
        if len(self.found) >= MAX_FAULTS:
            raise InputError(self.found[:MAX_FAULTS])

    @contextmanager
    def catch(self) -> Iterator[None]:
        """A fault ends the block and is kept; the code after the block goes on."""
        try:
            yield
        except InputError as error:
            self.add(error)

    def settle(self) -> None:
        """Raise all the faults so far, if there are any."""
        if self.failed:
            raise InputError(self.found)


def skip() -> InputError:
    """Gives up on a part that depends on one whose fault is already reported."""
    return InputError([])
