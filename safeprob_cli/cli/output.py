"""Results go to standard output or a file; progress and errors to standard error."""

import errno
import os
import shlex
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, NoReturn

import click

from safeprob_cli.cli.interrupts import on_interrupt
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.model.detail import Progress
from safeprob_cli.report.escaping import visible
from safeprob_cli.report.faults import fault_text

WINDOWS = os.name == "nt"
_PATIENCE = 1.0
"""Seconds before a run shows its progress."""


def print_result(text: str) -> None:
    """Write to standard output. Raises InputError if that fails, unless the reader just stopped early, like `head`."""
    try:
        sys.stdout.write(text)
        sys.stdout.flush()
    except OSError as error:
        discard(sys.stdout)
        pipe_closed = isinstance(error, BrokenPipeError) or (WINDOWS and error.errno == errno.EINVAL)
        if not pipe_closed:
            raise unwritable("standard output", error) from None


def print_faults(faults: Iterable[Fault]) -> None:
    try:
        click.echo(fault_text(faults), err=True, nl=False)
    except OSError:  # The exit code still tells.
        discard(sys.stderr)


def exit_with(faults: Iterable[Fault], code: int) -> NoReturn:
    print_faults(faults)
    sys.exit(code)


def discard(stream: IO[str]) -> None:
    """Drop what could not be written, or Python would try again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def unwritable(target: Path | str, error: OSError) -> InputError:
    return InputError([Fault(f"cannot write this: {error.strerror}", file=str(target))])


def write_whole(path: Path, text: str) -> None:
    """Replace a file in one step, so that a failure, an InputError, leaves the old one."""
    content = text.encode(errors="backslashreplace")
    try:
        if path.exists() and not path.is_file():  # A device or a pipe.
            path.write_bytes(content)
        else:
            _replace(path.resolve(), content)
    except OSError as error:
        raise unwritable(path, error) from None


def _replace(path: Path, content: bytes) -> None:
    draft = path.with_name(f".safeprob-{os.urandom(8).hex()}.tmp")
    try:
        with on_interrupt(draft.unlink):
            draft.write_bytes(content)
            if path.exists():
                draft.chmod(path.stat().st_mode)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def create_files(files: Mapping[Path, bytes]) -> None:
    """Write all of these new files, or none and raise InputError. A file that is already there is never replaced."""
    with ExitStack() as undo:
        with on_interrupt(undo.close):
            for path, content in files.items():
                try:
                    with path.open("xb") as stream:
                        undo.callback(path.unlink)
                        stream.write(content)
                except OSError as error:
                    raise unwritable(path, error) from None
        undo.pop_all()


def shell_word(text: str) -> str:
    """An argument as the user must type it. On Windows, cmd reads only double quotes."""
    quoted = shlex.quote(text)
    if WINDOWS and quoted != text:
        return f'"{text}"'
    return quoted


def path_from(folder: Path, file: Path) -> str:
    """The path by which a spec in `folder` names `file`: a relative one, unless they are on different drives."""
    # `..` leaves a linked folder by its true parent, so both folders are resolved.
    target = file.parent.resolve() / file.name
    with suppress(ValueError):
        target = Path(os.path.relpath(target, folder.resolve()))
    return target.as_posix()


class _Spinner(threading.Thread):
    """Shows the current step on standard error, once a run has lasted a while."""

    def __init__(self) -> None:
        super().__init__(daemon=True)
        self._step = ""
        self._done = threading.Event()

    def show(self, step: str) -> None:
        self._step = step

    def stop(self) -> None:
        self._done.set()
        self.join(timeout=0.5)

    def run(self) -> None:
        if self._done.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status("") as status:
            while not self._done.is_set():
                status.update(Text(visible(self._step), no_wrap=True))
                self._done.wait(0.1)


@contextmanager
def progress(wanted: bool) -> Iterator[Progress]:
    """Yields a function that names the current step. On a terminal, a long run shows it beside a spinner."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda step: None
        return
    spinner = _Spinner()
    spinner.start()
    with on_interrupt(spinner.stop):
        try:
            yield spinner.show
        finally:
            spinner.stop()
