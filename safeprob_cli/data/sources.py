"""From a table source to open tables: which files it names, and which format each has."""

import glob
import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from safeprob_cli.data.database import Database
from safeprob_cli.data.formats.delimited import DelimitedTable
from safeprob_cli.data.formats.frames import FRAME, open_frame
from safeprob_cli.data.formats.json_lines import JsonLinesTable
from safeprob_cli.data.formats.parquet import open_parquet
from safeprob_cli.data.formats.text import TextFile
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.table import DataTable, SourceFile, file_error
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.data import FileForm, FileSource, FrameSource, PipedSource, TableSource

PIPED = "<stdin>"

_SIGNATURE_BYTES = 512
_SIGNATURES = {
    "parquet": rb"PAR1[^ -~\t\r\n]",
    "gzip": rb"\x1f\x8b",
    "zip": rb"PK\x03\x04",
    "workbook": rb"\xd0\xcf\x11\xe0",
    "sav": rb"\$FL[23].*\x00",
    "por": rb".{0,80}SPSS PORT FILE",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_UNSUPPORTED = {
    "an OpenDocument file": rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis",
    "a zip archive": rb"PK(\x03\x04|\x05\x06)",
    "compressed with Zstandard": rb"\x28\xb5\x2f\xfd",
    "compressed with xz": rb"\xfd7zXZ",
    "compressed with bzip2": rb"BZh[1-9]1AY",
    "an Arrow or Feather file": rb"ARROW1\x00",
    "an SQLite database": rb"SQLite format 3\x00",
    "an R data file": rb"(RD[XA][23]\n)?X\n\x00\x00\x00",
    "a Python pickle": rb"\x80[\x02-\x05]",
    "XML or HTML": rb"(\xef\xbb\xbf)?\s*<(\?xml|!DOCTYPE|!doctype|html|table)",
    "a pointer of Git LFS, not the data": rb"version https://git-lfs",
    "neither text nor a table that safeprob knows": rb".*\x00{4}",
}
"""Named only to explain the refusal. No pattern may match the header of a table of text."""
_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')
_JSON_ARRAY = re.compile(r'\s*\[\s*\{\s*"')
_WORKBOOK_PARTS = ("workbook.xml", "workbook.bin")


def open_tables(
    db: Database, source: TableSource, form: FileForm, sought: Sought, path: KeyPath
) -> tuple[tuple[str, ...], list[DataTable]]:
    """The names of a source's files, and its tables. `path` is the place in the spec of the section that names it."""
    if form.encoding is not None:
        _check_encoding(form.encoding, (*path, "encoding"))
    if isinstance(source, FrameSource):
        names, tables = [FRAME], [open_frame(db, source.frame)]
    else:
        files = _files(source, (*path, "file")) if isinstance(source, FileSource) else _piped(db, source)
        names, tables = [file.name for file in files], list(_opened(db, files, form, sought))
    if form.sheet is not None and isinstance(source, FileSource) and all(table.sheet is None for table in tables):
        raise refuse(f"{cite(source.pattern)} is not a workbook, so it has no sheets", (*path, "sheet"))
    for table in tables:
        table.skip_rows(form.skip or 0)
    return tuple(names), tables


def _check_encoding(encoding: str, path: KeyPath) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
        "a".encode(encoding)
    except (LookupError, ValueError):
        hint = "the usual ones are utf-8, cp1252, latin-1 and utf-16"
        raise refuse(f"unknown encoding {cite(encoding)}", path, hint) from None


def _piped(db: Database, source: PipedSource) -> list[SourceFile]:
    if not source.content.strip():
        raise file_error(PIPED, "standard input is empty", "the command that feeds it may have failed")
    copy = db.new_file()
    with _blaming(PIPED):
        copy.write_bytes(source.content)
    return [SourceFile(copy, PIPED, PIPED)]


def _files(source: FileSource, path: KeyPath) -> list[SourceFile]:
    """The file of that very name, the files of that folder, or else those that match it as a glob, each once."""
    folder, pattern = source
    if "://" in pattern:
        raise refuse("only local files are read", path, "download the file, and give its path")
    try:
        if (folder / pattern).is_file():
            names = [pattern]
        elif (folder / pattern).is_dir():
            names = _data_set(source, path)
        elif (folder / pattern).is_fifo():
            raise refuse(f"{cite(pattern)} is a pipe", path, "feed the table to standard input, with `--data -`")
        else:
            matches = sorted(glob.glob(pattern, root_dir=folder, recursive=True), reverse=True)
            names = sorted({(folder / name).resolve(): name for name in matches if (folder / name).is_file()}.values())
    except (OSError, ValueError):
        names = []
    if not names:
        hint = "a path in a spec is relative to the spec, and one after --data to the working directory"
        raise refuse(f"no file matches {cite(pattern)}", path, hint)
    return [SourceFile(folder / name, name, str(folder / name)) for name in names]


def _data_set(source: FileSource, path: KeyPath) -> list[str]:
    """The Parquet files below a folder."""
    root = source.folder / source.pattern
    found = (file.relative_to(root) for file in root.rglob("*") if file.is_file())
    files = sorted(file for file in found if not any(map(_is_bookkeeping, file.parts)))
    if not files or any(_format_of(root / file) != "parquet" for file in files):
        message = f"{cite(source.pattern)} is a folder, and not one of Parquet files alone"
        raise refuse(message, path, "name a file, or a glob such as data/*.csv")
    return [(source.pattern / file).as_posix() for file in files]


def _is_bookkeeping(name: str) -> bool:
    """Writers start the names of their own files with `_` or a dot. A name with `=` is a partition all the same."""
    return name.startswith((".", "_")) and "=" not in name


def _format_of(path: Path) -> str:
    """The first bytes tell the format, whatever the file is called."""
    with path.open("rb") as stream:
        start = stream.read(_SIGNATURE_BYTES)
    kind = _matching(_SIGNATURES, start)
    if kind == "zip":
        with zipfile.ZipFile(path) as archive:
            kind = "workbook" if any(name.lower().endswith(_WORKBOOK_PARTS) for name in archive.namelist()) else None
    if kind == "gzip":
        unpacked = zlib.decompressobj(wbits=31).decompress(start, _SIGNATURE_BYTES)
        packed_twice = _matching(_SIGNATURES, unpacked) and "gzipped, and not text"
        return _matching(_UNSUPPORTED, unpacked) or packed_twice or kind
    return kind or _matching(_UNSUPPORTED, start) or "text"


def _matching(signatures: dict[str, bytes], start: bytes) -> str | None:
    return next((kind for kind, pattern in signatures.items() if re.match(pattern, start, re.DOTALL)), None)


@contextmanager
def _blaming(file: str) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
        raise file_error(file, "the file is damaged or cut short") from None
    except OSError as error:
        raise file_error(file, f"cannot read the file: {error.strerror}") from None


def _opened(db: Database, files: Sequence[SourceFile], form: FileForm, sought: Sought) -> Iterator[DataTable]:
    parquet = []
    for path, name, file in files:
        with _blaming(file):
            kind = _format_of(path)
            if kind == "parquet":
                parquet.append(SourceFile(path, name, file))
            else:
                yield _open_file(db, path, file, kind, form, sought)
    yield from open_parquet(db, parquet, apart=bool(form.skip))


def _open_file(db: Database, path: Path, file: str, kind: str, form: FileForm, sought: Sought) -> DataTable:
    """The libraries for workbooks and statistical packages are loaded only for their own files."""
    if kind in ("text", "gzip"):
        text = TextFile(path, file, form.encoding or "utf-8", zipped=kind == "gzip")
        with text.opened() as stream:
            start = stream.read(_SIGNATURE_BYTES)
        if _JSON_ARRAY.match(start):
            raise file_error(file, "the file is one JSON array", "write an object a line, as `jq -c '.[]'` does")
        return JsonLinesTable(db, text) if _JSON_OBJECT.match(start) else DelimitedTable(db, text, sought)
    if kind == "workbook":
        from safeprob_cli.data.formats.workbooks import SheetTable

        return SheetTable(db, path, file, form, sought)
    if kind in _SIGNATURES:
        from safeprob_cli.data.formats.packages import open_package

        return open_package(db, path, file, kind, form.encoding, sought)
    hint = "safeprob reads CSV, JSON Lines, Parquet, Excel, SPSS, Stata and SAS files"
    raise file_error(file, f"the file is {kind}", hint)
