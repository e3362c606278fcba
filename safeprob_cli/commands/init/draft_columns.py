"""Guess what one column of a data file is: labels, a measurement, or nothing that a spec can use."""

import math
import re
from collections import Counter
from decimal import Context, Decimal
from itertools import pairwise

from safeprob_cli import numerals
from safeprob_cli.commands.init.guesses import Guess, Profile
from safeprob_cli.compile.outcomes import INTEGER_RANGE
from safeprob_cli.data.cells import Cell, Words
from safeprob_cli.labels import Labels, cite, fold

MAX_LABELS = 60
MAX_LABEL_CHARACTERS = 100
MAX_NUMERIC_LABELS = 12
"""A column with more numbers than this is binned."""
MAX_INTERVAL_LABELS = 200
_ENOUGH_ROWS = 5
"""In fewer rows, values differ by chance."""

_MISSING = re.compile(
    r"#?n[./]?a\.?|nan|<na>|null|\\n|[-.?*\u2013\u2014]+|missing|unknown|undecided|dk|(don['\u2019]?t|do not) know"
    r"|not (sure|stated|known|answered|recorded)|unsure|refus(ed|al)|declined|skipped|no (answer|response)"
    r"|prefer not to (say|answer)|"
)
_IDENTIFIER = re.compile(r"(.*[\W_])?(id|uuid|e-?mail|phone)|id[\W_].*|(row)?(id|names?)|row|index|unnamed: [0-9]+")
_IDENTIFIER_IF_UNIQUE = re.compile(r".*(id|key|code|respondent|subject|participant|patient|record|case|user)")
_INFINITY = re.compile(r"([-+]?)inf(inity)?")
_YES = ("yes", "y", "true")


def is_missing(text: str) -> bool:
    return bool(_MISSING.fullmatch(fold(text)))


def names_cases(column: Profile) -> bool:
    """Whether its name says that it tells single cases apart."""
    unique = column.distinct == column.rows > MAX_NUMERIC_LABELS
    return bool(_IDENTIFIER.fullmatch(name := fold(column.name)) or (unique and _IDENTIFIER_IF_UNIQUE.fullmatch(name)))


def guess_column(column: Profile, may_be_key: bool) -> Guess | str:
    """A variable, or the reason to leave the column out. Values that never repeat are fine if `may_be_key`."""
    missing = {text: count for text, count in column.words.items() if is_missing(text)} | dict(column.codes)
    answered, distinct = column.rows - sum(missing.values()), column.distinct - len(missing)
    words = [text for text in column.words if text not in missing]
    unique = not may_be_key and answered >= _ENOUGH_ROWS and distinct > 0.9 * answered
    if not answered:
        return "every value is missing"
    if _IDENTIFIER.fullmatch(fold(column.name)) or (unique and _numbers_rows(column, distinct)):
        return "it looks like an identifier"
    measured = column.quartiles and all(_INFINITY.fullmatch(fold(text)) for text in words)
    if measured and (distinct > MAX_NUMERIC_LABELS or (unique and not column.whole)):
        guess = _binned(column, words)
    elif (unique and not measured) or distinct > MAX_LABELS or any(len(text) > MAX_LABEL_CHARACTERS for text in words):
        return _why_not_labels(column, words, answered)
    else:
        guess = _labelled(column, Counter({text: n for text, n in column.texts.items() if text not in missing}))
    if not 1 < len(guess.labels) <= MAX_LABELS:
        return "it has only one value" if len(guess.labels) < 2 else "it has too many values"
    if any(map(INTEGER_RANGE.fullmatch, guess.labels)):
        return "it has a range that is too long, or runs backwards"
    return guess._replace(missing=list(missing), open_rows=guess.open_rows + sum(missing.values()))


def _numbers_rows(column: Profile, distinct: int) -> bool:
    """Whole numbers that never repeat, and that count up or have a telling name."""
    if not (column.whole and column.quartiles and column.numbers == distinct):
        return False
    counts_up = distinct == column.quartiles[-1] - column.quartiles[0] + 1
    return counts_up or bool(_IDENTIFIER_IF_UNIQUE.fullmatch(fold(column.name)))


def _why_not_labels(column: Profile, words: list[str], answered: int) -> str:
    if all(re.fullmatch(r"[-+]?[0-9.]+,[0-9,.]+", text) for text in words):
        return "its numbers have commas; write them with a decimal point only"
    if 2 * column.numbers > answered:
        return "it mixes numbers with other text; give it `bins`, and `codes` for the text"
    return "it looks like an identifier, a date or free text"


