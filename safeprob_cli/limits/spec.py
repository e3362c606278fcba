"""Limits on a spec. Input past them is refused before the work that they bound begins."""

MAX_SPEC_BYTES = 256 * 2**20
"""Room for some millions of listed outcomes. The parsed tree takes about ten times as much memory."""

MAX_NESTING_DEPTH = 64
"""Events and tables are read by recursion, which must stay well inside Python's stack."""

MAX_ALIASED_NODES = 5_000_000
"""Aliases of aliases grow exponentially, so the nodes that they repeat are counted as if written out."""

MAX_FAULTS = 50
"""Reported in one run. More than a screenful are seldom independent mistakes."""

MAX_NUMBER_CHARACTERS = 1000
"""Turning digits into an integer takes quadratic time."""

MAX_NUMBER_EXPONENT = 1000
"""An exact `1e-5000000` would be an integer of five million digits. Every double lies within this limit."""

MAX_DENOMINATOR_DIGITS = 4000
"""Of the common denominator of a table, as a spec is read and as a counterexample is written.

Python refuses to print integers of more than 4,300 digits.
"""

MAX_VARIABLES = 1000
"""Each variable is a pass over the outcomes, or a column of a query."""

MAX_OUTCOMES = 2**22
"""Of one grid, and so also the labels of one variable. Several arrays of this length are held at once."""

MAX_CELLS = 2**24
"""Pairs of an outcome and a report that is true of it. An array of them takes 128 MiB."""

MAX_JOINT_VALUES = 2**36
"""Of a list of variables. A value's index times the number of reports (2^24) must fit in 64 bits."""

MAX_TASK_CHANCES = 2**24
"""Task rules times tasks: the size of the two tables that hold a task selector."""

MAX_DECISION_ACTIONS = 1000
"""Several criteria compare every pair of actions."""

MAX_DECISION_STATES = 10**7
"""Entries in the table of one action. A spec within MAX_SPEC_BYTES could hardly list more."""
