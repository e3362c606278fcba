"""The game between a forecaster and a credal set, and its reduction by symmetry.

An *entry* is a report together with a value of the task. The forecaster gives each entry a probability, and
the opponent picks the member. Its side is to maximise the least expected loss, a generalised conditional entropy
(Grünwald and Dawid, 2004).
"""

from collections.abc import Hashable
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import distinct, first_of, in_order_seen
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.optimise.normal_equations import Band, matrix_of
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios

MAX_REFINEMENT_WORK = 5 * 10**7
"""Edges times rounds. Past it a game is solved without its symmetries."""
MAX_TANGLE = 5 * 10**10
"""Constraints times the square of the band into which they can be ordered: about the work of one elimination."""
_HUB = 1000


class Game(NamedTuple):
    polytope: Polytope
    entry: Indices
    """Of each column, or -1 for one that is no cell."""
    report: Indices
    """Of each entry."""
    copies: Indices
    """How many values each entry stands for. They share its mass and its probability evenly."""
    offset: Floats
    """Added to the loss of each entry."""


class Folded(NamedTuple):
    """A smaller game, and the way back from its answers."""

    game: Game
    column: Indices
    """The class of each cell, or -1 for one that no member reaches."""
    entry: Indices
    """The class of each entry."""

    def masses(self, columns: Ratios) -> Ratios:
        sizes = np.bincount(self.column[self.column >= 0], minlength=len(columns))
        return _divided(columns, np.maximum(sizes, 1)).lookup(self.column)

    def chances(self, entries: Ratios) -> Ratios:
        return _divided(entries, self.game.copies)[self.entry]


def _divided(values: Ratios, divisors: Indices) -> Ratios:
    return values if (divisors == 1).all() else values * Ratios(np.ones_like(divisors), divisors)


def fold(polytope: Polytope, cell_entry: Indices, report: Indices, offset: Floats) -> Folded:
    """Merge what the game cannot tell apart, and drop the cells whose entry is -1.

    Averaging over the classes of an equitable partition keeps a point feasible and, by concavity, optimal (Grohe,
    Kersting, Mladenov and Selman, "Dimension reduction via colour refinement", 2014). So symmetric games get
    symmetric answers, even where the optimum is not unique.
    """
    cells, columns = len(cell_entry), polytope.columns
    entry = np.append(cell_entry, np.full(columns - cells, -1))
    live = np.append(cell_entry >= 0, np.ones(columns - cells, dtype=np.bool_)).tolist()
    rows = [row._replace(terms={j: a for j, a in row.terms.items() if a and live[j]}) for row in polytope.rows]
    rows = [row for row in rows if row.terms]
    used = entry >= 0
    used[[j for row in rows for j in row.terms]] = True
    of_column, of_row, of_entry, of_report = _classes(rows, entry, report, offset)
    column = np.full(columns, -1)
    column[used] = in_order_seen(of_column[used])
    sizes, place = np.bincount(column[used]).tolist(), column.tolist()

    def merged(row: Row) -> Row:
        terms: dict[int, Rational] = {}
        for j, a in row.terms.items():
            terms[place[j]] = terms[place[j]] + a if place[j] in terms else a
        return row._replace(terms={k: a if sizes[k] == 1 else Fraction(a, sizes[k]) for k, a in terms.items() if a})

    kept = [merged(rows[index]) for index in _samples(of_row).tolist()]
    sample = _samples(of_entry)
    own = of_report[report[sample]]
    own_entry = np.append(of_entry, -1)[entry[used][_samples(column[used])]]
    copies = np.bincount(of_entry) // np.bincount(of_report)[own]
    game = Game(Polytope(len(sizes), [row for row in kept if row.terms]), own_entry, own, copies, offset[sample])
    _limit_tangle(game)
    return Folded(game, column[:cells], of_entry)


def _limit_tangle(game: Game) -> None:
    """Reports and rows are linked by the columns they share. Pairs and a few hubs cost elimination little."""
    rows, cells = game.polytope.rows, np.flatnonzero(game.entry >= 0)
    in_row = np.repeat(np.arange(len(rows)), [len(row.terms) for row in rows])
    node = np.append(in_row, len(rows) + game.report[game.entry[cells]])
    column = np.append([j for row in rows for j in row.terms], cells)
    degree = np.bincount(node)[node]
    linking = (degree > 2) & (degree < _HUB)
    nodes, place = distinct(node[linking])
    if len(nodes) ** 3 > MAX_TANGLE and Band(matrix_of(column[linking], place)).flops > MAX_TANGLE:
        raise UndecidedError(f"{len(nodes):,} constraints and reports overlap too widely for the general solver")


def _samples(classes: Indices) -> Indices:
    return first_of(classes, int(classes.max()) + 1)


def _classes(rows: list[Row], entry: Indices, report: Indices, offset: Floats) -> list[Indices]:
    """Of the columns, the rows, the entries and the reports, which are the nodes of one graph."""
    names: dict[Hashable, int] = {}

    def name(*numbers: Rational | None) -> int:
        return names.setdefault(tuple([n and n.as_integer_ratio() for n in numbers]), len(names) + 1)

    _, at_row, at_entry, at_report = starts = np.cumsum([0, len(entry), len(rows), len(report)])
    cells = np.flatnonzero(entry >= 0)
    one = np.concatenate([[j for row in rows for j in row.terms], cells, at_entry + np.arange(len(report))])
    in_row = np.repeat(np.arange(len(rows)), [len(row.terms) for row in rows])
    other = np.concatenate([at_row + in_row, at_entry + entry[cells], at_report + report])
    label = np.append([name(a) for row in rows for a in row.terms.values()], 0 * one[len(in_row) :])
    sides = np.array([name(row.low, row.high) for row in rows])
    kinds = [0 * entry, 4 * sides + 1, 4 * distinct(offset)[1] + 2, np.full(report.max() + 1, 3)]
    colour = _refine(np.concatenate(kinds), np.append(one, other), np.append(other, one), np.tile(label, 2))
    return [in_order_seen(part) for part in np.split(colour, starts[1:])]


def _refine(colour: Indices, source: Indices, target: Indices, label: Indices) -> Indices:
    """Split classes by their neighbours until none splits. A clash of hashes could only spoil a certificate."""
    salt, count = _scrambled(label.astype(np.uint64) + 1), 0
    for _ in range(max(MAX_REFINEMENT_WORK // (len(source) + 2000), 10)):
        own = _scrambled(~colour.astype(np.uint64))
        seen = own.copy()
        np.add.at(seen, target, _scrambled(own[source] + salt))
        colours, colour = distinct(seen)
        if len(colours) in (count, len(colour)):
            return colour
        count = len(colours)
    return np.arange(len(colour))


def _scrambled(keys: Any) -> Any:
    """The finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    keys = (keys ^ keys >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ keys >> 27) * np.uint64(0x94D049BB133111EB)
    return keys ^ keys >> 31
