"""`messages`, compiled to reports and cells."""

import numpy as np

from safeprob_cli.compile.events import EventReader
from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import InputError, KeyPath, refuse, skip
from safeprob_cli.labels import Labels, cite, quote
from safeprob_cli.limits.spec import MAX_CELLS
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.problem import Reports
from safeprob_cli.model.space import Interval
from safeprob_cli.numerics.indexing import distinct, marks, pairs, starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.spec.sections.selectors import KeyedMessage, MessageEntry, MessagesSection

PATH = ("messages",)


def too_many_cells(path: KeyPath) -> InputError:
    message = f"the reports leave more than {MAX_CELLS:,} outcomes possible in all, which is the limit"
    return refuse(message, path, "merge labels, or leave out variables that are not needed", on_key=True)


def read_messages(scope: Scope, section: MessagesSection | None) -> Reports:
    """Without the section there is one message, which is always true."""
    section = section or {"nothing": {}}
    scope.messages = Labels(section)
    members = _outcomes_of_messages(scope, section)
    message = np.repeat(np.arange(len(members)), list(map(len, members)))
    message, outcome, _ = pairs(message, np.concatenate(members))
    if scope.live is not None:
        silent = np.flatnonzero(scope.live & ~marks(outcome, len(scope.live)))
        if len(silent):
            hint = "add it to a message, or add a message that is always true, such as `nothing: {}`"
            raise refuse(f"no message is true of {scope.name_outcomes(silent)}", PATH, hint, on_key=True)
    reports = _split_by_what_is_revealed(scope, scope.messages, message, outcome)
    entries = enumerate(section.values())
    wrong = {index: entry.wrong for index, entry in entries if isinstance(entry, KeyedMessage) and entry.wrong}
    return _with_false_cells(scope, reports, wrong) if wrong and scope.live is not None else reports


def _with_false_cells(scope: Scope, reports: Reports, wrong: dict[int, Interval]) -> Reports:
    """A message with `wrong` gets a cell at every possible outcome of which it is not true."""
    assert scope.live is not None
    size, live = scope.outcomes.size, np.flatnonzero(scope.live)
    true_cells = reports.cell_report * size + reports.cell_outcome
    cells = [true_cells]
    for message, (_, most) in wrong.items():
        path = (*PATH, reports.messages[message], "wrong")
        report = np.flatnonzero(reports.message == message)
        if not len(report):
            hint = "declare it as always true, with `when: {}`, and give its chance under `message_selector`"
            raise refuse("`wrong` needs a message that is true of some possible outcome", path, hint, on_key=True)
        untrue = np.setdiff1d(live, reports.cell_outcome[reports.cell_report == report[0]], assume_unique=True)
        if not len(untrue):
            hint = "say under `when` of which outcomes it is true"
            raise refuse("this message is always true, so it cannot be wrong", path, hint, on_key=True)
        if most:
            cells.append(report[0] * size + untrue)
        if sum(map(len, cells)) > MAX_CELLS:
            raise too_many_cells(path)
    if len(cells) == 1:
        return reports
    joined = np.concatenate(cells)
    order = np.argsort(joined)
    cell_report, cell_outcome = np.divmod(joined[order], size)
    false = order >= len(true_cells)
    return reports._replace(cell_report=cell_report, cell_outcome=cell_outcome, wrong=wrong, false=false)


def _outcomes_of_messages(scope: Scope, section: MessagesSection) -> list[Indices]:
    """The possible outcomes of which each message is true. What a message reveals goes into the scope."""
    reader = EventReader(scope.variables)
    live = scope.live
    rules_out_some = live is not None and not live.all()
    everything = np.arange(scope.outcomes.size) if live is None else np.flatnonzero(live)
    cell_count = 0

    def read(name: str, entry: MessageEntry, path: KeyPath) -> Indices:
        nonlocal cell_count
        if cell_count > MAX_CELLS:
            raise skip()
        if not isinstance(entry, str | list | dict):
            if entry.reveal:
                scope.revealed[need(scope.messages).exact[name]] = scope.grid(entry.reveal, (*path, "reveal"))
            entry, path = entry.when, (*path, "when")
        elif isinstance(entry, dict) and "wrong" in entry and not Labels(scope.variables.by_name).matches("wrong"):
            hint = "write it like {when: EVENT, wrong: 0.1}"
            raise refuse("`wrong` needs the message's event under `when`", (*path, "wrong"), hint, on_key=True)
        scope.truths[name] = EVERYTHING if entry == {} else reader.read(entry, path)
        outcomes = everything if entry == {} else scope.outcomes_in(scope.truths[name])
        if live is not None and rules_out_some:
            outcomes = outcomes[live[outcomes]]
        cell_count += len(outcomes)
        if cell_count > MAX_CELLS:
            raise too_many_cells(path)
        return outcomes

    return read_entries(section, PATH, read)


def _split_by_what_is_revealed(scope: Scope, messages: Labels, message: Indices, outcome: Indices) -> Reports:
    """A report is a message together with the values that it reveals. The pairs come sorted by message."""
    shown = np.zeros(len(outcome), dtype=np.int64)
    starts = starts_of(message, len(messages))
    for index, revealed in scope.revealed.items():
        own = slice(starts[index], starts[index + 1])
        shown[own] = np.maximum(revealed.of(outcome[own]), 0)
    report_message, report_value, report = pairs(message, shown)

    def report_name(index: int, value: int) -> str:
        """Such as `answered(sex=f, ill=no)`."""
        if index in scope.revealed:
            return f"{quote(messages[index])}({scope.revealed[index].assignment(value)})"
        return messages[index]

    labels = Labels(map(report_name, report_message.tolist(), report_value.tolist()))
    if scope.revealed and len(labels.exact) < len(labels):
        name = next(name for index, name in enumerate(labels.names) if labels.exact[name] != index)
        raise refuse(f"two reports are both named {cite(name)}", (*PATH, name), "rename a message", on_key=True)
    cells, _ = distinct(report * scope.outcomes.size + outcome)
    cell_report, cell_outcome = np.divmod(cells, scope.outcomes.size)
    return Reports(labels, messages, report_message, cell_report, cell_outcome)
