"""What all charts share: sizes, colours and wrapped labels.

Most figures are about as wide as a phone, so that their text stays legible there. Text stays text, for the browser's
fonts to draw, and colours are the stylesheet's variables, so that they follow its light and dark themes.
"""

import re
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, StrMethodFormatter
from rich.cells import cell_len

from safeprob_cli.report.escaping import visible

WIDTH, HEIGHT, TEXT_LINE = 4.8, 2.9, 0.175
"""In inches."""
LABEL_CELLS, KEY_CELLS = 50, 20
"""The characters in a line of a label that spans a figure, and of one in a legend."""
_LABEL_LINES = 8
"""A longer label loses its middle, as its end is often what tells it from the next."""

_COLOUR_NAMES = ("ink", "dim", "rule", "paper", "good", "bad", "warn", "line1", "line2", "line3", "line4")
VARIABLES = {f"#0000{number:02}": f"var(--{name})" for number, name in enumerate(_COLOUR_NAMES, 1)}
"""Matplotlib takes only real colours, so these stand in for the variables while it draws."""
INK, DIM, RULE, PAPER, GOOD, BAD, WARN, *LINE_COLOURS = VARIABLES
BLUE, ORANGE = LINE_COLOURS[:2]

SETTINGS: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": INK,
    "font.size": 10.5,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.edgecolor": DIM,
    "axes.labelcolor": DIM,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "xtick.color": DIM,
    "ytick.color": DIM,
    "grid.color": RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
}


def wrapped(text: str, cells: int) -> str:
    """A label in lines of at most so many cells, broken by choice before its condition."""
    text = visible(text)
    if cell_len(text) <= cells:
        return text
    characters = cells * len(text) // cell_len(text)
    lines = []
    for part in re.split(" (?=given )", text, maxsplit=1):
        lines += textwrap.wrap(part, characters, break_on_hyphens=False)
    if len(lines) > _LABEL_LINES:
        half = _LABEL_LINES // 2
        lines = [*lines[: half - 1], "…", *lines[-half:]]
    return "\n".join(lines)


def text_height(text: str) -> float:
    """In inches."""
    return TEXT_LINE * (text.count("\n") + 1)


def use_log_scale(axes: Axes) -> None:
    """For an x axis whose limits are set. Ticks are plain numbers: Matplotlib's own are mathtext, which is off."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    if high > 10 * low:
        multiples = (1, 2, 5) if high < 300 * low else (1,)
        axes.xaxis.set_major_locator(LogLocator(subs=multiples, numticks=7))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())
