"""Guesses what one column is: labels, a number, tick boxes, or nothing that a spec can use.

A doubtful cell is taken for a gap, and a number gets no limits, since both can only widen a bound.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from fractions import Fraction

from safeprob_cli.commands.init.profiles import USUAL_CODES, ColumnProfile
from safeprob_cli.commands.init.text import VariableGuess
from safeprob_cli.data.cells import Cell, gap_name, is_blank, notation_error, sounds_missing
from safeprob_cli.data.suspects import words
from safeprob_cli.labels import cite, fold
from safeprob_cli.limits.init import MAX_DRAFT_LABEL_CHARACTERS, MAX_DRAFT_LABELS, MAX_SCALE_POINTS, MAX_STRAY_WORDS

_SITE = re.compile(r"(.*[\W_])?(site|cent(er|re)|investigator|poolinv)")
"""These are numbered at will, and small ones are often pooled as 999."""
_PLACE = re.compile(rf"{_SITE.pattern}|(.*[\W_])?(county|fips|zip|postcode|region|state|district|code)")
_ONE_SIDED = {">": "({}, inf)", ">=": "[{}, inf)", "<": "(-inf, {})", "<=": "(-inf, {}]"}
_RUN = re.compile(r"(-?[0-9]+) *\.\. *(-?[0-9]+)")
_YES = ("yes", "y", "true", "completed")
_PROBABILITY = re.compile(r"^(?!p ?val)p\b|prob|score|pred|risk|forecast|chance|confidence|hat\b")
_ORDERED_BY_ALPHABET = (["no", "yes"], ["n", "y"], ["false", "true"])
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}.*|[0-9]{1,2}([./-][0-9]{1,2}[./-]|-?[A-Za-z]{3}-?)[0-9]{4}.*")
_DOUBTFUL = re.compile(
    r".*(error|exception|timeout|timedout|crash|unpars|invalid|unknown|missing|refus|noresponse).*|err|oom|killed|abort.*"
    r"|cancel+ed|pending|nil|void|blank|empty|undefined|unlabel+ed|unrated|abstain.*|tbd|unk"
    r"|not(done|reported|evalu.*|assessed|tested|rated|run|given|provided|specified)|inapplicable|noopinion|nocomment"
    r"|n[acdekr]|dk|dn[akf]"
)
"""Words that may mean a failure or a gap, with all but their letters taken out."""
_ENOUGH_ROWS = 10
"""In fewer rows, values differ by chance."""


class Unusable(Exception):
    """A column that makes no variable. The text is the reason."""


def looks_missing(cell: Cell) -> bool:
    return sounds_missing(cell) or is_blank(cell) or cell.declared_missing or cell.is_error


def outlying_codes(column: ColumnProfile) -> set[Fraction]:
    """The usual codes that stand apart from a column's other numbers, as 9 does from 1 to 5, or -1 from counts.

    Beside a measurement, a code must be more than twice the greatest value, so an age of 97 is none.
    """
    if column.span is None:
        return set()
    least, most = column.span
    values = (cell.number for cell in column.cells)
    codes = sorted({value for value in values if value is not None and value in USUAL_CODES})
    runs_below_zero = least == 0 and {-1, -2}.issubset(codes) and (-9 not in codes or -5 in codes)
    is_signed = least < 0 or (runs_below_zero and most < 3 * MAX_SCALE_POINTS)
    outlying = {code for code in codes if code < (min(2 * least, -50) if is_signed else 0)}
    for code in codes:
        if code > (most + 1 if most - least < MAX_SCALE_POINTS else 2 * most):
            outlying.add(code)
        else:
            most = max(most, float(code))
    return outlying


def is_numeric(column: ColumnProfile) -> bool:
    """Whether most of its answers are numbers, and few have a value label."""
    answers = {cell: count for cell, count in column.cells.items() if not looks_missing(cell)}
    worded = sum(count for cell, count in answers.items() if cell.decimal_number is None or cell.value_label)
    labelled = sum(count for cell, count in answers.items() if cell.value_label)
    return column.numbers - labelled > worded


def _gaps(column: ColumnProfile) -> tuple[dict[Cell, int], list[str]]:
    """The cells that are taken for gaps, and a question on those that may be answers too, if there are any."""
    is_number = is_numeric(column)
    if is_number and _SITE.fullmatch(fold(column.name)):
        return {cell: count for cell, count in column.cells.items() if looks_missing(cell)}, []
    codes = outlying_codes(column) if is_number else set()
    gaps = [cell for cell in column.cells if looks_missing(cell) or (cell.number in codes and not cell.value_label)]
    answers = [cell for cell in column.cells if cell not in gaps]
    if not is_number:
        doubtful = _doubtful_words(answers)
    else:
        is_scale = _is_scale(column, {cell: column.cells[cell] for cell in answers})
        doubtful = [cell for cell in answers if cell.value_label and (cell.number in codes or not is_scale)]
        doubtful += [cell for cell in answers if _is_heaped_code(column, cell) and cell not in doubtful]
        doubtful += _doubtful_words([cell for cell in answers if cell.number is None])
    are_gaps = is_number or len(answers) - len(doubtful) > 1
    shown = ", ".join(cite(gap_name(cell)) for cell in doubtful[:MAX_STRAY_WORDS])
    question = f"In {cite(column.name)}, is each of these a failure or a gap: {shown}? List under `missing` only those."
    taken = {cell: column.cells[cell] for cell in (*gaps, *(doubtful if are_gaps else ()))}
    return taken, [question] if len(doubtful) > (not are_gaps) else []


def _doubtful_words(answers: Sequence[Cell]) -> list[Cell]:
    """In a long list, two letters are likelier a state. `failed` is plainly an answer only beside its opposite."""
    letters = {cell: re.sub(r"[\W\d_]", "", fold(gap_name(cell))) for cell in answers}
    has_success = any(word.startswith(("pass", "succe", "ok", "complet")) for word in letters.values())
    return [
        cell
        for cell, word in letters.items()
        if (_DOUBTFUL.fullmatch(word) and (len(word) > 2 or len(answers) <= MAX_SCALE_POINTS))
        or (word.startswith(("fail", "withdr", "lostto")) and not has_success)
        or cell.text == "None"
        or (not word and cell.number in USUAL_CODES and not 0 < (cell.number or 0) < 10)
    ]


def _is_heaped_code(column: ColumnProfile, cell: Cell) -> bool:
    """A usual code that could be a true value, but recurs well above all others, as 99 among ages up to 85."""
    is_above = column.span is not None and cell.number in USUAL_CODES and (cell.number or 0) > column.span[1] + 5
    return is_above and column.cells[cell] > 2


def guess_variables(column: ColumnProfile, *, is_key: bool = False) -> list[VariableGuess]:
    """Values that never repeat are fine if the column `is_key` of a table of counts. Raises Unusable."""
    if not column.cells and not column.numbers:
        raise Unusable("it looks like an identifier, a date or free text")
    gaps, questions = _gaps(column)
    answers = {cell: count for cell, count in column.cells.items() if cell not in gaps}
    if sum(gaps.values()) == column.rows:
        raise Unusable("every value is missing")
    if is_numeric(column) and not _is_scale(column, answers):
        return [guess_number(column)]
    answered = sum(answers.values())
    if not column.listed or len(answers) > MAX_DRAFT_LABELS:
        raise Unusable(f"it has more than {MAX_DRAFT_LABELS:,} values")
    is_long = any(len(cell.text) > MAX_DRAFT_LABEL_CHARACTERS for cell in answers)
    is_date = all(_DATE.fullmatch(cell.text) for cell in answers)
    if is_long or is_date or (not is_key and answered >= _ENOUGH_ROWS and len(answers) > 0.9 * answered):
        raise Unusable("it looks like an identifier, a date or free text")
    if 2 * sum(count for cell, count in answers.items() if notation_error(cell)) > answered:
        raise Unusable("its numbers have commas; run init with --decimal to say what they mark")
    guesses = _tick_boxes(column, answers, gaps) or [_labelled(column, answers, gaps)]
    return [guess._replace(questions=questions) for guess in guesses]


def _is_scale(column: ColumnProfile, answers: Mapping[Cell, int]) -> bool:
    """Whether its numbers name a few points or many places, and measure nothing."""
    if not (column.whole and column.listed):
        return False
    if _PLACE.fullmatch(fold(column.name)):
        return True
    is_short = column.span is None or column.span[1] - column.span[0] < MAX_SCALE_POINTS
    return len(answers) <= MAX_SCALE_POINTS and (is_short or 2 * len(answers) <= sum(answers.values()))


def _with_gaps(guess: VariableGuess, column: ColumnProfile, gaps: Mapping[Cell, int]) -> VariableGuess:
    """The empty cell, NA and the file's own missing values need no listing."""
    listed: Counter[str] = Counter()
    for cell, count in gaps.items():
        if not is_blank(cell) and not cell.declared_missing:
            listed[cell.text if cell.number is None else _number_text(cell)] += count
    keys = {"name": column.name, **guess.column}
    evidence = list(guess.evidence)
    if listed:
        keys["missing"] = list(listed)
        counted = ", ".join(f"{cite(text)} in {count:,}" for text, count in listed.items())
        evidence.append(f"Taken for missing, as unlike its answers: {counted} of {column.rows:,} rows.")
    return guess._replace(column=keys, gaps=guess.gaps + sum(gaps.values()), evidence=evidence)


