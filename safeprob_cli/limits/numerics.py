"""Limits on linear programs and optimisers. Work is counted, not timed, so that every machine gives the same answer."""

# Exact linear programs

MAX_EXACT_OPERATIONS = 50_000_000
"""Products and sums of short fractions, for one optimum: under half a minute."""


def operations_for_one(bits: int) -> int:
    """How many operations on short fractions take as long as one on fractions of this length.

    Sums and products grow in step with the length, and the greatest common divisor with its square.
    """
    return 1 + bits // 256 + (bits // 1024) ** 2


MAX_BASIS_REFINEMENTS = 20
"""Each gains about nine digits in floats. Past this many, exact pivots take over."""

MAX_PIVOT_WORK = 5 * 10**9
"""Pivots in floats, times the rows and columns that each passes over, for one optimum: from 5 s to about a minute."""


def pivots_allowed(size: int) -> int:
    """For a program with so many rows and columns together."""
    return MAX_PIVOT_WORK // max(size, 1)


def pivots_until_circling(size: int) -> int:
    """The simplex method takes a few pivots a row. Past this many, rounding has made it circle: exact steps go on."""
    return 1000 + 20 * size


MIN_WATCHED_PROGRAM = 10_000
"""Rows and columns of a program that announces its pivots. A smaller one ends within about a second."""
