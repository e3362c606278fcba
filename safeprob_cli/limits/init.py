"""Limits of `safeprob init --from`. Past one, a column is left out of the draft with its reason."""

MAX_DRAFT_COLUMNS = 2_000
"""A file with more is refused: nobody would read the draft, and one query sums up all columns."""

MAX_DRAFT_LABELS = 5_000
"""Of one variable. It leaves room for the counties of a large country."""

MAX_DRAFT_LABEL_CHARACTERS = 200
"""A longer cell is free text."""

MAX_DRAFT_NAME_CHARACTERS = 40
"""A variable is named by the start of a longer column name, such as the text of a question."""

MAX_SCALE_POINTS = 12
"""Whole numbers with at most so many values are labels, as on a scale from 0 to 10 with one code."""

MAX_STRAY_WORDS = 20
"""Distinct texts among the numbers of a column that are listed as missing values."""

MAX_VERIFIED_CELLS = 2_000_000
"""A draft is tried on a table of at most this size, so that faults in the data show at once. That reads it again."""