def _labelled(column: Profile, counts: Counter[str]) -> Guess:
    """Spellings that a cell would match alike become one label: the shortest, and then the commonest."""
    parts = {text: _parts(text, counts) for text in counts}
    labels: list[str] = []
    totals: Counter[str] = Counter()
    notes: list[str] = []
    for text in sorted(dict.fromkeys(part for split in parts.values() for part in split), key=len):
        same = Words(Labels(labels)).matches(Cell(text))
        if not same:
            labels.append(text)
        elif not notes:
            notes.append(f'Spellings such as "{text}" and "{labels[same[0]]}" are read as one label.')
        totals[labels[same[0]] if same else text] += counts[text]
    labels.sort(key=lambda text: (0, value, "") if (value := numerals.parse(text)) is not None else (1, 0, fold(text)))
    claimed = next((label for label in labels if fold(label) in _YES), totals.most_common(1)[0][0])
    coarse = sum(counts[text] for text, split in parts.items() if len(split) > 1)
    return Guess(column.name, (column.name,), labels, "1" if labels == ["0", "1"] else claimed, coarse, notes=notes)


def _parts(text: str, texts: Counter[str]) -> list[str]:
    """The labels in `3..6`, or in `a|b` if one of them also stands alone."""
    if (ends := INTEGER_RANGE.fullmatch(text)) and 0 <= int(ends[2]) - int(ends[1]) <= MAX_LABELS:
        return [str(value) for value in range(int(ends[1]), int(ends[2]) + 1)]
    parts = [part.strip() for part in text.split("|")]
    return parts if len(parts) > 1 and all(parts) and any(part in texts for part in parts) else [text]


def _binned(column: Profile, infinities: list[str]) -> Guess:
    """The outer bins are unbounded, so that later data still fit."""
    edges = _edges(column.quartiles)
    if not edges:
        return Guess(column.name, (column.name,), [], "", 0)
    labels = [f"under {edges[0]}", *(f"{low} to {high}" for low, high in pairwise(edges)), f"{edges[-1]} or more"]
    return Guess(
        column.name,
        (column.name,),
        labels,
        labels[-1],
        0,
        bins=dict(zip(labels, pairwise(["-inf", *edges, "inf"]), strict=True)),
        codes={text: [labels[0 if text[0] == "-" else -1]] for text in infinities},
        notes=["Its numbers are cut near their quartiles; choose bins that mean something."],
    )


def _edges(quartiles: tuple[float, ...]) -> list[str]:
    """The quartiles above the least value, or else the middle of the range, with as few digits as keeps them near."""
    least, *inner, most = (Decimal(repr(value)) for value in quartiles)
    cuts = sorted({cut for cut in inner if cut > least}) or [(least + most) / 2] * (least < most)
    slack = min((high - low for low, high in pairwise(sorted({least, *cuts, most}))), default=Decimal(0)) / 10
    rounded = (
        next(near for digits in range(1, 30) if abs((near := Context(prec=digits).normalize(cut)) - cut) <= slack)
        for cut in cuts
    )
    return [f"{cut:f}" if abs(cut.adjusted()) < 12 else f"{cut:e}" for cut in rounded]


def guess_interval(name: str, low: Profile, high: Profile) -> Guess | None:
    """Two columns as the ends of one variable, if they hold a short run of whole numbers."""
    words = [*low.words, *high.words]
    if not (low.whole and high.whole and low.quartiles and high.quartiles) or low.codes or high.codes:
        return None
    if not all(is_missing(text) or _INFINITY.fullmatch(fold(text)) for text in words):
        return None
    ends = low.quartiles + high.quartiles
    first, middle, last = map(math.floor, (min(ends), low.quartiles[2], max(ends)))
    if not 0 < last - first < MAX_INTERVAL_LABELS:
        return None
    labels = [*map(str, range(first, last + 1)), *["beyond"] * bool(high.words)]
    note = (
        f"The columns {cite(low.name)} and {cite(high.name)} are read as an interval that holds a whole number."
        " Both ends count as inside, which is the cautious reading; set `closed` as the data mean it."
    )
    missing = list(filter(is_missing, words))
    return Guess(name, (low.name, high.name), labels, f"{first}..{middle}", low.rows, missing, notes=[note])
