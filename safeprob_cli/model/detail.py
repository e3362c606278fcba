"""How much an analysis is asked to work out, and how it tells of its progress."""

from collections.abc import Callable
from typing import NamedTuple

Progress = Callable[[str], None]
"""Is told each step of a long analysis as it begins."""


class Detail(NamedTuple):
    """Pages only lay results out, so an analysis must know beforehand which costly parts will be shown."""

    brief: bool = False
    """Leave out the detailed tables."""
    everything: bool = False
    """Keep every row of long tables."""
    charts: bool = False
    """Work out the curves that HTML draws."""
    page_only: bool = False
    """Leave out what only the JSON holds."""
    verdict_only: bool = False
    """Of a claim, work out only its bounds, its limits and its verdict."""
