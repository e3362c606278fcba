"""Drafts for the ADaM and SDTM data sets of clinical trials, whose column names CDISC has fixed."""

import re
from collections.abc import Sequence

from safeprob_cli.commands.init.profiles import USUAL_CODES, ColumnProfile, TableProfile
from safeprob_cli.commands.init.text import Draft, KeyGuess
from safeprob_cli.commands.init.variables import guess_number, guess_variables, is_numeric
from safeprob_cli.commands.shared.snippets import Tree, flow
from safeprob_cli.data.cells import Cell

_BOOKKEEPING = re.compile(r"\w*(DT|DTC|DTM|TM|DY|SEQ|ID)")


def guess_cdisc(draft: Draft, profile: TableProfile, columns: Sequence[ColumnProfile]) -> None:
    """Of a data set with a row for each finding, the draft reads one endpoint. Any other loses its bookkeeping."""
    by_name = {column.name.upper(): column for column in columns}
    if "USUBJID" not in by_name:
        return

    def first(*patterns: str) -> ColumnProfile | None:
        return next((by_name[name] for own in patterns for name in by_name if re.fullmatch(own, name)), None)

    arm = first("TRT01P", "TRTP", "ARM", "TRT01A", "TRTA")
    draft.by = arm.name if arm and len(arm.cells) > 1 else None
    value = first("CHG", "AVAL", "..STRESN", "AVALC")
    if value is None:
        idle = [name for name in by_name if _BOOKKEEPING.fullmatch(name) or (name[-1] == "N" and name[:-1] in by_name)]
        draft.leave_out([by_name[name].name for name in idle if name != "USUBJID"], "it is a date or a code")
        outcome = first("EOSSTT", "DCDECOD", "AESEV", "AESER")
        if outcome and len(outcome.cells) > 1:
            draft.add(guess_variables(outcome)[0], is_subject=True)
        return

    at = {"DTYPE": "", "ANL01FL": "Y"}
    at = {
        by_name[name].name: text for name, text in at.items() if name in by_name and Cell(text) in by_name[name].cells
    }
    if parameter := first("PARAMCD", "..TESTCD"):
        at[parameter.name] = next(iter(profile.histogram(parameter, at)), "")
    if visit := first("AVISITN", "VISITNUM", "AVISIT", "VISIT"):
        at[visit.name] = _last_visit(profile.histogram(visit, at))
    flag = first("CNSR")
    censoring = [cell.text for cell in flag.cells if cell.number] if flag else []
    guess = guess_number(value) if is_numeric(value) else guess_variables(value)[0]
    keys: dict[str, Tree] = {"at": at, "censored": {flag.name: sorted(censoring)} if flag and censoring else {}}
    draft.add(
        guess._replace(column={**guess.column, **{key: own for key, own in keys.items() if own}}), is_subject=True
    )
    draft.keys.append(KeyGuess("case", by_name["USUBJID"].name, "Each subject is one case."))
    draft.taken.update([by_name["USUBJID"].name, *at, *keys["censored"]])
    draft.leave_out([column.name for column in columns if column.name != draft.by], "this endpoint does not need it")
    draft.questions.append(
        f"Is the endpoint {value.name}{f' at {flow(at)}' if at else ''}? If not, change `columns`. If some subjects "
        "have no row here at all, name their list, such as ADSL, as `roster`."
    )


def _last_visit(rows: dict[str, int]) -> str:
    """The last visit that many subjects made. A number such as 99 stands for each subject's own last visit."""
    planned = [text for text, count in rows.items() if 5 * count >= max(rows.values())]
    numbers = {text: float(found[0]) for text in planned if (found := re.search(r"[0-9]+(\.[0-9]+)?", text))}
    ranks = {text: number for text, number in numbers.items() if number < 90 or number not in USUAL_CODES}
    return max(planned, key=lambda text: ranks.get(text, -1), default="")
