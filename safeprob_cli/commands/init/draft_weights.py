"""Guess whether the rows of a data file are cases or counts. To read counts as cases could let a false claim pass."""

import math
import re
from collections.abc import Collection, Sequence

from safeprob_cli.commands.init.draft_columns import MAX_LABELS, MAX_NUMERIC_LABELS, is_missing, names_cases
from safeprob_cli.commands.init.guesses import Profile
from safeprob_cli.commands.init.profiles import Sheet
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import cite, fold

_WEIGHT = re.compile(
    r"n|counts?|freq|wgt|(sampl(e|ing)|survey|case|design|final|person|household|[pf])[\W_]?(weight|wt|wgt)s?"
    r"|respondents|(n|num|number)[\W_]*(of[\W_]*)?(obs|observations|respondents|responses)"
)
_PERHAPS_WEIGHT = re.compile(
    r"w|wt|weights?|frequency|total|number|num|%|pct|per ?cent(age)?|share|proportion"
    r"|((n|num|number)[\W_]*(of[\W_]*)?)?(cases|people|persons|votes)"
)
_WRITTEN_AMOUNT = re.compile(r"[<~]? ?[0-9]+([,. '][0-9]+)* ?%?")
"""As in `1,200`, `10%` or `<5`. Reading it as a weight then says what is wrong with it."""
_TOTAL = re.compile(r"(grand |sub-? ?)?totals?\b.*|sum:?")
_PERHAPS_TOTAL = re.compile(rf"{_TOTAL.pattern}|.* total|\(?all\b.*|overall|both.*")
_ROUNDING = 0.01
"""By this share, rounded percentages may miss their total."""
_UNLIKELY_REPEATS = 8
"""Cases that would repeat a combination so many times by chance hardly ever repeat none."""
_NAMED = 4


def may_be_weight(column: Profile) -> bool:
    """By its name."""
    return bool(_WEIGHT.fullmatch(name := fold(column.name)) or _PERHAPS_WEIGHT.fullmatch(name))


def guess_weight(sheet: Sheet, columns: Sequence[Profile], ends: Collection[str]) -> str | None:
    """The column of counts or weights, if any. `ends` names the columns of intervals."""
    _refuse_closing_total(sheet, columns)
    amounts = _amounts_of_table(sheet, columns, ends)
    if len(amounts) > 1:
        names = ", ".join(cite(column.name) for column in amounts[:_NAMED]) + ", ..." * (len(amounts) > _NAMED)
        message = f"this looks like a table of counts, but several columns could hold them: {names}"
        hint = (
            "keep one column of counts; for a cross-tab, write a row for each cell, as in `group,answer,n`; "
            "if each row is one case, number the rows in a column `id`"
        )
        raise InputError([Fault(message, hint=hint, file=str(sheet.table.file))])
    weight = next(iter(amounts or [column for column in columns if _is_named_weight(column, columns)]), None)
    if weight is not None:
        _refuse_sums(sheet, [column for column in columns if column is not weight], weight)
    return weight and weight.name


def _is_named_weight(column: Profile, columns: Sequence[Profile]) -> bool:
    """`weight` may be in kilograms, so such a name counts only for values near 1."""
    empty_rows = min(other.texts.get("", 0) for other in columns)
    if len(columns) == 1 or column.numbers < column.rows - empty_rows or not _is_amount(column):
        return False
    name = fold(column.name)
    near_one = name in ("w", "wt", "weight", "weights") and not column.whole and 0.5 <= column.quartiles[2] <= 2
    return near_one or bool(_WEIGHT.fullmatch(name))


def _is_numeric(column: Profile) -> bool:
    words = [text for text in column.words if not is_missing(text)]
    return bool(column.numbers or words) and all(map(_WRITTEN_AMOUNT.fullmatch, words))


def _is_amount(column: Profile) -> bool:
    if not _is_numeric(column) or any(code[0] == "-" for code in column.codes):
        return False
    return not column.quartiles or (column.quartiles[0] >= 0 and column.quartiles[-1] > 0)


