"""Data files as distinct rows with exact weights. Import this lazily, as it loads DuckDB."""

import glob
import io
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from safeprob_cli.data import cells, queries, scans
from safeprob_cli.data.cells import CellError, Decoder
from safeprob_cli.data.delimited import MAX_FAULTS, find_header
from safeprob_cli.data.queries import Key
from safeprob_cli.data.scans import BadCell, Database, Table
from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import cite, fold, suggest
from safeprob_cli.model.data import Accounting, Cases, Request

_REMEMBERED_CELLS = 1 << 16
_COMPARED_VALUES = 200


class _Query(NamedTuple):
    """The arguments of the grouping queries for one file."""

    keys: list[Key]
    weight: int | None
    width: int


class _Tally:
    """Running totals over the files. A group's key has the cells of `where`, then those of each variable."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.decoders = [Decoder(reading, request.missing, request.complete) for reading in request.readings]
        self.readers: list[tuple[Callable[..., int], slice]] = []
        start = len(request.where)
        for decoder in self.decoders:
            stop = start + len(decoder.columns)
            self.readers.append((lru_cache(_REMEMBERED_CELLS)(decoder), slice(start, stop)))
            start = stop
        self.filter_key = lru_cache(_REMEMBERED_CELLS)(cells.filter_key)
        self.allowed = [set(map(cells.filter_key, values)) for values in request.where.values()]
        self.missing = set(map(cells.filter_key, ("", "NA", *request.missing)))
        self.met: list[set[str | Fraction]] = [set() for _ in request.where]
        self.others: list[set[str]] = [set() for _ in request.where]
        self.weights: dict[tuple[int, ...], int | Fraction] = {}
        self.rows: Counter[str] = Counter()
        self.unsure = 0
        self.counts = True

    def keeps(self, texts: Sequence[str]) -> bool:
        kept = True
        for text, allowed, met, others in zip(texts, self.allowed, self.met, self.others, strict=False):
            if (key := self.filter_key(text)) in allowed:
                met.add(key)
                continue
            kept = False
            if len(others) < _COMPARED_VALUES:
                others.add(text)
        return kept

    def might_keep(self, texts: Sequence[str]) -> bool:
        keys = zip(map(self.filter_key, texts), self.allowed, strict=False)
        return all(key in allowed or key in self.missing for key, allowed in keys)

    def add(self, db: Database) -> None:
        for *keys, blank, odd, scale, size, total, whole in db.rows("FROM tally"):
            texts = [key or "" for key in keys]
            fate = "skipped" if blank else "used" if self.keeps(texts) else "filtered"
            self.rows[fate] += size
            self.unsure += size * (fate == "filtered" and self.might_keep(texts))
            if fate != "used":
                continue
            masks = tuple([read(*texts[part]) for read, part in self.readers])
            if odd is not None:
                each = cells.weight(odd)
                total, whole = each * size, each.denominator == 1
            elif scale:
                total /= Fraction(10) ** scale
            self.weights[masks] = self.weights.get(masks, 0) + total
            self.counts &= whole

    def problems(self, db: Database, relation: str, query: _Query) -> Iterator[BadCell]:
        """The first place of each distinct fault, by a second pass that clean files never pay for."""
        told = set()
        for row, keys, blank, odd in db.rows(queries.first_rows(relation, *query)):
            texts = [key or "" for key in keys]
            if blank or not self.keeps(texts):
                continue
            checks: list[tuple[Callable[..., object], list[str], list[int]]] = [
                (read, texts[part], [key.column for key in query.keys[part]]) for read, part in self.readers
            ]
            if odd is not None and query.weight is not None:
                checks.append((cells.weight, [odd], [query.weight]))
            for check, arguments, columns in checks:
                try:
                    check(*arguments)
                except CellError as error:
                    if error.message not in told:
                        told.add(error.message)
                        yield row, columns[error.offset], error.message, error.hint


def read_cases(request: Request) -> Cases:
    """The distinct rows of the files that `request` names."""
    check_encoding(request.encoding, (*request.path, "encoding"))
    names = _files(request)
    tally = _Tally(request)
    faults: list[Fault] = []
    with scans.database() as db:
        for name in names:
            try:
                with scans.blaming(request.folder / name):
                    _read(db, name, tally)
            except InputError as error:
                faults += error.faults
            if len(faults) >= MAX_FAULTS:
                break
    if faults := faults[:MAX_FAULTS] or _emptiness(tally):
        raise InputError(faults)
    masks = sorted(row for row, weight in tally.weights.items() if weight)
    accounting = Accounting(names, tally.rows.total(), tally.rows["filtered"], tally.rows["skipped"], tally.unsure)
    return Cases(masks, [Fraction(tally.weights[row]) for row in masks], tally.counts, accounting)


def check_encoding(encoding: str, path: KeyPath) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
        "a".encode(encoding)
    except (LookupError, ValueError):
        hint = "the usual ones are utf-8, cp1252, latin-1 and utf-16"
        raise refuse(f"unknown encoding {cite(encoding)}", path, hint) from None


def _files(request: Request) -> tuple[str, ...]:
    """The file of that very name, or else those that match it as a glob, each once."""
    folder, pattern, path = request.folder, request.pattern, (*request.path, "file")
    if "://" in pattern:
        raise refuse("only local files are read", path, "download the file, and give its path")
    try:
        if (folder / pattern).is_file():
            return (pattern,)
        if (folder / pattern).is_dir():
            raise refuse(f"{cite(pattern)} is a folder", path, "name a file, or a glob such as data/*.csv")
        matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True), reverse=True)
        files = {(folder / name).resolve(): name for name in matches if (folder / name).is_file()}
    except (OSError, ValueError):
        files = {}
    if not files:
        raise refuse(f"no file matches {cite(pattern)}", path, "the path is relative to the spec")
    return tuple(sorted(files.values()))


def _read(db: Database, name: str, tally: _Tally) -> None:
    request = tally.request
    wanted: list[tuple[str, KeyPath]] = [(column, ("where", column)) for column in request.where]
    landmarks: list[list[Fraction]] = [[] for _ in wanted]
    for decoder in tally.decoders:
        wanted += [(column, ("columns", decoder.reading.variable)) for column in decoder.columns]
        landmarks += [decoder.landmarks()] * len(decoder.columns)
    if request.weight is not None:
        wanted.append((request.weight, ("weight",)))
    cautious = any(decoder.is_label(column) for decoder in tally.decoders for column in decoder.columns)
    table = scans.open_table(
        db,
        request.folder / name,
        request.encoding,
        lambda text: find_header(text, [column for column, _ in wanted], cautious),
    )
    columns = _positions(table, name, [(column, request.path + path) for column, path in wanted])
    query = _Query(
        list(map(Key, columns, landmarks)),
        None if request.weight is None else columns[-1],
        len(table.names) if table.text else 0,
    )

    def first_pass(relation: str) -> int:
        db.connection.execute(f"CREATE OR REPLACE TABLE tally AS {queries.groups(relation, *query)}")
        return int(next(db.rows("SELECT coalesce(sum(size), 0) FROM tally"))[0])

    scan = scans.scan(db, table, first_pass)
    tally.rows["skipped"] += scan.skipped
    try:
        tally.add(db)
    except CellError as error:
        problems = list(islice(tally.problems(db, scan.relation, query), MAX_FAULTS))
        if not problems:  # The file changed between the passes.
            raise InputError([Fault(error.message, hint=error.hint, file=str(table.file))]) from None
        raise table.faults(problems) from None
    if table.text and table.text[1].delimiter == ";":
        _check_dots(db, table, scan.relation, query)


def _positions(table: Table, name: str, wanted: Sequence[tuple[str, KeyPath]]) -> list[int]:
    """Where each wanted column is. A name matches as a label does."""
    folded = [fold(column) for column in table.names]
    line = table.text[1].line if table.text else None
    positions, faults = [], []
    for column, path in wanted:
        found = [index for index, own in enumerate(table.names) if own == column]
        found = found or [index for index, own in enumerate(folded) if own == fold(column)]
        if not found:
            place = f" in its header on line {line}" if line else ""
            message = f"{cite(name)} has no column {cite(column)}{place}"
            faults.append(Fault(message, path, _nearest(column, table.names)))
        elif len(found) > 1:
            message = f"columns {found[0] + 1} and {found[1] + 1} are both called {cite(column)}"
            faults.append(Fault(message, hint="rename one", file=str(table.file), line=line, column=found[1] + 1))
        positions += found
    if faults:
        raise InputError(faults)
    return positions


def _nearest(text: str, texts: Sequence[str]) -> str | None:
    """A hint that quotes one near match, and never a list of what the file holds."""
    hint = suggest(text, texts)
    return hint if hint and hint.endswith("?") else None


def _check_dots(db: Database, table: Table, relation: str, query: _Query) -> None:
    """Where spreadsheets put semicolons between cells, they put dots between thousands."""
    columns = {key.column for key in query.keys if key.landmarks} | {query.weight}
    hint = "remove the dots if they mark thousands; if not, write one with a fourth decimal, as in 1.2340"
    problems = [
        (row, column, f"in a file with semicolons, the dot in {cite(text)} could mark thousands", hint)
        for column in sorted(column for column in columns if column is not None)
        for row, text in db.rows(queries.dotted_thousands(relation, column))
    ]
    if problems:
        raise table.faults(problems)


def _emptiness(tally: _Tally) -> list[Fault]:
    """Faults for data with no weight left, and for values of `where` that are likely slips."""
    request = tally.request
    if not tally.rows["used"] and not tally.rows["filtered"]:
        return [Fault(f"{cite(request.pattern)} has no rows of data", (*request.path, "file"))]
    faults = [
        Fault(
            f"no row has {cite(value)} in the column {cite(column)}",
            (*request.path, "where", column),
            "list each value: `where` takes no ranges" if ".." in value else _nearest(value, sorted(others)),
        )
        for (column, values), met, others in zip(request.where.items(), tally.met, tally.others, strict=True)
        for value in values
        if cells.filter_key(value) not in met
    ]
    if faults:
        return faults[:MAX_FAULTS]
    if not tally.rows["used"]:
        return [Fault("this filter leaves no rows", (*request.path, "where"), on_key=True)]
    if not any(tally.weights.values()):
        return [Fault("every row has weight 0", (*request.path, "weight"))]
    return []
