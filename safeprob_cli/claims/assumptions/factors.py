"""The populations that meet named assumptions, as a product of conditional distributions that are each free.

In order: the declared variables, split as the independences say; a recorded label given them; each listed gap given
its causes; and all else that a row shows, given all that. So any choice of shares meets every assumption exactly.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.assumptions.equations import forces_zeros
from safeprob_cli.claims.assumptions.polytope import conditions_of
from safeprob_cli.claims.assumptions.recording import Recording
from safeprob_cli.claims.assumptions.tables import listed_gaps
from safeprob_cli.credal.constraints import CountConstraints
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.independence import MAX_RANGED_ERRORS
from safeprob_cli.model.events import AnyVariable
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import ErrorRates, Independence, NamedAssumptions
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import float_sums, pairs, rounded_shares
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, over_common, sums, times

_Factor = tuple[list[Indices], list[Indices]]
"""The codes, at each cell, of what a conditional distribution is of and of what it is given."""


@dataclass(frozen=True, eq=False)
class Factorisation:
    """A cell's mass is a sum of terms, and a term is a constant times one share of each factor."""

    cell: Indices
    """Of each term."""
    report: Indices
    constant: Floats
    whole_constant: Exact
    """Whole numbers in proportion to `constant`."""
    share: Indices
    """For each factor, the share that each term takes."""
    group: Indices
    """Of each share. Those of a group are one conditional distribution, and add up to 1."""
    cells: int
    reports: int

    def terms(self, shares: Floats) -> Floats:
        return np.asarray(self.constant * shares[self.share].prod(axis=0))

    def by_share(self, of_term: Floats) -> Floats:
        """For each share, the total over the terms that take it."""
        return float_sums(np.tile(of_term, len(self.share)), self.share.ravel(), len(self.group))

    def by_group(self, of_share: Floats) -> Floats:
        """For each share, the total over its group."""
        return float_sums(of_share, self.group)[self.group]

    def normalised(self, weights: Floats) -> Floats:
        """Shares in proportion to the weights, and even ones in a group that has none."""
        weights = np.where(self.by_group(weights) > 0, weights, 1.0)
        return weights / self.by_group(weights)

    def exact_reports(self, shares: Floats) -> Exact:
        """Whole weights of the reports. The shares are rounded and not the table, so the assumptions stay exact."""
        whole, terms = rounded_shares(shares, self.group).num, self.whole_constant
        for share in self.share:
            terms = times(terms, whole[share])
        return sums(terms, self.report, self.reports)


def factorise(recording: Recording, named: NamedAssumptions, assumptions: Sequence[Statement]) -> Factorisation:
    """Of `assume`'s linear statements, only those that rule cells out are built in. Raises UndecidedError."""
    values = recording.codes(recording.declared)
    factors = _value_factors(recording, named.independences, values)
    shown = list(recording.table.points.codes.values())
    factors += _gap_factors(recording, named, shown)

    cell = _allowed_cells(recording, assumptions)
    errors = [rates for rates in named.errors if rates.variable in recording.columns]
    if len(errors) > 1:
        raise UndecidedError("`confidence` takes `errors` on only one variable")
    keys, chances = [], [Fraction(1)] * len(cell)
    if errors:
        cell, corner, chances = _mixed_corners(recording, errors[0], cell)
        keys.append((corner, recording.joint(values)[cell]))
    keys += [(recording.joint(of)[cell], recording.joint(given)[cell]) for of, given in factors]

    shares, groups = [], [np.zeros(0, dtype=np.int64)]
    for of, given in keys:
        group, _, share = pairs(row_numbers([given], len(cell)), of)
        earlier = np.concatenate(groups)
        shares.append(share + len(earlier))
        groups.append(group + earlier.max(initial=-1) + 1)
    table = recording.table
    model = Factorisation(
        cell,
        table.cell_report[cell],
        np.array(chances, dtype=np.float64),
        over_common(chances)[0],
        np.array(shares),
        np.concatenate(groups),
        table.points.size,
        table.reports,
    )
    if not np.isclose(model.terms(model.normalised(np.ones(len(model.group)))).sum(), 1, rtol=0, atol=1e-10):
        raise UndecidedError(
            "`confidence` needs independent variables to be able to take their values in any combination"
        )
    return model


