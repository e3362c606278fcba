"""Ctrl-C ends the process at once, and leaves nothing behind.

KeyboardInterrupt would not do: Python raises it only between bytecodes, so never inside HiGHS or NumPy, and DuckDB
turns it into an error of its own.
"""

import atexit
import os
import signal
import socket
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

INTERRUPTED = 130

_cleanups: list[Callable[[], object]] = []
_exiting = threading.RLock()


@contextmanager
def on_interrupt(cleanup: Callable[[], object]) -> Iterator[None]:
    """Call `cleanup`, perhaps from another thread, if Ctrl-C comes within the block. No `finally` runs then."""
    _cleanups.append(cleanup)
    try:
        yield
    finally:
        _cleanups.remove(cleanup)


def exit_on_interrupt() -> None:
    """Make Ctrl-C run the cleanups and exit with 130. Temporary files go to one folder, which is then removed."""
    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # As a shell arranges for a job in the background.
        return
    with suppress(OSError):  # Most specs need no temporary file.
        scratch = tempfile.TemporaryDirectory(prefix="safeprob-", ignore_cleanup_errors=True)
        tempfile.tempdir = scratch.name
        _cleanups.append(scratch.cleanup)
        atexit.register(scratch.cleanup)

    # The handler stops Python code. While a library computes, Python only writes to the socket, which wakes the thread.
    signal.signal(signal.SIGINT, lambda number, frame: _exit_now())
    receiver, sender = socket.socketpair()
    sender.setblocking(False)
    signal.set_wakeup_fd(sender.detach())
    threading.Thread(target=_wait_for_interrupt, args=(receiver,), daemon=True).start()


def _wait_for_interrupt(receiver: socket.socket) -> None:
    for number in iter(lambda: receiver.recv(1), b""):
        if ord(number) == signal.SIGINT:
            _exit_now()


def _exit_now() -> NoReturn:
    with _exiting:
        for cleanup in reversed(_cleanups):
            with suppress(Exception):
                cleanup()
        os._exit(INTERRUPTED)
