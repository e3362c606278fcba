"""The credal set of one table of reports under named assumptions, as an exact linear program in few unknowns."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from gmpy2 import mpq

from safeprob_cli.claims.assumptions.equations import CONSTANT, Equations, Form, is_known
from safeprob_cli.claims.assumptions.propagation import linearise
from safeprob_cli.claims.assumptions.recording import Recording
from safeprob_cli.claims.assumptions.tables import OddsBox, StatedBias, error_rows, rank_one_tables
from safeprob_cli.credal.constraints import ALWAYS
from safeprob_cli.credal.engines.protocol import EmptyError, Engine, Member
from safeprob_cli.credal.family import CountsFamily
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram
from safeprob_cli.numerics.lp.rational_lu import as_fraction
from safeprob_cli.numerics.ratios import Exact, Mask, Ratios, integers


class EliminatedEngine(Engine):
    """A linear program in the unknowns that the equations leave free. An identified table has none."""

    def __init__(
        self, cells: int, unknowns: int, equations: Equations, at_least_zero: Sequence[Form], *, exact: bool
    ) -> None:
        """The first unknowns are the masses of the cells. Raises EmptyError."""
        self.exact, self.block = exact, np.zeros(cells, dtype=np.int64)
        self._masses = [equations.solved.get(cell, {cell: mpq(1)}) for cell in range(cells)]
        self._free = [unknown for unknown in range(unknowns) if unknown not in equations.solved]
        self._column = {cell: column for column, cell in enumerate(self._free)}
        rows = self._rows([*equations.solved.values(), *(equations.reduced(form.items()) for form in at_least_zero)])
        self.cost = 30_000 + 100 * cells + 500 * (len(self._free) + len(rows)) + len(rows) ** 2 // 4
        self._program = LinearProgram(Polytope(len(self._free), rows)) if self._free else None
        try:
            self._anywhere = self._masses_at_best({})
        except InfeasibleError:
            raise EmptyError from None

    def _rows(self, at_least_zero: Sequence[Form]) -> list[Row]:
        """Each condition once, without those that hold wherever no unknown is negative."""
        distinct_forms: dict[tuple[tuple[int, mpq], ...], None] = {}
        for form in at_least_zero:
            if all(coefficient > 0 for coefficient in form.values()):
                continue
            if is_known(form):
                raise EmptyError
            size = max(map(abs, form.values()))
            distinct_forms[tuple(sorted((unknown, value / size) for unknown, value in form.items()))] = None
        forms = map(dict, distinct_forms)
        return [Row(self._by_column(form), -as_fraction(form.get(CONSTANT, mpq(0))), None) for form in forms]

    def _by_column(self, form: Form) -> dict[int, Rational]:
        return {self._column[unknown]: as_fraction(value) for unknown, value in form.items() if unknown != CONSTANT}

    def _masses_at_best(self, objective: dict[int, Rational]) -> Ratios:
        best = {} if self._program is None else self._program.maximize(objective).point
        point = {CONSTANT: mpq(1)} | {self._free[column]: mpq(value) for column, value in best.items()}
        masses = [sum((value * point.get(own, 0) for own, value in form.items()), mpq(0)) for form in self._masses]
        numerators = integers([int(mass.numerator) for mass in masses])
        return Ratios(numerators, integers([int(mass.denominator) for mass in masses]))

    def maximize(self, gains: Exact) -> Ratios:
        objective: Form = {}
        for cell in np.flatnonzero(gains).tolist() if self._free else ():
            gain = mpq(gains.item(cell))
            for unknown, value in self._masses[cell].items():
                objective[unknown] = objective.get(unknown, 0) + gain * value
        terms = {column: value for column, value in self._by_column(objective).items() if value}
        return self._masses_at_best(terms) if terms else self._anywhere

    @cached_property
    def possible(self) -> Mask:
        """Mass is pushed into the cells that have had none, until no more takes any."""
        possible = np.zeros(len(self.block), dtype=np.bool_)
        while True:
            reached = self.maximize((~possible).astype(np.int64)).num > 0
            if not (reached & ~possible).any():
                return possible
            possible |= reached


class NamedFamily(CountsFamily):
    """All the ways to fill in a table of reports that meet the linear consequences of the assumptions.

    Raises EmptyError if there is none. `exact` is false for a table that was fitted.
    """

    def __init__(
        self,
        whole: Recording,
        weight: Exact,
        named: NamedAssumptions,
        assumptions: Sequence[Statement],
        bias: StatedBias | None,
        *,
        exact: bool,
    ) -> None:
        """The reports of a recording get these weights, and those with none are left out."""
        self.recording = recording = whole.weighted(weight)
        self.cells, table = np.flatnonzero((weight > 0)[whole.table.cell_report]), recording.table
        lowered = [lower_statement(assumption, table.points) for assumption in assumptions]
        super().__init__(table.cell_report, table.weight, lowered, np.zeros(table.points.size, dtype=np.int64), exact)
        rows = [row for path, own in self.constraints.lines.items() if path != ALWAYS for row in own]
        rows += [
            row for rates in named.errors if rates.variable in recording.columns for row in error_rows(recording, rates)
        ]
        box = None if bias is None else OddsBox(recording, bias)
        rows += [] if box is None else box.rows(table.points.size)
        equations, at_least_zero = Equations(), []
        for row in rows:
            for form, is_equation in conditions_of(row):
                if is_equation:
                    equations.require_zero(form)
                else:
                    at_least_zero.append(form)
        self.relaxed = linearise(equations, rank_one_tables(recording, named))
        """The independences that a member may break."""
        unknowns = table.points.size + (0 if box is None else len(box.gaps))
        self._engine = EliminatedEngine(table.points.size, unknowns, equations, at_least_zero, exact=exact)

    def restricted(self, whole: LinearStatement) -> LinearStatement:
        """A statement on all the cells of the recording, on those that have weight here."""
        return whole.with_sides(lambda side: side.mapped(lambda gains: gains[self.cells]))

    def closed_form(self, bias: Fraction | None) -> Engine:
        return self._engine

    def is_true_member(self, member: Member) -> bool:
        """Whether it also meets the independences that were relaxed."""
        mass = member.mass.fractions() if self.relaxed else []
        return all(table.is_met_by(mass) for table in self.relaxed)


def conditions_of(row: Row) -> list[tuple[Form, bool]]:
    """Functions that the row makes at least 0, each with whether it can only be 0."""
    conditions = []
    ends = [(1, row.low)] if row.low == row.high else [(1, row.low), (-1, row.high)]
    for sign, bound in ends:
        if bound is not None:
            terms = {**row.terms, CONSTANT: -bound}
            form = {unknown: sign * mpq(value) for unknown, value in terms.items() if value}
            conditions.append((form, row.low == row.high or all(value < 0 for value in form.values())))
    return conditions
