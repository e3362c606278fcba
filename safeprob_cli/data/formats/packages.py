"""SPSS, Stata and SAS files, through pyreadstat, with their value labels and their declared missing values."""

import codecs
import datetime
import math
import mmap
import re
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyreadstat

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.typed import as_text, copied_relation
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.table import Codebook, DataTable, file_error
from safeprob_cli.labels import fold
from safeprob_cli.limits.data import MAX_PACKAGE_CELLS

_DECLARE_MISSING = ("sav", "dta", "sas7bdat")
_TRANSPORT_RECORD_BYTES = 80
_TRANSPORT_MEMBER = b"HEADER RECORD*******MEMB"
_LEADING_COLUMNS = 3
"""Read beside those that are sought, since an identifier among them shows that no row is empty."""

_SECOND, _DAY = datetime.timedelta(seconds=1), datetime.timedelta(days=1)
_SPSS_EPOCH, _EPOCH = datetime.datetime(1582, 10, 14), datetime.datetime(1960, 1, 1)
_DURATION = datetime.timedelta()
_SPSS_TIMES = {r"[AEJS]?DATE|DATETIME|YMDHMS": (_SPSS_EPOCH, _SECOND), r"[DM]?TIME": (_DURATION, _SECOND)}
_SAS_TIMES = {
    r"(WEEK|WORD)?DATE|(MMDDYY|DDMMYY|YYMMDD)[BCDNPS]?|([BE]|IS)8601DA": (_EPOCH, _DAY),
    r"DATETIME|DATEAMPM|MDYAMPM|DTDATE|([BE]|IS)8601D[TNZ]": (_EPOCH, _SECOND),
    r"TIME|TIMEAMPM|TOD|HHMM|([BE]|IS)8601TM": (_DURATION, _SECOND),
}
_STATA_TIMES = {
    r"%-?t?d.*": (_EPOCH, _DAY),
    r"%-?t[cC]HH:MM(:SS)?": (_DURATION, _SECOND / 1000),
    r"%-?t[cC].*": (_EPOCH, _SECOND / 1000),
}
_TIMES: Mapping[str, Mapping[str, tuple[Any, datetime.timedelta]]] = {
    "sav": _SPSS_TIMES,
    "por": _SPSS_TIMES,
    "dta": _STATA_TIMES,
    "sas7bdat": _SAS_TIMES,
    "xport": _SAS_TIMES,
}
"""For each package's formats of dates and durations, the origin and the unit of their numbers.

pyreadstat would convert them itself, but it wraps a duration at 24 hours, and fails on a range that ends at HIGHEST.
"""


def open_package(db: Database, path: Path, file: str, kind: str, encoding: str | None, sought: Sought) -> DataTable:
    """`kind` is pyreadstat's name for the format. Such files are often very wide, so unused columns are left empty."""
    if kind == "xport":
        _check_transport_file(path, file)
    _, metadata = _read(path, file, kind, encoding, metadataonly=True)
    names: list[str] = metadata.column_names
    labels = {column: label for column, label in enumerate(metadata.column_labels) if label}
    weight = _declared_weight(path, metadata) if kind == "sav" else None
    wanted = set(map(fold, sought.names))

    def is_used(column: int, name: str) -> bool:
        is_sought = not wanted or fold(name) in wanted or sought.is_suspect(name, labels.get(column, ""))
        return is_sought or column < _LEADING_COLUMNS or column == weight

    used = [name for column, name in enumerate(names) if is_used(column, name)]
    columns, codebooks = _read_columns(path, file, kind, encoding, used, metadata.number_rows)
    if len(used) < len(names) and not all(map(any, zip(*columns.values(), strict=True))):
        columns, codebooks = _read_columns(path, file, kind, encoding, names, metadata.number_rows)

    copied = copied_relation(db, zip(*columns.values(), strict=True), len(columns))
    places = {name: f"c{place}" for place, name in enumerate(columns)}
    selected = ", ".join(
        f"copied.{places[n]} AS c{at}" if n in places else f"'' AS c{at}" for at, n in enumerate(names)
    )
    table = DataTable(db, file, names, f"(SELECT {selected} FROM {copied} AS copied)")
    table.variable_labels = labels
    table.declared_weight = weight
    for column, name in enumerate(names):
        if name in columns:
            table.codebooks[column] = codebooks[name]
            if metadata.readstat_variable_types[name] != "string":
                table.typed.add(column)
    return table


