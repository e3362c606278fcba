"""Limits on credal sets, and what their engines' work is reckoned to cost.

Work is counted in *steps*, each about the time that NumPy takes over one element in a few passes: 10 to 50 ns.
"""

MAX_WORK = 10**9
"""Steps for one question that has no closed form: under a minute."""

CALLS_A_SEARCHED_ROW = 6
"""The optimisations that a search takes for a value's two bounds: one or two to move each, and one to confirm it."""


def closed_form_cost(cells: int) -> int:
    """Steps of one optimisation by sorting and summing: NumPy's overhead on some hundred calls, and a step a cell."""
    return 10_000 + cells


def linear_program_cost(columns: int, rows: int) -> int:
    """Steps of one exact linear program.

    They are the overhead of the calls, passes over the matrix in Python, and pivots in floats. Both the number of
    pivots and the work of each grow with the rows.
    """
    return 30_000 + 500 * (columns + rows) + rows**2 // 4


MIN_DECOMPOSED_CELLS = 5000
"""Below this, one whole linear program takes a fraction of a second, and decomposition gains nothing."""

MAX_DECOMPOSED_ROWS = 6
"""Assumptions that are priced by decomposition. The rounds, and the length of the prices, grow with their number."""

MAX_PRICING_ROUNDS = 300
"""For one optimum by decomposition. Each assumption takes about five."""


def decomposition_cost(closed_form_steps: int, rows: int) -> int:
    """Steps of one optimum by decomposition: five rounds a row, each a small program and a pass for every row."""
    rounds = 5 * rows
    return rounds * (linear_program_cost(rounds, rows) + (2 + rows) * closed_form_steps)


MAX_PROGRAM_COLUMNS = 300_000
"""Variables of a linear program. Writing out that many takes seconds, and about half a gigabyte."""

MAX_EXACT_TILTED_REPORTS = 100
"""Under `bias` each report has its own denominator. Past this many, shares are rounded to 120 bits."""

MAX_ENCLOSURE_STEPS = 600
"""Of branch and bound on a difference of two ratios. Past it, the bound is an outer one that may not be sharp."""

MAX_CONFLICT_SUBSETS = 2000
"""Sets of keys that are tried for a smallest conflict, at a linear program each.

Past it, the conflict shown is one from which no key can be dropped, though a smaller one may exist.
"""

MAX_TASK_ORDERS = 120
"""Orders in which a task selector can prefer the tasks that matter to a question: five tasks. Each is an array."""

MAX_TASK_PATTERNS = 4096
"""Combinations of orders among the classes that `depends_on` links. Each takes one optimisation."""
