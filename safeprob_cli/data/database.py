"""A private DuckDB database that Ctrl-C can stop."""

import glob
import itertools
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import duckdb

T = TypeVar("T")

_POLL_SECONDS = 0.05


class Database:
    """Runs queries, and owns a scratch folder that is deleted with it."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, worker: ThreadPoolExecutor, scratch: Path) -> None:
        self.connection = connection
        self._worker = worker
        self._scratch = scratch
        self._numbers = itertools.count()

    def new_name(self, stem: str) -> str:
        return f"{stem}_{next(self._numbers)}"

    def new_file(self) -> Path:
        return self._scratch / self.new_name("table")

    def rows(self, query: str) -> list[tuple[Any, ...]]:
        return self._interruptibly(lambda: self.connection.execute(query).fetchall())

    def row(self, query: str) -> tuple[Any, ...]:
        (only,) = self.rows(query)
        return only

    def arrays(self, query: str) -> dict[str, Any]:
        """The result's columns as numpy arrays, which are masked where they hold NULL."""
        return self._interruptibly(lambda: self.connection.execute(query).fetchnumpy())

    def _interruptibly(self, call: Callable[[], T]) -> T:
        """Python sees Ctrl-C only on the main thread and outside DuckDB, so the query runs on another thread."""
        running = self._worker.submit(call)
        try:
            while not running.done():
                wait([running], _POLL_SECONDS)
        finally:
            while not running.done():
                self.connection.interrupt()
                wait([running], _POLL_SECONDS)
        return running.result()


@contextmanager
def open_database() -> Iterator[Database]:
    """A database in memory that loads no extensions and sees no Python variables."""
    with tempfile.TemporaryDirectory(prefix="safeprob-") as scratch:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(Path(scratch, "spill")),
        }
        with duckdb.connect(config=config) as connection, ThreadPoolExecutor(1) as worker:
            with suppress(duckdb.InvalidInputException):  # In a notebook without ipywidgets, where it is off already.
                connection.execute("SET enable_progress_bar = false")
            yield Database(connection, worker, Path(scratch))


def sql_text(text: str) -> str:
    """A string literal. Users' text enters a query only through this."""
    return "'" + text.replace("'", "''") + "'"


def sql_path(file: Path) -> str:
    """An absolute path is never taken for a URL. DuckDB takes every path for a glob, so it is escaped."""
    return sql_text(glob.escape(str(file.absolute())))
