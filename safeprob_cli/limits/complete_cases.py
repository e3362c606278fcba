"""Limits on judging complete cases. Past any of them the verdict is null, and never wrong."""

MAX_GRID_POINTS = 2**16
"""Joint values of the variables that one proof or search looks at. Laying a claim over them takes milliseconds."""

MAX_PATHS_TRIED = 12
"""Paths from a value to a gap, for one claim. Unless an independence blocks it, the first gives a counterexample."""

MAX_POPULATIONS_DRAWN = 40
"""For one path. One or two suffice, but for those that must meet independences or linear assumptions by chance."""

MAX_POPULATION_KINDS = 32
"""Different joint values in a counterexample. A reader could not check more."""

MAX_GROUPS_TRIED = 4
"""Of a claim with `by` and no data. Its groups nearly always share their verdict."""

MAX_DRAWN_NODES = 24
"""Of the missingness graph in HTML. More would not be legible across a page."""
