"""Limits on judging updates and on describing counterexamples."""

MAX_CLAUSES = 3
"""Of each kind, in the sentence that tells a mechanism. Nobody follows more, and the JSON has the whole joint."""

MAX_NAMED = 4
"""Names kept for a list in a sentence. A list of four is shown whole, and a longer one as three and a count."""

MAX_TASK_COLUMNS = 3
"""Verdicts side by side in the first table of `check`. More do not fit in 80 columns."""

MAX_VERDICT_ROWS = 12
"""Rows of that table, so that it fits on one screen."""

MAX_PLOTTED_PREDICTIONS = 20
"""Bars in a chart of predictions or bounds, so that their labels stay readable."""

MAX_ANSWERED_TASKS = 3
"""Tasks whose best safe update is printed without `--all`, so that the gates stay near the verdicts."""

MAX_TIED_PREDICTIONS = 400
"""Groups times equally likely values, among which `pivotal` searches for a way to break ties. Finding one is a
partition problem, so past this size only the values' own order is tried."""

MAX_TIE_BREAKING_STEPS = 20_000
"""Placements of a value at a rank in that search: about a third of a second."""

MAX_PROBES = 4
"""Members tried for a counterexample where all bounds would take too long. Each tests every group at once, and an
update that is wrong somewhere is nearly always wrong at an arbitrary vertex."""

MAX_SEARCHED_REPORTS = 10
"""Reports whose groupings are all searched for `coarsen: finest`. Ten have 115,975, and eleven six times as many."""

MAX_SEARCHED_VALUES = 1000
"""Values of the task in that search, which keeps a prediction for every set of reports."""

MAX_GROUPING_PROBES = 8
"""Arbitrary members with which that search starts."""

MAX_EXACTLY_CENTRED_VALUES = 50
"""Values of one group whose prediction is placed among exact bounds. Past this, bounds are rounded outwards first."""

MAX_OFFER_WORK = 5 * 10**7
"""Steps of a search that nobody asked for, which `check` makes to offer a safe update: about two seconds."""

MAX_HINTED_CELLS = 20_000
"""Cells up to which `check` also tries what a small tolerance would buy, as that takes several more searches."""


def fitting_cost(cells: int) -> int:
    """Steps to fit one grouping, beside its optimisations: its closed form, its predictions and their loss."""
    return 100_000 + 20 * cells


MAX_SAMPLED_ERRORS = 1_000
"""Of one update under `confidence`. Each is a claim of its own on the whole grid."""
