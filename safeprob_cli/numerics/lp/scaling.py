"""Powers of two that bring an exact program into the range where a solver in floats works well.

Sizes are kept as binary exponents throughout, as the numbers themselves may be past the range of floats.
"""

import numpy as np
from gmpy2 import mpq

from safeprob_cli.numerics.lp.rational_lu import ZERO
from safeprob_cli.numerics.lp.simplex import SparseProgram
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

_LARGEST_EXPONENT = 20
_TWO = mpq(2)


def exponent(value: mpq) -> int:
    """log2 of the magnitude, to within 1."""
    size: int = value.numerator.bit_length() - value.denominator.bit_length()
    return size


def scaled(value: mpq, shift: int) -> float:
    """value * 2^shift, held to a size that HiGHS can work with."""
    return float(value * _TWO ** min(shift, _LARGEST_EXPONENT - exponent(value)))


def units(program: SparseProgram, row: Indices, column: Indices) -> list[int]:
    """An exponent for each variable, in units of which the largest entry of every row is about 1.

    `row` and `column` place the matrix's entries, row by row. The result is indexed by variable, so the rows'
    exponents come last and backwards.

    *Masses* are the columns that some row adds up plainly, and they share one unit. The other columns, such as the
    scales under `bias`, are *auxiliaries* and adapt to them. But a mass that a row ties to an auxiliary takes its own
    likely size, or HiGHS would drop a small tie as zero.
    """
    rows, columns = len(program.rows), len(program.columns)
    size = np.array([exponent(entry) for terms in program.rows for entry in terms.values()], float)
    in_plain_sum = np.array([_is_plain_sum(list(terms.values())) for terms in program.rows], bool)[row]
    is_mass = np.isin(column, column[in_plain_sum])
    common = _forced_size(program, _largest(row, size, rows))
    unit = np.full(columns, common)

    def largest_term(among: Mask) -> Floats:
        """In each row, under the units so far."""
        return _largest(row[among], (size + unit[column])[among], rows)

    if not is_mass.all():
        is_auxiliary = ~is_mass
        is_tied = is_mass & np.isin(row, row[is_auxiliary])
        # A tied mass is no larger than the plain sums that hold it allow.
        highs = (program.high.get(~i, ZERO) for i in range(rows))
        row_cap = np.array([exponent(high) if high > 0 else np.inf for high in highs])
        column_cap = -_largest(column[in_plain_sum], (size - row_cap[row])[in_plain_sum], columns)
        unit[column[is_tied]] = np.minimum(column_cap[column[is_tied]], common)
        # An auxiliary is as large as it can be without outweighing the masses of any row.
        of_masses = largest_term(is_mass)
        fitting = _finite(-_largest(column, size - _finite(of_masses)[row], columns))
        unit[column[is_auxiliary]] = fitting[column[is_auxiliary]]
        # A mass that all its auxiliaries fall short of is smaller by that much.
        of_auxiliaries = largest_term(is_auxiliary)
        shortfall = of_auxiliaries[row[is_tied]] - of_masses[row[is_tied]]
        unit += np.minimum(_finite(_largest(column[is_tied], shortfall, columns)), 0)
    row_unit = _finite(_largest(row, size + unit[column], rows))
    found: list[int] = np.append(unit, row_unit[::-1]).astype(np.int64).tolist()
    return found


def _is_plain_sum(entries: list[mpq]) -> bool:
    return bool(entries) and entries.count(entries[0]) == len(entries)


def _forced_size(program: SparseProgram, largest_entry: Floats) -> float:
    """The exponent of the largest value that a row's bound forces on its columns."""
    forced = [(~variable, low) for variable, low in program.low.items() if variable < 0 and low > 0]
    forced += [(~variable, high) for variable, high in program.high.items() if high < 0]
    return float(max((exponent(bound) - largest_entry[i] for i, bound in forced if program.rows[i]), default=0))


def _largest(groups: Indices, exponents: Floats, count: int) -> Floats:
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, groups, exponents)
    return largest


def _finite(exponents: Floats) -> Floats:
    return np.where(np.isfinite(exponents), exponents, 0)