def _is_scale(column: Profile) -> bool:
    """Whole numbers that may name groups, as years and ratings do."""
    if not (column.whole and column.quartiles):
        return False
    return 2 * column.distinct <= column.rows + 1 or column.quartiles[-1] - column.quartiles[0] < MAX_NUMERIC_LABELS


def _amounts_of_table(sheet: Sheet, columns: Sequence[Profile], ends: Collection[str]) -> list[Profile]:
    """If some columns give one row for each combination, those of the rest that could hold its count."""
    numbered = any(fold(column.name) == "id" and column.distinct >= sheet.rows for column in columns)
    columns = [c for c in columns if not names_cases(c) and (c.distinct > 1 or may_be_weight(c))]
    keys = [column for column in columns if column.name in ends or not _is_numeric(column)]
    rest = [column for column in columns if column.name not in ends and _is_numeric(column)]
    named = any(may_be_weight(column) and _is_amount(column) for column in rest)
    if numbered and not named:
        return []
    groups = [column for column in rest if not may_be_weight(column) and (named or _is_scale(column))]
    groups.sort(key=lambda column: (not _is_scale(column), column.distinct))
    while _is_crowded(keys, sheet.rows, named=named):
        if keys and sheet.combinations(keys) == sheet.rows:
            left = [column for column in rest if column not in keys and _is_amount(column)]
            left = [column for column in left if may_be_weight(column) or column.texts.keys() - {"0", "1", ""}]
            left = [column for column in left if may_be_weight(column) or not _counts_up(column)] or left
            return [] if numbered and len(left) > 1 else left
        if not groups:
            break
        keys.append(groups.pop(0))
    return []


def _counts_up(column: Profile) -> bool:
    return column.texts.keys() == set(map(str, range(1, column.rows + 1)))


def _is_crowded(keys: Sequence[Profile], rows: int, *, named: bool) -> bool:
    """Whether single cases would be likely to share a combination. A count's name settles a sparse table."""
    sizes = [column.distinct for column in keys]
    if len(sizes) < 2:
        return named or sum(sizes) <= MAX_LABELS or sum(sizes) < 0.9 * rows
    if rows > MAX_NUMERIC_LABELS and max(sizes) > 0.9 * rows:  # One of them all but names the row.
        return False
    sparse = named and not any(map(_is_numeric, keys))
    return sparse or math.prod(sizes) <= max(3 * rows, math.comb(rows, 2) // _UNLIKELY_REPEATS)


def _refuse_closing_total(sheet: Sheet, columns: Sequence[Profile]) -> None:
    if not any(map(_is_numeric, columns)):
        return
    for column in columns:
        cell = sheet.last[sheet.place(column)]
        if _TOTAL.fullmatch(fold(cell)) and column.texts.get(cell, 1) == 1:
            raise _total(sheet, sheet.last_row, column, "if it is a true answer, move it above another row")


def _refuse_sums(sheet: Sheet, keys: Sequence[Profile], weight: Profile) -> None:
    """Rows that weigh as much as all others: those of a label such as `All`, or the last one under any label."""
    for key in keys:
        if labels := [text for text in key.words if _PERHAPS_TOTAL.fullmatch(fold(text))]:
            row, own, others = sheet.split(key, labels, weight)
            if own and math.isclose(own, others, rel_tol=_ROUNDING):
                raise _total(sheet, row, key, "if it is a true answer, give it another label")
    cells = [(key, sheet.last[sheet.place(key)]) for key in keys]
    if sheet.rows > 2 and all(not cell or (key.texts.get(cell) == 1 and not is_missing(cell)) for key, cell in cells):
        own, others = sheet.split_last(weight)
        if own and math.isclose(own, others):
            raise _total(sheet, sheet.last_row, weight, "if it is a true answer, move it above another row")


def _total(sheet: Sheet, row: int, column: Profile, otherwise: str) -> InputError:
    message = "this row looks like a total of other rows, which would count their cases twice"
    return InputError([sheet.table.fault(row, sheet.place(column), message, f"delete the rows of totals; {otherwise}")])