def _value_factors(recording: Recording, independences: Sequence[Independence], values: list[Indices]) -> list[_Factor]:
    """Peels off a side that no other independence names, as long as the others name only what it is compared with."""
    named = [variable for own in independences for variable in _variables(own)]
    factors: list[_Factor] = [(values, recording.codes(named))]
    left = list(independences)
    while left:
        own, side = _last_side(left)
        left.remove(own)
        compared = [variable for variable in _variables(own) if variable not in side]
        earlier = [variable for other in left for variable in _variables(other)]
        factors.append((recording.codes(side), recording.codes(own.given)))
        factors.append((recording.codes(compared), recording.codes(earlier)))
    return factors


def _variables(independence: Independence) -> tuple[AnyVariable, ...]:
    return (*independence.first, *independence.second, *independence.given)


def _last_side(independences: Sequence[Independence]) -> tuple[Independence, tuple[AnyVariable, ...]]:
    for own in independences:
        others = {variable for other in independences if other is not own for variable in _variables(other)}
        for side in (own.first, own.second):
            if others <= set(_variables(own)).difference(side):
                return own, side
    raise UndecidedError(
        "`confidence` needs independences that can be ordered so that each names, outside one of its sides, "
        "every variable of those before it"
    )


def _gap_factors(recording: Recording, named: NamedAssumptions, shown: list[Indices]) -> list[_Factor]:
    gaps = recording.gaps()
    factors: list[_Factor] = []
    placed: list[AnyVariable] = []
    if named.pattern is not None:
        factors.append((list(gaps.values()), recording.codes(named.pattern.values)))
        placed += gaps
    unlisted: frozenset[AnyVariable] = frozenset()
    for gap in sorted(listed_gaps(recording, named), key=lambda gap: len(gap.unlisted_ancestors)):
        if not unlisted <= gap.unlisted_ancestors:
            raise UndecidedError("`confidence` needs an entry in `missingness` for each gap that is a cause of another")
        if gap.unlisted_ancestors != unlisted:
            new = [variable for variable in gaps if variable in gap.unlisted_ancestors - unlisted]
            factors.append(([gaps[own] for own in new], shown + [gaps[own] for own in placed]))
            placed += new
            unlisted = gap.unlisted_ancestors
        factors.append(([gaps[gap.entry.variable]], gap.causes))
        placed.append(gap.entry.variable)
    return [*factors, ([recording.table.cell_report], shown + [gaps[own] for own in placed])]


def _allowed_cells(recording: Recording, assumptions: Sequence[Statement]) -> Indices:
    """Those that no assumption, such as monotonicity, rules out by itself."""
    table = recording.table
    lowered = [lower_statement(own, table.points) for own in assumptions if own.versus is None]
    allowed = np.ones(table.points.size, dtype=np.bool_)
    for rows in CountConstraints(table.cell_report, None, lowered).lines.values():
        for form, is_equation in (condition for row in rows for condition in conditions_of(row)):
            if is_equation and forces_zeros(form):
                allowed[list(form)] = False
    return np.flatnonzero(allowed)


def _mixed_corners(recording: Recording, rates: ErrorRates, cells: Indices) -> tuple[Indices, Indices, list[Fraction]]:
    """Chances within ranges are a mixture of the ranges' corners. Gives the cell, corner and chance of each term."""
    true, recorded = (code.tolist() for code in recording.codes([rates.variable, recording.columns[rates.variable]]))
    labels = range(len(rates.variable.labels))
    corners = [_corners([rates.range_of(own, label) for label in labels]) for own in labels]
    terms = [
        (cell, index, corner[recorded[cell]])
        for cell in cells.tolist()
        for index, corner in enumerate(corners[true[cell]])
        if corner[recorded[cell]]
    ]
    return np.array([term[0] for term in terms]), np.array([term[1] for term in terms]), [term[2] for term in terms]


def _corners(ranges: Sequence[tuple[Fraction, Fraction]]) -> list[tuple[Fraction, ...]]:
    """The distributions in which at most one chance is not at an end of its range."""
    if sum(low < high < 1 for low, high in ranges) > MAX_RANGED_ERRORS:
        raise UndecidedError(f"`confidence` takes at most {MAX_RANGED_ERRORS} ranges in `errors` for one true label")
    ends = [(low, high) if low < high < 1 else (low,) for low, high in ranges]
    corners: dict[tuple[Fraction, ...], None] = {}
    for free, (low, high) in enumerate(ranges):
        for others in itertools.product(*ends[:free], *ends[free + 1 :]):
            rest = 1 - sum(others, Fraction(0))
            if low <= rest <= high:
                corners[(*others[:free], rest, *others[free:])] = None
    return list(corners)
