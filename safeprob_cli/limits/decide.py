"""The limits of `decide`, and of the gates on decisions."""

MAX_LISTED_GUESSES = 200
"""Zero-one loss on a task with at most this many values is a decision between listed actions, and so gets the
criteria. The table of losses grows with the square of the values."""

MAX_ACTION_PRODUCTS = 10**8
"""Actions times the predictions and cells at which each is weighed: some seconds of exact arithmetic."""

MAX_RULE_PROGRAM_SIZE = 40_000
"""The rows and columns of one linear program about rules. Its exact solution takes about a minute at this size."""

MAX_RULE_PROGRAM_TERMS = 1_000_000
"""The coefficients of such a program. Each is a Python number, so more take too long even to write down."""

MAX_MATCHED_PROBABILITIES = 3000
"""The probabilities of a forecast that one program must match, which makes it far harder than its size."""

MAX_CONE_OPERATIONS = 10**7
MAX_CONE_OPERATIONS_A_TERM = 40
"""A program about admissibility may take the first, plus the second for each coefficient, in exact operations.

A decision asks several such programs. Where floats can guide one, it takes a small part of this. Where skewed
probabilities defeat them, exact pivots could take a minute each time.
"""

MAX_TIDIED_COLUMNS = 5000
"""Up to this size a second program picks, of the minimax rules, one that is admissible. It is the harder of the two."""

MAX_CANCELLING_NUMBERS = 2000
MAX_CANCELLING_FACTORS = 100
"""The distinct numbers, and their coprime factors, in a proof that logarithms cancel. Only a tolerance near 0 needs
the proof, and it takes one optimisation for each factor."""

MAX_SURVEYED_REPORTS = 200
"""Up to this many reports, criteria with a closed form are worked out for those that the page hides too, so that it
can say how many are undecided."""

MAX_WRITTEN_RULE_ENTRIES = 500_000
"""The entries of one rule in the JSON, without `--all`. The marginal of a large task, written again for each report,
can take gigabytes."""

OCCURRENCE_PROBES = 20
"""How many members are tried to find the reports that can occur, before the linear program that finds them all."""

INTEGER_OPERATION_WORK = 10
SEARCH_CALL_WORK = 3000
SMALL_PROGRAM_WORK = 200_000
SMALL_PROGRAM_TERM_WORK = 1000
"""What the criteria count against the work limit, in steps of about one array element: an operation on a Python
integer, the fixed cost of one search, that of a small linear program, and each coefficient of such a program."""

SHOWN_STANDINGS = 2
"""The reports whose criteria the page shows, without `--all`. With the column before a report, they fit 80 columns."""