def _number_text(cell: Cell) -> str:
    """A number as a spec writes it. `007` keeps its zeros, and `2.0` loses its decimals."""
    value = cell.decimal_number
    if value is not None and value.denominator == 1 and not cell.text.isdigit() and abs(value) < 10**18:
        return str(value)
    return cell.text.replace(".", "").replace(",", ".") if cell.decimal == "comma" and value is not None else cell.text


def guess_number(column: ColumnProfile) -> VariableGuess:
    gaps, questions = _gaps(column)
    strays = {cell: count for cell, count in column.cells.items() if cell.number is None and cell not in gaps}
    codes = {cell.text: interval for cell in strays if (interval := _one_sided(cell))}
    strays = {cell: count for cell, count in strays.items() if not _is_interval(cell) and cell.text not in codes}
    if len(strays) > MAX_STRAY_WORDS:
        raise Unusable("it mixes numbers with other text")
    seen = [float(cell.number) for cell in column.cells if cell.number in USUAL_CODES and cell not in gaps]
    seen += column.span or ()
    evidence = [f"Seen from {min(seen):.10g} to {max(seen):.10g}; narrow it to what is possible."] if seen else []
    keys = {"codes": codes} if codes else {}
    is_probability = bool(seen and min(seen) >= 0 and max(seen) <= 1 and _PROBABILITY.search(words(column.name)))
    guess = VariableGuess(column.name, None, keys, 0, evidence, questions=questions, is_probability=is_probability)
    return _with_gaps(guess, column, {**gaps, **strays})


