"""Work that is done once, whether it gives an answer or reaches a limit."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from safeprob_cli.errors import UndecidedError

T = TypeVar("T")


class Memory:
    def __init__(self, most: int | None = None) -> None:
        """It keeps the `most` latest results, or all."""
        self._most = most
        self.known: dict[Hashable, Any] = {}

    def __call__(self, key: Hashable, compute: Callable[[], T]) -> T:
        try:
            found: T | UndecidedError = self.known.pop(key) if key in self.known else compute()
        except UndecidedError as error:
            found = error
        self.known[key] = found
        if self._most is not None and len(self.known) > self._most:
            del self.known[next(iter(self.known))]
        if isinstance(found, UndecidedError):
            raise found
        return found
