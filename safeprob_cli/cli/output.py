"""Results go to standard output or a file; progress and errors to standard error."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

_PATIENCE = 1.0
"""Seconds before a run shows its progress."""


def print_result(text: str) -> None:
    """A reader that stops early, such as `head`, is no error."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python tries again as it exits
        if not isinstance(error, BrokenPipeError):
            raise


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that a failure leaves the old one. A device or a pipe is just written to."""
    data = text.encode(errors="backslashreplace")
    if path.exists() and not path.is_file():
        path.write_bytes(data)
        return
    path = path.resolve()
    draft = path.with_name(f".safeprob-{os.urandom(8).hex()}.tmp")
    try:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def progress(wanted: bool) -> Iterator[Callable[[str], None]]:
    """Yields a function that names the current step. On a terminal, a long run shows it beside a spinner."""
    step, done = [""], threading.Event()

    def show() -> None:
        if done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.text import Text

        from safeprob_cli.report.escaping import visible

        with Console(stderr=True).status("") as status:
            while not done.is_set():
                status.update(Text(visible(step[0]), no_wrap=True))
                done.wait(0.1)

    thread = threading.Thread(target=show, daemon=True) if wanted and sys.stderr.isatty() else None
    if thread is not None:
        thread.start()
    try:
        yield lambda name: step.__setitem__(0, name)
    finally:
        done.set()
        if thread is not None:
            thread.join()
