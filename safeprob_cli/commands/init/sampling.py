"""Guesses how the rows were sampled: counts, weights, clusters and strata.

Any of these can narrow a bound if it is wrong, so all but the plainest come with a question.
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from safeprob_cli.commands.init.profiles import ColumnProfile, TableProfile
from safeprob_cli.commands.init.result import KeyGuess
from safeprob_cli.commands.init.variables import is_numeric, looks_missing
from safeprob_cli.data.cells import notation_error
from safeprob_cli.labels import cite, fold
from safeprob_cli.limits.init import MAX_SCALE_POINTS

_COUNT = re.compile(r"n|counts?|freq(uency)?|(n|num|number)[\W_]*(of[\W_]*)?(obs\w*|respon\w+|cases|people|patients)")
_WEIGHT = re.compile(
    r"(sampl(e|ing)|survey|case|design|final|person|household|[pfd])[\W_]?(weight|wt|wgt|wght)s?"
    r"|(per|hh|asec|sam|fin|final)wg?t|wt(int|mec|saf|dr|ss|fa)\w*|\w*llcpwt|pwgtp|wgtp?|(anw|pspwght)\w*"
)
_PERHAPS_AMOUNT = re.compile(
    r"w|wt[\W_]?\w*|\w*[\W_]wg?t|\w*weights?|total|cases|people|patients|respondents|votes|%|pct|per ?cent(age)?|share"
)
_WEIGHT_WORD = re.compile(r"^w$|wg?t|weight|gewicht")
_STRATUM = re.compile(r"\w*strat(a|um)\w*|sdmvstra|_?ststr")
_CLUSTER = re.compile(r"\w*psu|(.*[\W_])?cluster([\W_]?id)?")
_ROW_NUMBER = re.compile(r"(row)?(id|names?)|row|index|seqn|unnamed: [0-9]+|(.*[\W_])?(uuid|e-?mail|phone)")
_UNIT = re.compile(
    r"(.*[\W_])?id|id[\W_].*|(u?subj|person|item|response|session|hh)[\W_]?id|serial"
    r"|(respondent|subject|participant|patient|case|user|household|school|query|item)[\W_]?(id|no|number|key|code)?"
)
_ROWS_OF_A_SHORT_TABLE = 60
_OCCASIONS = 50
_LEADING_COLUMNS = 3
_NAMED = 4


@dataclass
class SamplingGuess:
    keys: list[KeyGuess] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    identifiers: list[str] = field(default_factory=list)
    """Columns that only tell cases apart."""

    def has(self, *keys: str) -> bool:
        return any(guess.key in keys for guess in self.keys)


def guess_sampling(profile: TableProfile, columns: Sequence[ColumnProfile]) -> SamplingGuess:
    guess = SamplingGuess()
    _guess_design(guess, columns)
    _guess_identifiers(guess, profile, _unclaimed(guess, columns))
    _guess_amounts(guess, profile, _unclaimed(guess, columns))
    if not guess.has("cluster", "count") and not guess.questions:
        _guess_nameless_unit(guess, profile, _unclaimed(guess, columns))
    return guess


def _unclaimed(guess: SamplingGuess, columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    taken = {*guess.identifiers, *(key.value for key in guess.keys)}
    return [column for column in columns if column.name not in taken]


def _called(pattern: re.Pattern[str], columns: Sequence[ColumnProfile]) -> list[ColumnProfile]:
    return [column for column in columns if pattern.fullmatch(fold(column.name))]


def _names(columns: Sequence[ColumnProfile]) -> str:
    shown = [cite(column.name) for column in columns[:_NAMED]]
    return ", ".join(shown if len(columns) <= _NAMED else [*shown, "..."])


def _guess_design(guess: SamplingGuess, columns: Sequence[ColumnProfile]) -> None:
    for column in _called(_STRATUM, columns)[:1]:
        guess.keys.append(KeyGuess("strata", column.name, "Its name is that of a survey's strata."))
        guess.questions.append(f"Were cases drawn within the strata of {cite(column.name)}? If not, delete `strata`.")
    for column in _called(_CLUSTER, columns)[:1]:
        guess.keys.append(KeyGuess("cluster", column.name, "Its name is that of a survey's sampling units."))


def _counts_up(column: ColumnProfile) -> bool:
    """Whether it holds a run of whole numbers, once each, as row numbers and ranks do."""
    if not column.whole or column.numbers != column.rows or any(count > 1 for count in column.cells.values()):
        return False
    values = [*(column.span or ()), *(float(cell.number or 0) for cell in column.cells)]
    return max(values) - min(values) + 1 == column.rows


def _guess_identifiers(guess: SamplingGuess, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    """An identifier that repeats means that the rows are not independent cases."""
    for column in columns:
        name = fold(column.name)
        if not (_UNIT.fullmatch(name) or _ROW_NUMBER.fullmatch(name)):
            if column.rows > MAX_SCALE_POINTS and _counts_up(column):
                guess.identifiers.append(column.name)
            continue
        distinct = profile.combinations([column])
        if distinct in (1, profile.rows) or guess.has("cluster"):
            guess.identifiers.append(column.name)
            continue
        _ask_about_unit(guess, column, distinct, _occasion(profile, column, distinct, columns))


def _guess_nameless_unit(guess: SamplingGuess, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    """A long table shows by its shape: many values that repeat, each at most once for an occasion."""
    for column in columns[:_LEADING_COLUMNS]:
        if not column.whole:
            continue
        distinct = len(column.cells) if column.listed else profile.combinations([column])
        is_many = MAX_SCALE_POINTS < distinct < 0.9 * profile.rows
        occasion = _occasion(profile, column, distinct, columns) if is_many else None
        if occasion is not None:
            _ask_about_unit(guess, column, distinct, occasion)
            return


def _ask_about_unit(guess: SamplingGuess, unit: ColumnProfile, distinct: int, occasion: ColumnProfile | None) -> None:
    evidence = f"It looks like an identifier, and its {distinct:,} values fill {unit.rows:,} rows."
    guess.keys.append(KeyGuess("cluster", unit.name, evidence))
    example = f", such as {{{occasion.name}: {list(occasion.cells)[-1].text}}}" if occasion else ""
    guess.questions.append(
        f"Is each row a case, drawn with the others of its {cite(unit.name)}? If they are all one case, write `case` "
        f"for `cluster`, and give each variable that varies an `at`{example}: a case without that row then has a gap."
    )


def _occasion(
    profile: TableProfile, unit: ColumnProfile, units: int, columns: Sequence[ColumnProfile]
) -> ColumnProfile | None:
    """A column with few values that tells the rows of each unit apart, as visits do."""
    few = [own for own in columns if own is not unit and own.listed and len(own.cells) <= _OCCASIONS]
    enough = sorted((own for own in few if len(own.cells) * units >= profile.rows), key=lambda own: len(own.cells))
    return next((own for own in enough[: 2 * _NAMED] if profile.combinations([unit, own]) == profile.rows), None)


def _is_amount(column: ColumnProfile) -> bool:
    """Whether it may hold counts or weights. A few bad cells do not rule that out: they must be mended."""
    with_commas = sum(count for cell, count in column.cells.items() if notation_error(cell))
    if not is_numeric(column) and 2 * (column.numbers + with_commas) <= column.rows:
        return False
    least = min([*(column.span or ()), *(cell.number or 0 for cell in column.cells)])
    return least >= 0


def _guess_amounts(guess: SamplingGuess, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    amounts = [column for column in columns if _is_amount(column)] if len(columns) > 1 else []
    weights = _called(_WEIGHT, amounts)
    if weights:
        guess.keys.append(KeyGuess("weight", weights[0].name, "Its name is that of a sampling weight."))
        if len(weights) > 1:
            guess.questions.append(f"Which of {_names(weights)} is the `weight` for your claims?")
        return
    named = _called(_COUNT, amounts) or _called(_PERHAPS_AMOUNT, amounts)
    candidates = named or [column for column in amounts if _may_be_nameless_count(column)]
    keys = [own for own in columns if own not in candidates and (not is_numeric(own) or _is_key_like(own))]
    is_table = bool(candidates and keys) and _is_table_of_counts(profile, keys, named=bool(named))
    if not named and (not is_table or guess.identifiers):
        return
    if not named and len(candidates) > 1:
        guess.questions.append(
            f"Is each row one case? If {_names(candidates)} hold counts, write the table with a row for each cell, "
            "as in `group,answer,n`, and name its column of counts as `count`."
        )
        return
    column = candidates[0]
    question = (
        f"What is {cite(column.name)}? Write `count` if a row stands for so many cases, `weight` if a row is one "
        "sampled case with this weight, and neither if it is a measurement."
    )
    if not is_table and any(cell.number is None and not notation_error(cell) for cell in column.cells):
        guess.questions.append(question)  # With gaps it is likelier a measurement, such as a weight in kilograms.
        return
    has_count_name = bool(_COUNT.fullmatch(fold(column.name)))
    has_weight_name = bool(_WEIGHT_WORD.search(fold(column.name)))
    key = "count" if column.whole and (has_count_name or (is_table and not has_weight_name)) else "weight"
    reasons = ["its name suggests it"] if named else []
    if is_table:
        reasons.append(f"no two rows agree in {_names(keys)}")
    guess.keys.append(KeyGuess(key, column.name, f"Taken for the {key}, as {' and '.join(reasons)}."))
    is_plain_count = key == "count" and has_count_name and is_table and len(candidates) == 1
    if not is_plain_count:
        guess.questions.append(question)


def _is_key_like(column: ColumnProfile) -> bool:
    """Whole numbers that may name groups, as years and ratings do."""
    if not (column.whole and column.listed):
        return False
    answers = [cell.number or 0 for cell in column.cells if not looks_missing(cell)]
    return 2 * len(answers) <= column.rows + 1 or max(answers) - min(answers) < min(MAX_SCALE_POINTS, len(answers) + 1)


def _may_be_nameless_count(column: ColumnProfile) -> bool:
    return not _is_key_like(column) and not _counts_up(column)


def _is_table_of_counts(profile: TableProfile, keys: Sequence[ColumnProfile], *, named: bool) -> bool:
    """Whether no two rows agree in the keys, though single cases would be likely to."""
    if not all(column.listed for column in keys):
        return False
    sizes = [len(column.cells) for column in keys]
    names_rows = profile.rows > _ROWS_OF_A_SHORT_TABLE and max(sizes) > 0.9 * profile.rows
    is_crowded = not names_rows and math.prod(sizes) <= 3 * profile.rows
    return (named or is_crowded) and profile.combinations(keys) == profile.rows
