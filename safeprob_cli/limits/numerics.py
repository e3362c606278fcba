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

# Optimisers in floats

MAX_GAP = 1e-8
"""The duality gap of a certified answer. Rounding in floats leaves about a tenth of it on the largest problems."""

MAX_BARRIER_STEPS = 300
"""Of an interior-point method. Most problems take 10 to 50, and a marginal that spans 100 digits about 200."""

MAX_MULTIPLIER_STEPS = 400
"""Newton steps of the iterative method for Brier loss. One that has not converged by then has stalled."""

MAX_CONJUGATE_GRADIENT_STEPS = 1_000
"""For one linear system. Past it the system is factorised, if its factor fits."""

MAX_FACTOR_ENTRIES = 50_000_000
"""Of a banded Cholesky factor: 400 MB."""

MAX_DENSE_ENTRIES = 40_000
"""Up to here a dense matrix is solved in less time than SciPy takes to import."""

CHEAP_FLOPS_A_CELL = 5_000
"""A factorisation within this many operations for each entry of the matrix beats conjugate gradients."""

MAX_FULL_PRECISION_CELLS = 20_000
"""Games up to this size are solved to the last digits, which takes about twice the steps that `MAX_GAP` needs."""

MAX_COMPARED_OVERLAPS = 20_000_000
"""Pairs of cells that share an outcome. Past it, looking for nested reports costs more than dropping them saves."""

# The missing-at-random fit

MIN_MIXTURE_WEIGHT = 1e-100
"""The least share of a count or an outcome. Its square and products with it must stay inside the range of floats."""

MAX_POLISHING_STEPS = 200
"""Newton steps in long integers. Each gains about ten digits or changes the support, and 256 bits take about ten."""

MAX_SNAPPED_CELLS = 20_000
"""Past this many cells, fractions are sought among 64 bits of the fit and not among 256, to save steps."""

# Proofs with logarithms

MAX_ENTROPY_ERROR = 1e-7
"""In any probability of a most even marginal that is not exact: the root of what floats leave of its divergence."""

MAX_ENTROPY_PROOF_SIZE = 200_000
"""Linear programs times their columns, for a proof that such a marginal is exact: a few seconds."""

MAX_PRECISE_LOGS = 5000
"""Logarithms taken to 60 digits, at about 0.1 ms each. More than that are taken in floats."""

# Tipping points

MAX_SEARCHED_BIAS = 2**256
"""What has not tipped by here never does, for counts and chances of any length that people write."""
