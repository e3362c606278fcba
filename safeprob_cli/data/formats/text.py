"""Text files as DuckDB reads them: UTF-8, with one kind of line end. Any other file is copied into that form."""

import codecs
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, TextIO

import numpy as np

from safeprob_cli.data.table import file_error
from safeprob_cli.errors import InputError
from safeprob_cli.labels import cite
from safeprob_cli.limits.data import MAX_EXPANSION, MAX_LINE_BYTES, MAX_UNQUESTIONED_BYTES

_CHUNK = 1 << 16
_TAIL_BYTES = 1 << 16
_NEWLINE, _SPACE, _QUOTE = b'\n "'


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


def _padding(delimiter: str) -> str:
    return " \t".replace(delimiter, "")


def count_tidy_lines(path: Path, delimiter: str) -> LineCount | None:
    """The lines of a file, counted in a tenth of the time that parsing takes. None if any line is untidy."""
    count = LineCount(0, 0, False)
    with path.open("rb") as stream:
        for chunk in iter(lambda: stream.read(_CHUNK) + stream.readline(MAX_LINE_BYTES), b""):
            count, is_tidy = _counted(count, chunk, delimiter)
            if not is_tidy:
                return None
    return count


def _counted(before: LineCount, chunk: bytes, delimiter: str) -> tuple[LineCount, bool]:
    """The count with some more whole lines, and whether these are tidy.

    A tidy line has no carriage return, no space at its end, and no run of spaces before a quote.
    """
    data = np.frombuffer(chunk if chunk.endswith(b"\n") else chunk + b"\n", np.uint8)
    is_break = data == _NEWLINE
    ends_blank = is_break[1:] & (data[:-1] <= _SPACE)
    blank_ends = data[:-1][ends_blank].tobytes() if ends_blank.any() else b""
    is_tidy = b"\r" not in chunk and not any(ord(mark) in blank_ends for mark in _padding(delimiter))
    if is_tidy and b'"' in chunk:
        is_space = data == _SPACE
        is_tidy = not (is_space[:-2] & is_space[1:-1] & (data[2:] == _QUOTE)).any()
    lines, empty = int(np.count_nonzero(is_break)), int(is_break[0]) + blank_ends.count(b"\n")
    return LineCount(before.lines + lines, before.empty + empty, bool(is_break[-2:].all())), is_tidy


def write_tidy(text: TextFile, copy: Path, *, below: int = 0, delimiter: str = ",") -> LineCount:
    """Copy the lines after the first `below`, without the spaces at their ends and before their cells' quotes."""
    before_quote = re.compile(f'(^|{re.escape(delimiter)})  +"', re.MULTILINE)
    room = max(MAX_UNQUESTIONED_BYTES, MAX_EXPANSION * text.path.stat().st_size)
    count = LineCount(0, 0, False)
    with text.opened() as source, copy.open("wb") as target:
        for _ in range(below):
            source.readline()
        for chunk in iter(lambda: source.read(_CHUNK) + source.readline(MAX_LINE_BYTES), ""):
            room -= len(chunk)
            if room < 0:
                message = f"the file unpacks to more than {MAX_EXPANSION} times its size"
                raise file_error(text.file, message, "if that is right, unpack it first")
            if len(chunk) - chunk.rfind("\n") > MAX_LINE_BYTES:
                raise text.too_long(None)
            content = chunk.encode(errors="replace")
            with_chunk, is_tidy = _counted(count, content, delimiter)
            if not is_tidy:
                chunk = "\n".join(line.rstrip(_padding(delimiter)) for line in chunk.split("\n"))
                content = before_quote.sub(r'\1"', chunk).encode(errors="replace")
                with_chunk = _counted(count, content, delimiter)[0] if content else count
            count = with_chunk
            target.write(content)
    return count


def last_lines(path: Path, count: int) -> list[bytes]:
    """At most so many of the last lines, if they are short."""
    with path.open("rb") as stream:
        start = stream.seek(max(0, path.stat().st_size - _TAIL_BYTES))
        lines = stream.readlines()[1 if start else 0 :]
    return lines[-count:] if count else []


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
