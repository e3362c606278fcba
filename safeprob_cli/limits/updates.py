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
"""Bars in the chart of one update, so that their labels stay readable."""

MAX_PASTED_REPORTS = 40
"""Reports that a repair may join and still be printed without `--all`: about one screen of YAML."""
