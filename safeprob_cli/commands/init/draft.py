"""Guesses a spec from a table. Import this lazily, as it loads DuckDB."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from safeprob_cli.commands.init.cdisc import guess_cdisc
from safeprob_cli.commands.init.profiles import ColumnProfile, TableProfile
from safeprob_cli.commands.init.sampling import guess_sampling
from safeprob_cli.commands.init.text import Draft, KeyGuess, VariableGuess, draft_text
from safeprob_cli.commands.init.variables import Unusable, guess_variables, is_numeric, looks_missing, outlying_codes
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.compile.outcomes import RESERVED
from safeprob_cli.data.cells import is_blank
from safeprob_cli.data.database import open_database
from safeprob_cli.data.headers import Sought, extra_header_rows, marked_header_rows
from safeprob_cli.data.keys import TOTAL_WORDS
from safeprob_cli.data.sources import open_tables
from safeprob_cli.data.stray_rows import judge_empty_rows
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.errors import InputError
from safeprob_cli.labels import cite, fold
from safeprob_cli.limits.init import MAX_DRAFT_NAME_CHARACTERS, MAX_VERIFIED_CELLS
from safeprob_cli.model.data import FileForm, FileSource

_ENDS = {"left": "right", "from": "to", "low": "high", "lower": "upper"}


def draft_spec(data: Path, form: FileForm, spec: Path, file: str) -> tuple[str, int]:
    """The text of a spec for `data`, which it names as `file`, and the number of questions in it.

    The draft is compiled before it is returned, so InputError is raised now for a fault in the data.
    """
    try:
        with open_database() as db:
            _, (table, *others) = open_tables(db, FileSource(Path(), str(data)), form, Sought(), ())
            with table.blamed():
                draft, cells = _guess(table, form)
        if others:
            draft.questions.append("The files differ in their columns, and only one kind was read. Do the others fit?")
        if cells <= MAX_VERIFIED_CELLS and not others and not draft.has("case"):
            keys = [guess for guess in draft.keys if guess.key not in ("cluster", "strata")]
            settled = draft_text(replace(draft, keys=keys, questions=[]), file)
            SpecFile(str(spec), settled.encode(), spec.parent).compile()
    except Unusable as reason:
        raise file_error(str(data), f"the endpoint could not be made a variable: {reason}") from None
    except InputError as error:
        in_folder = data.is_dir()
        raise InputError(f if in_folder and f.file else f._replace(file=str(data)) for f in error.faults) from None
    return draft_text(draft, file), len(draft.questions)


def _guess(table: DataTable, form: FileForm) -> tuple[Draft, int]:
    """The draft, and the number of the table's cells."""
    draft = Draft(keys=[KeyGuess(key, str(value), "") for key, value in form._asdict().items() if value is not None])
    extra = extra_header_rows(table)
    if extra:
        evidence = "So many rows below the header hold texts unlike those of the data."
        draft.keys.append(KeyGuess("skip", str(extra), evidence))
        if extra != marked_header_rows(table):
            draft.questions.append("Are the rows of `skip` more of the header? If they are cases, delete `skip`.")
        table.skip_rows(extra)

    profile = TableProfile(table, form.decimal)
    draft.leave_out([name for name in table.names if not name], "it has no name")
    draft.leave_out([name for name, count in Counter(table.names).items() if count > 1], "another column has that name")
    for column, reason in table.unreadable.items():
        draft.leave_out([table.names[column]], f"it {reason}")
    for step in (guess_cdisc, _guess_intervals, guess_sampling, _guess_the_rest):
        step(draft, profile, [column for column in profile.columns if column.name not in draft.taken])
    if not draft.variables:
        hint = "; ".join(f"{cite(names[0])}: {reason}" for reason, names in list(draft.left_out.items())[:3])
        raise file_error(table.file, "no column could be made a variable", hint)

    if not _empty_rows_are_plain(table, draft.keys):
        draft.keys.append(KeyGuess("empty_rows", "cases", "The file ends with rows that are empty in every column."))
        draft.questions.append("Are the empty rows cases that answered nothing? If not, write `empty_rows: skip`.")
    draft.variables = _named(draft.variables)
    return draft, profile.rows * len(table.names)


def _guess_the_rest(draft: Draft, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    has_amounts = draft.has("count", "weight")
    for column in columns:
        try:
            guesses = guess_variables(column, is_key=has_amounts and len(columns) == 1)
        except Unusable as reason:
            draft.leave_out([column.name], str(reason))
            continue
        for guess in guesses:
            draft.add(guess)
        draft.questions += _doubtful_totals(column, has_amounts=has_amounts)


def _empty_rows_are_plain(table: DataTable, design: Sequence[KeyGuess]) -> bool:
    """Whether `check` can tell by itself what empty rows are."""
    names = {guess.value for guess in design if guess.key in ("count", "weight")}
    try:
        judge_empty_rows(table, [column for column, name in enumerate(table.names) if name in names], None)
    except InputError:
        return False
    return True


def _doubtful_totals(column: ColumnProfile, *, has_amounts: bool) -> list[str]:
    """A question on the first cell that may be a total, if there is one."""
    for cell, count in column.cells.items():
        if (has_amounts or count == 1) and re.fullmatch(TOTAL_WORDS, fold(cell.text)):
            question = f"Is {cite(cell.text)} in {cite(column.name)} an answer?"
            return [f"{question} If its rows sum up others, delete them from the file."]
    return []


def _guess_intervals(draft: Draft, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    """Neighbours such as `left` and `right`, or `age_from` and `age_to`."""
    for low, high in itertools.pairwise(columns):
        match = re.fullmatch(rf"((.*)[\W_])?({'|'.join(_ENDS)})", fold(low.name))
        if not match or fold(high.name) != (match[1] or "") + _ENDS[match[3]] or not is_numeric(low):
            continue
        cells = [*low.cells, *high.cells]
        codes = outlying_codes(low) | outlying_codes(high)
        has_words = any(cell.number_or_infinity is None and not looks_missing(cell) for cell in cells)
        if has_words or not profile.never_above(low, high):
            continue
        keys: dict[str, str | Sequence[str]] = {"from": low.name, "to": high.name, "closed": "both"}
        gaps = [cell.text for cell in cells if (looks_missing(cell) or cell.number in codes) and not is_blank(cell)]
        if gaps:
            keys["missing"] = list(dict.fromkeys(gaps))
        evidence = (
            f"{cite(low.name)} is never above {cite(high.name)}, so they are read as the ends of an interval. "
            "Both ends count as inside, which is the cautious reading; set `closed` as the data mean it."
        )
        draft.add(VariableGuess(match[2] or "value", None, keys, low.rows, [evidence]))


def _named(guesses: Sequence[VariableGuess]) -> list[VariableGuess]:
    """Each variable takes its column's name, unless that is reserved, unwieldy or taken."""
    taken = set(RESERVED)
    named = []
    for guess in guesses:
        stem = guess.name
        if len(stem) > MAX_DRAFT_NAME_CHARACTERS or not stem.isprintable() or not re.search(r"\w", stem):
            stem = " ".join(re.findall(r"\w+", stem))[:MAX_DRAFT_NAME_CHARACTERS].strip() or "column"
        name, number = f"{stem} value" if fold(stem) in RESERVED else stem, 1
        while fold(name) in taken:
            number += 1
            name = f"{stem} {number}"
        taken.add(fold(name))
        named.append(guess._replace(name=name))
    return named
