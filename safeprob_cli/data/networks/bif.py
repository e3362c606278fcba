"""Bayes nets from BIF files, with every probability exact."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from itertools import product
from pathlib import Path
from typing import NamedTuple

from safeprob_cli import numerals
from safeprob_cli.data.networks.bif_syntax import BifCursor, BifToken, BlockEntry, ProbabilityBlock, parse, phrases
from safeprob_cli.errors import InputError, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.data import MAX_NETWORK_BYTES, MAX_NETWORK_ENTRIES

_FLOAT_ROUNDING = Fraction(1, 10**5)
_SHOWN_NODES = 8

Row = tuple[Fraction, ...]


class Node(NamedTuple):
    """A variable and its distribution given its parents."""

    name: str
    states: tuple[str, ...]
    parents: tuple[int, ...]
    """Indices into the network's nodes."""
    table: tuple[Row, ...]
    """A row for each choice of the parents' states, the last parent changing fastest. Each sums to 1."""


def read_network(file: Path, path: KeyPath) -> list[Node]:
    """The nodes in `file`, which the spec names at `path`, in declared order. Their parents form no cycle."""
    source = _load(file, path)
    variables, blocks = parse(source)
    if not variables:
        raise source.fault(0, "the file declares no variable")
    names = _distinct(source, [name for name, _ in variables], "variable")
    states = [_distinct(source, own, "state") for _, own in variables]
    nodes: dict[int, Node] = {}
    places = {}
    entries = 0
    for block in blocks:
        child, *parents = family = [_index(source, names, token, "variable") for token in (block.child, *block.parents)]
        name, place = names[child], block.child.offset
        if child in nodes:
            raise source.fault(place, f"{cite(name)} has a second probability block")
        if len(set(family)) < len(family):
            raise source.fault(place, f"the block of {cite(name)} names a variable twice")
        entries += math.prod(len(states[member]) for member in family)
        if entries > MAX_NETWORK_ENTRIES:
            raise source.fault(place, f"a network's tables may have at most {MAX_NETWORK_ENTRIES:,} entries")
        table = _table(source, block, len(states[child]), [states[parent] for parent in parents])
        nodes[child], places[child] = Node(name, states[child].names, tuple(parents), table), place
    for index, (token, _) in enumerate(variables):
        if index not in nodes:
            raise source.fault(token.offset, f"{cite(names[index])} has no probability block")
    try:
        TopologicalSorter({index: node.parents for index, node in nodes.items()}).prepare()
    except CycleError as error:
        cycle = error.args[1]
        shown = " -> ".join(cite(names[index]) for index in cycle[:_SHOWN_NODES])
        if len(cycle) > _SHOWN_NODES:
            shown += " -> ..."
        raise source.fault(places[cycle[0]], f"the network has a cycle: {shown}") from None
    return [nodes[index] for index in range(len(names))]


def _load(file: Path, path: KeyPath) -> BifCursor:
    try:
        if not file.is_file():
            raise refuse(f"there is no file {cite(file.name)}", path, "the path is relative to the spec")
        if file.stat().st_size > MAX_NETWORK_BYTES:
            raise refuse(f"a network file may have at most {MAX_NETWORK_BYTES:,} bytes", path)
        return BifCursor(file, file.read_text("utf-8-sig"))
    except OSError as error:
        raise refuse(f"cannot read {cite(file.name)}: {error.strerror}", path) from None
    except UnicodeDecodeError as error:
        before = error.object[: error.start].decode()
        raise BifCursor(file, before).fault(len(before), "this is not UTF-8", "save the file as UTF-8") from None


def _distinct(source: BifCursor, tokens: Sequence[BifToken], kind: str) -> Labels:
    seen = set()
    for token in tokens:
        if token.text in seen:
            raise source.fault(token.offset, f"the {kind} {cite(token.text)} is declared twice")
        seen.add(token.text)
    return Labels(token.text for token in tokens)


def _index(source: BifCursor, labels: Labels, token: BifToken, kind: str) -> int:
    try:
        return labels.index(token.text, kind, ())
    except InputError as error:
        raise source.fault(token.offset, error.faults[0].message, error.faults[0].hint) from None


def _table(source: BifCursor, block: ProbabilityBlock, width: int, parents: Sequence[Labels]) -> tuple[Row, ...]:
    rows: dict[tuple[int, ...] | None, Row] = {}
    for entry in block.entries:
        for choice, row in _entry(source, entry, width, parents):
            if choice in rows:
                raise source.fault(entry.start.offset, "this repeats an earlier row of the block")
            rows[choice] = row
    table = []
    for choice in _choices(parents):
        if choice not in rows and None not in rows:
            given = ", ".join(cite(labels[state]) for labels, state in zip(parents, choice, strict=True))
            lack = f"row for ({given})" if parents else "table"
            raise source.fault(block.child.offset, f"{cite(block.child.text)} has no {lack}")
        table.append(rows.get(choice) or rows[None])
    return tuple(table)


def _choices(parents: Sequence[Labels]) -> Iterator[tuple[int, ...]]:
    return product(*(range(len(labels)) for labels in parents))


def _entry(
    source: BifCursor, entry: BlockEntry, width: int, parents: Sequence[Labels]
) -> Iterator[tuple[tuple[int, ...] | None, Row]]:
    """The rows of an entry by the parents' states; None is the default row."""
    kind, place = entry.start.text, entry.start.offset
    count = math.prod(map(len, parents)) if kind == "table" else 1
    numbers = [_probability(source, token) for token in entry.numbers]
    if len(numbers) != count * width:
        hint = "a comma separates numbers, and a point marks decimals"
        raise source.fault(place, f"expected {count * width:,} probabilities, not {len(numbers):,}", hint)
    if kind == "table":
        hint = "a table lists the first state under every choice of the parents, then the second state"
        for at, choice in enumerate(_choices(parents)):
            yield choice, _row(source, entry.numbers[at], numbers[at::count], hint if parents else None)
    elif kind == "default":
        yield None, _row(source, entry.start, numbers)
    else:
        states = entry.states if len(entry.states) == len(parents) else phrases(entry.states)
        if len(states) != len(parents):
            raise source.fault(place, f"expected a state for each parent: {len(parents)}, not {len(states)}")
        pairs = zip(parents, states, strict=True)
        yield tuple(_index(source, *pair, "state") for pair in pairs), _row(source, entry.start, numbers)


def _probability(source: BifCursor, token: BifToken) -> Fraction:
    value = numerals.parse(token.text)
    if value is None or value < 0:
        raise source.fault(token.offset, f"{cite(token.text)} is not a probability")
    return value


def _row(source: BifCursor, start: BifToken, numbers: Sequence[Fraction], hint: str | None = None) -> Row:
    total = sum(numbers, Fraction())
    if total == 1:
        return tuple(numbers)
    if not total or abs(total - 1) >= _rounding(numbers):
        message = f"these probabilities sum to {numerals.short(total)}, not 1"
        raise source.fault(start.offset, message, hint)
    return tuple(number / total for number in numbers)


def _rounding(numbers: Sequence[Fraction]) -> Fraction:
    """How far printing can have moved the sum. With two decimals or fewer, a miss is taken for a slip."""
    denominator = math.lcm(*(number.denominator for number in numbers))
    places = next((places for places in range(2, 7) if 10**places % denominator == 0), 2)
    return max(_FLOAT_ROUNDING, Fraction(len(numbers) if places > 2 else 0, 2 * 10**places))
