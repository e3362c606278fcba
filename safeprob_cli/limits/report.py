"""Limits on what a page shows. `--all` lifts those on rows and plots."""

MAX_GATES_SHOWN = 20
"""About a screen. Gates that did not pass are shown however many they are."""

MAX_PLOTS = 40
"""In one HTML page. Each takes about a tenth of a second to draw."""

MAX_FOREST_ROWS = 120
"""In one forest plot, which is then some five screens long."""

MAX_WRAPPED_ROWS = 1000
"""A longer table is padded without wrapping its cells in the terminal, which would take minutes."""

MAX_PAGE_COLUMNS = 110
"""Longer lines of prose are hard to read, however wide the terminal is."""

MIN_PAGE_COLUMNS = 20
"""No page can be read in fewer, so a smaller width, such as COLUMNS=0, is taken for unknown."""

MAX_ANNOTATIONS = 10
"""GitHub shows this many annotations of each kind for a step, and drops the rest from a run's summary."""