def _one_sided(cell: Cell) -> str | None:
    """The interval that a cell such as `>5000` stands for."""
    found = re.fullmatch(r"([<>]=?)(.+)", cell.text.replace("≤", "<=").replace("≥", ">="))
    if found is None or cell.part(found[2]).number is None:
        return None
    return _ONE_SIDED[found[1]].format(_number_text(cell.part(found[2])))


def _is_interval(cell: Cell) -> bool:
    ends = cell.interval()
    return ends is not None and ends[0] < ends[1]


def _tick_boxes(column: ColumnProfile, answers: Mapping[Cell, int], gaps: Mapping[Cell, int]) -> list[VariableGuess]:
    """A variable for each item, where cells such as `Bus; Bike` join items that also stand alone."""
    alone = {cell.text for cell in answers}
    for separator in ";,":
        lists = {text: [item.strip() for item in text.split(separator)] for text in alone}
        joined = sorted(text for text, items in lists.items() if _is_list(text, items, alone))
        items = sorted({item for own in lists.values() for item in own if item})
        if joined and len(items) <= MAX_STRAY_WORDS:
            evidence = [f"Cells such as {cite(joined[0])} seem to list several items."]
            keys = [{"contains": item, "separator": separator} for item in items]
            boxes = [
                VariableGuess(f"{column.name} {own['contains']}", ["yes", "no"], own, 0, [], "yes") for own in keys
            ]
            boxes[0] = boxes[0]._replace(evidence=evidence)
            return [_with_gaps(box, column, gaps) for box in boxes]
    return []


def _is_list(text: str, items: Sequence[str], alone: set[str]) -> bool:
    """A comma and a space may be plain punctuation, as in `Yes, often`, so there all items must stand alone."""
    if len(items) < 2 or Cell(text, "comma").number is not None:
        return False
    return alone.issuperset(items) if ", " in text else not alone.isdisjoint(items)


def _labelled(column: ColumnProfile, answers: Mapping[Cell, int], gaps: Mapping[Cell, int]) -> VariableGuess:
    """Spellings that a cell would match alike become one label: the commonest."""
    value_labels = [cell.value_label for cell in answers]
    by_value_label = all(value_labels) and len({fold(label or "") for label in value_labels}) == len(answers)
    alone = {cell.text for cell in answers}
    labels: dict[object, str] = {}
    places: dict[str, tuple[bool, Fraction, str]] = {}
    coarse = 0
    for cell, count in answers.items():
        parts = _parts(cell, alone)
        coarse += count if len(parts) > 1 else 0
        for part in parts:
            text = (part.value_label or "") if by_value_label else _number_text(part)
            value = Cell(text).decimal_number
            label = labels.setdefault(fold(text) if value is None else value, text)
            places[label] = part.decimal_number is None, part.decimal_number or Fraction(0), fold(label)
    if len(labels) < 2:
        raise Unusable("it has only one value")
    if any(map(_RUN.fullmatch, places)):
        raise Unusable("it has a range that is too long, or runs backwards")
    ordered = sorted(places, key=places.__getitem__)
    evidence = ["These are the file's value labels."] if by_value_label else []
    unordered = (
        any(is_word for is_word, _, _ in places.values()) and list(map(fold, ordered)) not in _ORDERED_BY_ALPHABET
    )
    guess = VariableGuess(column.name, ordered, {}, coarse, evidence, _claimed(list(places)), unordered=unordered)
    return _with_gaps(guess, column, gaps)


def _parts(cell: Cell, alone: set[str]) -> list[Cell]:
    """The labels in `3..6`, or in `a|b` if one of them also stands alone."""
    run = _RUN.fullmatch(cell.text)
    if run and 0 <= int(run[2]) - int(run[1]) <= MAX_SCALE_POINTS:
        return [Cell(str(value)) for value in range(int(run[1]), int(run[2]) + 1)]
    parts = [cell.part(text) for text in cell.text.split("|")]
    is_choice = len(parts) > 1 and all(part.text for part in parts) and any(part.text in alone for part in parts)
    return parts if is_choice else [cell]


def _claimed(commonest_first: Sequence[str]) -> str:
    if sorted(commonest_first) == ["0", "1"]:
        return "1"
    return next((label for label in commonest_first if fold(label) in _YES), commonest_first[0])
