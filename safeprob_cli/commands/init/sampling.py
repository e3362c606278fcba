"""Answers the questions that `check` would ask about the rows with yes, and leaves the doubtful ones to confirm."""

from collections.abc import Sequence

from safeprob_cli.commands.init.profiles import ColumnProfile, TableProfile
from safeprob_cli.commands.init.text import Draft, KeyGuess
from safeprob_cli.commands.init.variables import guess_number, is_numeric
from safeprob_cli.data.cells import is_blank
from safeprob_cli.data.questions import Question, Questioner
from safeprob_cli.data.suspects import Role, is_time, names_rows, role_of
from safeprob_cli.labels import cite
from safeprob_cli.limits.init import MAX_SCALE_POINTS
from safeprob_cli.model.data import FrameSource, Request

_AS_ONE_CASE = " If such rows are all one case, write `case` for `cluster`, and give each variable that varies an `at`."


def guess_sampling(draft: Draft, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    """Gives the draft the keys that say what a row is, and takes the columns that only describe the rows."""
    by_name = {column.name: column for column in columns}
    questioner = Questioner([profile.table], Request(FrameSource(None), (), (), sampled=True), ())
    questions = [question for question in questioner.questions({}, ()) if question.column in by_name]
    if any(question.key == "cluster" and question.certain for question in questions):
        questions = [own for own in questions if own.certain or own.key not in ("cluster", "replicates")]
    for name in [name for name in by_name if role_of(name) is Role.STRATUM][:1]:
        text = f"Were cases drawn within the strata of {cite(name)}? If not, delete `strata`."
        questions.insert(0, Question(name, "strata", text))
    draft.leave_out(questioner.replicate_columns, "it looks like a replicate weight")
    for question in questions:
        _answer(draft, question, by_name[question.column], columns)
    identifiers = [column.name for column in columns if _is_identifier(column)]
    draft.leave_out(identifiers, "it looks like an identifier")


def _answer(draft: Draft, question: Question, column: ColumnProfile, columns: Sequence[ColumnProfile]) -> None:
    name, key = question.column, question.key
    times = [own for own in columns if is_time(own.name) and is_numeric(own) and own.name not in draft.taken]
    is_filled = not any(map(is_blank, column.cells))
    if key in ("count", "weight", "cluster", "strata") and is_filled and not draft.has(key):
        draft.keys.append(KeyGuess(key, name, f"Taken for the {key}, by its name or label."))
        draft.taken.add(name)
        if question.certain:
            return
    elif key == "censored" and times:
        time = guess_number(times[0])
        draft.add(time._replace(column={**time.column, "censored": {name: question.values}}), is_subject=True)
    draft.leave_out([name], "it seems to describe the rows")
    draft.questions.append(question.text + (_AS_ONE_CASE if key == "cluster" else ""))


def _is_identifier(column: ColumnProfile) -> bool:
    """By its name, or as a run of whole numbers that each occur once."""
    if names_rows(column.name):
        return not column.listed or len(column.cells) > 2 or len(column.cells) == column.rows
    if not column.whole or column.numbers != column.rows or any(count > 1 for count in column.cells.values()):
        return False
    values = [*(column.span or ()), *(float(cell.number or 0) for cell in column.cells)]
    return max(values) - min(values) + 1 == column.rows > MAX_SCALE_POINTS
