"""How a long computation says how far it has come, without a callback through every layer above it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_listener: ContextVar[Callable[[str], None] | None] = ContextVar("listener", default=None)


@contextmanager
def listening(listener: Callable[[str], None]) -> Iterator[None]:
    """Inside this block, `listener` hears all that is announced."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def announce(phrase: str) -> None:
    """Tell the listener, if there is one, what is being done now."""
    listener = _listener.get()
    if listener is not None:
        listener(phrase)
