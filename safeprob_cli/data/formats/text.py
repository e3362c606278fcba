"""Text files as DuckDB reads them: UTF-8, with one kind of line end. Any other file is copied into that form."""

import codecs
import gzip
import io
import itertools
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from safeprob_cli.data.table import file_error
from safeprob_cli.errors import InputError
from safeprob_cli.labels import cite
from safeprob_cli.limits.data import MAX_EXPANSION, MAX_LINE_BYTES, MAX_UNQUESTIONED_BYTES

_CHUNK = 1 << 20
_TAIL_BYTES = 1 << 16
_NEWLINE = ord("\n")


class TextFile(NamedTuple):
    path: Path
    file: str
    """As faults name it."""
    encoding: str
    zipped: bool

    @property
    def is_utf8(self) -> bool:
        return codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")

    @contextmanager
    def opened(self, errors: str = "strict") -> Iterator[TextIO]:
        """The text, with every line end as a line feed."""
        encoding = "utf-8-sig" if self.is_utf8 else self.encoding
        try:
            with (gzip.open if self.zipped else open)(self.path, "rt", encoding=encoding, errors=errors) as stream:
                assert isinstance(stream, io.TextIOWrapper)
                yield stream
        except UnicodeError:
            raise self.undecodable(self._first_undecodable() if errors == "strict" else 1) from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise file_error(self.file, "the file is damaged or cut short") from None

    def _first_undecodable(self) -> int:
        with self.opened("replace") as stream:
            return next((number for number, line in enumerate(stream, 1) if "\ufffd" in line), 1)

    def undecodable(self, line: int) -> InputError:
        hint = "save it as UTF-8, or name its `encoding` (for `init`, --encoding), such as cp1252 or utf-16"
        return file_error(self.file, f"this is not text in the encoding {cite(self.encoding)}", hint, line)

    def too_long(self, line: int | None) -> InputError:
        return file_error(self.file, f"a row may have at most {MAX_LINE_BYTES:,} bytes", line=line)

    def first_lines(self, count: int) -> list[str]:
        with self.opened() as stream:
            lines = list(itertools.islice(iter(lambda: stream.readline(MAX_LINE_BYTES + 1), ""), count))
        for number, line in enumerate(lines, 1):
            if "\0" in line:
                raise self.undecodable(number)
            if len(line) > MAX_LINE_BYTES:
                raise self.too_long(number)
        return lines


class LineCount(NamedTuple):
    lines: int
    empty: int
    ends_empty: bool
    tidy: bool
    """Whether it has no carriage return, no space at the end of a line, and no run of spaces before a quote."""


def _padding(delimiter: str) -> str:
    return " \t".replace(delimiter, "")


def count_lines(path: Path, delimiter: str = ",") -> LineCount:
    lines = empty = 0
    tidy, ends_empty = True, False
    with path.open("rb") as stream:
        for chunk in iter(lambda: stream.read(_CHUNK) + stream.readline(MAX_LINE_BYTES), b""):
            data = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
            before_breaks = data[np.flatnonzero(data == _NEWLINE) - 1]
            lines += len(before_breaks)
            empty += int(np.count_nonzero(before_breaks == _NEWLINE))
            ends_empty = bool(before_breaks[-1] == _NEWLINE)
            padded = any(ord(mark) in before_breaks for mark in _padding(delimiter))
            padded = padded or (b'"' in chunk and b'  "' in chunk)
            tidy = tidy and not padded and b"\r" not in chunk
    return LineCount(lines, empty, ends_empty, tidy)


def write_tidy(text: TextFile, copy: Path, *, below: int = 0, delimiter: str = ",") -> None:
    """Copy the lines after the first `below`, without the spaces at their ends and before their cells' quotes."""
    before_quote = re.compile(f'(^|{re.escape(delimiter)})  +"', re.MULTILINE)
    padding = _padding(delimiter)
    room = max(MAX_UNQUESTIONED_BYTES, MAX_EXPANSION * text.path.stat().st_size)
    with text.opened() as source, copy.open("w", encoding="utf-8", errors="replace", newline="") as target:
        for _ in range(below):
            source.readline()
        for chunk in iter(lambda: source.read(_CHUNK) + source.readline(MAX_LINE_BYTES), ""):
            room -= len(chunk)
            if room < 0:
                message = f"the file unpacks to more than {MAX_EXPANSION} times its size"
                raise file_error(text.file, message, "if that is right, unpack it first")
            if len(chunk) - chunk.rfind("\n") > MAX_LINE_BYTES:
                raise text.too_long(None)
            if any(f"{mark}\n" in chunk or chunk.endswith(mark) for mark in padding):
                chunk = "\n".join(line.rstrip(padding) for line in chunk.split("\n"))
            target.write(before_quote.sub(r'\1"', chunk) if '  "' in chunk else chunk)


def last_lines(path: Path, count: int) -> list[bytes]:
    """At most so many of the last lines, if they are short."""
    with path.open("rb") as stream:
        start = stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = stream.readlines()[1 if start else 0 :]
    return lines[-count:] if count else []


def without_last_lines(path: Path, copy: Path, lines: Sequence[bytes]) -> Path:
    shutil.copyfile(path, copy)
    os.truncate(copy, path.stat().st_size - sum(map(len, lines)))
    return copy


def nth_filled_line(path: Path, count: int) -> int:
    """The number of the line that is the `count`-th of those that are not empty."""
    with path.open("rb") as stream:
        filled = (number for number, line in enumerate(stream, 1) if line.strip(b"\n"))
        return next(itertools.islice(filled, count - 1, None), count)


def line_at(path: Path, position: int) -> int:
    """The number of the first line that is not empty and ends after so many bytes."""
    end = number = 0
    with path.open("rb") as stream:
        for number, line in enumerate(stream, 1):
            end += len(line)
            if end > position and line != b"\n":
                return number
    return number
