"""A member of the credal set as the keys of a spec that allow it alone."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from safeprob_cli.commands.explain.result import PinnedMember, SparseChances
from safeprob_cli.commands.shared.snippets import Tree, flow, scalar
from safeprob_cli.errors import UndecidedError
from safeprob_cli.labels import Labels
from safeprob_cli.limits.explain import MAX_ASSUMPTIONS_TIMES_CELLS
from safeprob_cli.limits.spec import MAX_DENOMINATOR_DIGITS, MAX_NUMBER_CHARACTERS
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Indices, Ratios

_LEAST_RANGE = 5
"""Shorter runs of labels read better as a list."""
_TOO_LONG = "its fractions are longer than a spec may hold"

Choice = tuple[tuple[int, str], ...]
"""Options and their chances."""


def member_lines(member: PinnedMember) -> Iterator[str]:
    """Lazily, so that a page can stop at what it has room for. Raises UndecidedError if no spec could load them."""
    if member.marginal is not None:
        yield from _marginal(member.outcomes, member.marginal)
    if member.sent is not None:
        yield from _message_selector(member, member.sent)
    if member.hidden is not None:
        yield "message_selector: unknown"
        yield from _assumptions(member, member.hidden)
    elif member.drops_assumptions:  # The rest implies them, and their `given` may no longer happen.
        yield "assume: []"
    if member.asked is not None:
        yield from _task_selector(member, member.asked)


def _numbers(chances: Ratios) -> list[str]:
    texts = [str(chance) for chance in chances.fractions()]
    if any(len(text) > MAX_NUMBER_CHARACTERS for text in texts):
        raise UndecidedError(_TOO_LONG)
    return texts


def _table_numbers(chances: Ratios) -> list[str]:
    """For numbers that a spec reads over one common denominator."""
    scale, limit = 1, 10**MAX_DENOMINATOR_DIGITS
    for denominator in set(chances.reduced().denominators().tolist()):
        scale = math.lcm(scale, denominator)
        if scale >= limit:
            raise UndecidedError(_TOO_LONG)
    return _numbers(chances)


def _marginal(outcomes: Grid, marginal: SparseChances) -> Iterator[str]:
    table: dict[str, Any] = {}
    for outcome, chance in zip(marginal.at.tolist(), _table_numbers(marginal.chances), strict=True):
        *outer, last = outcomes.labels(outcome)
        level = table
        for label in outer:
            level = level.setdefault(label, {})
        level[last] = chance
    yield from ("marginal:", "  probabilities:")
    yield from (f"    {scalar(label)}: {flow(item)}" for label, item in table.items())


def _assumptions(member: PinnedMember, given_report: SparseChances) -> Iterator[str]:
    reports, (cells, chances) = member.reports, given_report
    hidden = reports.sizes[reports.cell_report[cells]] > 1
    if int(hidden.sum()) * reports.cells > MAX_ASSUMPTIONS_TIMES_CELLS:
        raise UndecidedError(f"it takes {hidden.sum():,} assumptions, too many to load at this size")
    yield "assume:" if hidden.any() else "assume: []"
    for cell, chance in zip(cells[hidden].tolist(), _numbers(chances[hidden]), strict=True):
        event = _event(member.outcomes, reports.cell_outcome[cell : cell + 1])
        yield f"  - given: {flow({'report': reports.labels[reports.cell_report.item(cell)]})}"
        yield from (f"    event: {flow(event)}", f"    equals: {chance}")


def _by_choice(entries: Iterable[tuple[int, int, str]]) -> dict[Choice, list[int]]:
    """From (chooser, option, chance) to those who choose alike."""
    chosen: dict[int, Choice] = {}
    for chooser, option, chance in entries:
        chosen[chooser] = (*chosen.get(chooser, ()), (option, chance))
    alike: dict[Choice, list[int]] = {}
    for chooser in sorted(chosen):
        alike.setdefault(chosen[chooser], []).append(chooser)
    return alike


def _rule(when: Tree | None, choice: Choice, names: Sequence[str]) -> list[str]:
    choose = f"choose: {flow({names[option]: chance for option, chance in choice})}"
    return [f"    - {choose}"] if when is None else [f"    - when: {flow(when)}", f"      {choose}"]


def _message_selector(member: PinnedMember, sent: SparseChances) -> Iterator[str]:
    reports = member.reports
    chooses = np.bincount(reports.cell_outcome)[reports.cell_outcome[sent.at]] > 1
    cells, chances = sent.at[chooses], _table_numbers(sent.chances[chooses])
    outcomes, messages = reports.cell_outcome[cells].tolist(), reports.message[reports.cell_report[cells]].tolist()
    rules = _by_choice(zip(outcomes, messages, chances, strict=True))
    yield from ("message_selector:", "  rules:") if rules else ("message_selector: unknown",)
    for choice, choosers in rules.items():
        yield from _rule(_event(member.outcomes, np.array(choosers)), choice, reports.messages.names)


def _task_selector(member: PinnedMember, asked: dict[str, SparseChances]) -> Iterator[str]:
    cells = np.concatenate([own.at for own in asked.values()]).tolist()
    tasks = [task for task, own in enumerate(asked.values()) for _ in own.at]
    chances = _table_numbers(Ratios.joined([own.chances for own in asked.values()]))
    rules = _by_choice(zip(cells, tasks, chances, strict=True))
    *rare, commonest = sorted(rules, key=lambda choice: len(rules[choice]))
    yield from ("task_selector:", "  rules:")
    for choice in rare:
        yield from _rule(_cell_event(member, np.array(rules[choice])), choice, list(asked))
    yield from _rule(None, commonest, list(asked))


def _cell_event(member: PinnedMember, cells: Indices) -> Tree:
    """An event that holds at these cells, and at no other with mass."""
    reports, variables = member.reports, member.outcomes.variables
    others = member.has_mass & ~marks(cells, reports.cells)
    if not marks(reports.cell_outcome[others], member.outcomes.size)[reports.cell_outcome[cells]].any():
        return _event(member.outcomes, np.flatnonzero(np.bincount(reports.cell_outcome[cells])))
    split, report = marks(reports.cell_report[others], len(reports.labels)), reports.cell_report[cells]
    parts: list[dict[str, Tree]] = []
    for own in np.split(cells, np.flatnonzero(np.diff(report)) + 1):
        seen = reports.cell_report.item(own[0])
        boxes = _boxes(variables, reports.cell_outcome[own]) if split[seen] else [{}]
        parts += [{"report": reports.labels[seen]} | box for box in boxes]
    return parts[0] if len(parts) == 1 else parts


def _event(grid: Grid, outcomes: Indices) -> Tree:
    variables = grid.variables
    if len(variables) == 1:
        return _labels(variables[0].labels, outcomes)
    boxes = _boxes(variables, outcomes)
    return boxes[0] if len(boxes) == 1 else boxes


def _boxes(variables: Sequence[Variable], outcomes: Indices) -> list[dict[str, Tree]]:
    """Outcomes in order, as a union of products. Labels that go with the same values of the rest are joined."""
    if not variables or len(outcomes) == variables[0].stride * len(variables[0].labels):
        return [{}]
    first = variables[0]
    codes, rest = np.divmod(outcomes, first.stride)
    starts = [0, *(np.flatnonzero(np.diff(codes)) + 1).tolist(), len(codes)]
    alike: dict[bytes, list[int]] = {}
    for start, end in itertools.pairwise(starts):
        alike.setdefault(rest[start:end].tobytes(), []).append(codes.item(start))
    boxes = []
    for remainder, own in alike.items():
        labels = _labels(first.labels, np.array(own))
        head: dict[str, Tree] = {}
        if len(own) < len(first.labels):
            head[first.name] = labels[0] if len(labels) == 1 else labels
        boxes += [head | box for box in _boxes(variables[1:], np.frombuffer(remainder, dtype=rest.dtype))]
    return boxes


def _labels(labels: Labels, codes: Indices) -> list[str]:
    """With long runs as ranges, where those read back as meant."""
    starts = [0, *(np.flatnonzero(np.diff(codes) != 1) + 1).tolist(), len(codes)]
    listed, texts = codes.tolist(), list[str]()
    for start, end in itertools.pairwise(starts):
        run = listed[start:end]
        text = f"{labels[run[0]]}..{labels[run[-1]]}"
        if len(run) >= _LEAST_RANGE and not labels.matches(text) and labels.span(text) == range(run[0], run[-1] + 1):
            texts.append(text)
        else:
            texts += [labels[code] for code in run]
    return texts
