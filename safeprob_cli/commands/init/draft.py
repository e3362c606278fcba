"""Guess a spec from the columns of a data file: the weight, the variables that fit, and the subject of a claim."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from safeprob_cli.commands.init.draft_columns import guess_column, guess_interval
from safeprob_cli.commands.init.draft_weights import guess_weight, may_be_weight
from safeprob_cli.commands.init.guesses import Draft, Guess, Profile
from safeprob_cli.commands.init.profiles import Sheet
from safeprob_cli.compile.variables import RESERVED
from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import cite, fold

MAX_OUTCOMES = 1024
"""Far below what `check` takes, so that the first check is quick and its report short."""
MAX_NAME_CHARACTERS = 40

_ENDS = {"left": "right", "from": "to", "low": "high", "lower": "upper"}


def guess_spec(sheet: Sheet) -> Draft:
    columns, file = sheet.columns, str(sheet.table.file)
    names = Counter(column.name for column in columns)
    left_out = [(name, "another column has that name") for name, count in names.items() if name and count > 1]
    left_out += [("", "it has no name")] * ("" in names)
    usable = [column for column in columns if column.name and names[column.name] == 1]
    weight = guess_weight(sheet, usable, {name for guess in _intervals(usable) for name in guess.columns})
    guesses = []
    for name, guess in _guesses([column for column in usable if column.name != weight], weighted=weight is not None):
        if isinstance(guess, str):
            left_out.append((name, guess))
        else:
            guesses.append(guess)
    if not guesses:
        hint = "; ".join(f"{cite(name)}: {reason}" for name, reason in left_out[:3])
        raise InputError([Fault("no column could be made a variable", hint=hint, file=file)])
    guesses = _named(guesses)
    subject = max(guesses, key=lambda guess: guess.open_rows)
    kept, spare = _fitting(guesses, subject)
    missing = _shared_missing(kept)
    return Draft([_own_codes(guess, missing) for guess in kept], subject, weight, missing, left_out, spare)


def _guesses(columns: Sequence[Profile], *, weighted: bool) -> Iterator[tuple[str, Guess | str]]:
    intervals = list(_intervals(columns))
    for column in columns:
        if interval := next((guess for guess in intervals if column.name in guess.columns), None):
            yield from [(column.name, interval)] * (column.name == interval.columns[0])
        elif column.quartiles and may_be_weight(column):
            guess = guess_column(column, may_be_key=False)
            doubt = "If it holds counts or case weights, name it as `observed.weight` instead."
            yield column.name, guess if isinstance(guess, str) else guess._replace(notes=[*guess.notes, doubt])
        else:
            yield column.name, guess_column(column, may_be_key=weighted and len(columns) == 1)


def _intervals(columns: Sequence[Profile]) -> Iterator[Guess]:
    """Neighbours such as `left` and `right`, or `age_from` and `age_to`."""
    for low, high in pairwise(columns):
        match = re.fullmatch(rf"((.*)[\W_])?({'|'.join(_ENDS)})", fold(low.name))
        if match and low.below_next and fold(high.name) == (match[1] or "") + _ENDS[match[3]]:
            yield from filter(None, [guess_interval(match[2] or "value", low, high)])


def _named(guesses: Sequence[Guess]) -> list[Guess]:
    """Each variable takes its column's name, unless that is reserved, unwieldy or taken."""
    taken = set(RESERVED)
    named = []
    for guess in guesses:
        stem = guess.name
        if len(stem) > MAX_NAME_CHARACTERS or not stem.isprintable() or not re.search(r"\w", stem):
            stem = " ".join(re.findall(r"\w+", stem))[:MAX_NAME_CHARACTERS].strip() or "column"
        name, number = f"{stem} value" if fold(stem) in RESERVED else stem, 1
        while fold(name) in taken:
            number += 1
            name = f"{stem} {number}"
        taken.add(fold(name))
        named.append(guess._replace(name=name))
    return named


def _fitting(guesses: Sequence[Guess], subject: Guess) -> tuple[list[Guess], list[Guess]]:
    """The subject and, from the left, the variables that there is room for; and the rest."""
    kept, spare, size = [], [], len(subject.labels)
    for guess in guesses:
        grown = size if guess is subject else size * len(guess.labels)
        if grown <= MAX_OUTCOMES:
            kept.append(guess)
            size = grown
        else:
            spare.append(guess)
    return kept, spare


def _shared_missing(guesses: Sequence[Guess]) -> list[str]:
    """`missing` holds for all columns, so it cannot take a code such as 99 that is a true value in another."""
    measured = [guess for guess in guesses if guess.bins or len(guess.columns) > 1]
    shared: dict[str, str] = {}
    for text in (text for guess in guesses for text in guess.missing):
        if not text[-1:].isdigit() or all(text in guess.missing for guess in measured):
            shared.setdefault(fold(text), text)
    return [text for key, text in shared.items() if key not in ("", "na")]


def _own_codes(guess: Guess, shared: Sequence[str]) -> Guess:
    own = {text: guess.labels for text in guess.missing if text[-1:].isdigit() and text not in shared}
    notes = [f"{text} is read as a missing value." for text in own]
    return guess._replace(codes={**guess.codes, **own}, notes=[*guess.notes, *notes])