def _declared_weight(path: Path, metadata: Any) -> int | None:
    """The column of SPSS's WEIGHT BY, which pyreadstat does not give.

    The header names it by its first slot of 8 bytes in a row, counted from 1. A string of more than 255 bytes is
    stored in segments of 32 slots, each of which counts for 252 of its bytes.
    """
    with path.open("rb") as stream:
        header = stream.read(80)
    weight_slot = int.from_bytes(header[76:80], "little" if header[64] else "big")
    slot = 1
    for column, name in enumerate(metadata.column_names):
        if slot == weight_slot:
            return column
        width = metadata.variable_storage_width[name]
        full_segments = (width - 1) // 252 if width > 255 else 0
        slot += 32 * full_segments + math.ceil((width - 252 * full_segments) / 8)
    return None


def _check_transport_file(path: Path, file: str) -> None:
    """A SAS transport file does not say how many rows it has, but it is made of whole records."""
    if path.stat().st_size % _TRANSPORT_RECORD_BYTES:
        raise file_error(file, "the file is damaged or cut short")
    with path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        if content.find(_TRANSPORT_MEMBER) != content.rfind(_TRANSPORT_MEMBER):
            raise file_error(file, "this transport file holds several data sets", "export each to a file of its own")


def _read(path: Path, file: str, kind: str, encoding: str | None, **options: Any) -> tuple[Any, Any]:
    if kind in _DECLARE_MISSING:
        options["user_missing"] = True
    if kind != "por":
        # iconv knows few of Python's aliases, such as latin-1.
        options["encoding"] = encoding and codecs.lookup(encoding).name.replace("_", "-").removesuffix("-sig")
    try:
        # Given a stream and not a path, pyreadstat lets other threads run, such as the one that waits for Ctrl-C.
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            read = getattr(pyreadstat, f"read_{kind}")
            values, metadata = read(stream, output_format="dict", disable_datetime_conversion=True, **options)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        hint = "if its text is in an encoding that it does not declare, name that as `encoding`"
        raise file_error(file, f"the file cannot be read: {error}", hint) from None
    return values, metadata


def _read_columns(
    path: Path, file: str, kind: str, encoding: str | None, names: Sequence[str], rows: int | None
) -> tuple[dict[str, list[str]], dict[str, Codebook]]:
    """The named columns as text, and their codebooks. `rows` is the number that the file declares, if it does."""
    most = MAX_PACKAGE_CELLS // max(len(names), 1)
    if (rows or 0) <= most:
        values, metadata = _read(path, file, kind, encoding, usecols=list(names), row_limit=0 if rows else most + 1)
        if metadata.number_rows <= most:
            columns, codebooks = {}, {}
            for name in names:
                columns[name], codebooks[name] = _column(values.pop(name), name, kind, metadata)
            return columns, codebooks
    message = f"at most {MAX_PACKAGE_CELLS:,} cells are read from a file of this format"
    raise file_error(file, message, "save it as Parquet or CSV")


def _column(values: Sequence[Any], name: str, kind: str, metadata: Any) -> tuple[list[str], Codebook]:
    """The texts of a column's values, and what the file declares about them."""
    stored_as = metadata.readstat_variable_types[name]
    shown_as = (metadata.original_variable_types[name] or "").rstrip("0123456789.")
    time = next((time for pattern, time in _TIMES[kind].items() if re.fullmatch(pattern, shown_as)), None)
    labels = metadata.variable_value_labels.get(name, {})
    missing = set(metadata.missing_user_values.get(name, ()))
    texts = {value: _text(value, stored_as, time) for value in {*values, *labels, *missing}}
    for declared in metadata.missing_ranges.get(name, ()):  # A single value is a range with equal ends.
        low, high = declared["lo"], declared["hi"]
        missing.update(value for value in texts if isinstance(value, type(low)) and low <= value <= high)
    value_labels = {texts[value]: label.strip() for value, label in labels.items() if label.strip()}
    codebook = Codebook(value_labels, frozenset(texts[value] for value in missing))
    return [texts.get(value, "") for value in values], codebook


def _text(value: object, stored_as: str, time: tuple[Any, datetime.timedelta] | None) -> str:
    """A special missing value of a numeric column is written as its package does, as `.a`."""
    if isinstance(value, str) and stored_as != "string":
        return f".{value}"
    if isinstance(value, int | float) and time is not None:
        origin, unit = time
        with suppress(OverflowError, ValueError):  # A number past the calendar stays a number.
            return as_text(origin + value * unit)
    if isinstance(value, float) and stored_as == "float":
        value = float(str(np.float32(value)))
    return as_text(value).strip()
