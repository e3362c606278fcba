"""A page as a list of blocks. Each command writes its page once, and text, Markdown and HTML each lay it out.

Every string in a block is plain text that may come from users: a format escapes all of them.
"""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "strong", "dim", "good", "bad", "warn"]
Points = Sequence[tuple[float, float]]


class Span(NamedTuple):
    text: str
    tone: Tone = "plain"


class Bar(NamedTuple):
    """An interval and a prediction, on a scale from 0 to 1."""

    lower: float
    upper: float
    point: float | None


class Heading(NamedTuple):
    text: str
    level: Literal[1, 2] = 2
    aside: str = ""


class Paragraph(NamedTuple):
    spans: Sequence[str | Span]


class Bullets(NamedTuple):
    items: Sequence[str]


class Table(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str | Span | Bar]]
    hidden: int = 0
    """How many more rows `--all` shows."""


class Code(NamedTuple):
    """YAML to paste. Its lines are never wrapped."""

    text: str


class IntervalChart(NamedTuple):
    """A chart with a labelled bar on each row."""

    title: str
    rows: Sequence[tuple[str, Bar]]
    point: str = "prediction"
    bar: str = "what can be true"
    """The legend's names for the two."""


class LineChart(NamedTuple):
    """A chart of named lines."""

    title: str
    x_label: str
    y_label: str
    lines: Sequence[tuple[str, Points]]
    levels: Sequence[tuple[str, float]] = ()
    """Named horizontal rules."""
    marks: Sequence[tuple[str, float]] = ()
    """Named vertical rules."""
    log_x: bool = False
    band: bool = False
    """Shade between the first two lines, which share their x values."""


class Plot(NamedTuple):
    """Only HTML shows plots, so a chart is worked out only when it is asked for."""

    chart: Callable[[], IntervalChart | LineChart | None]


Block = Heading | Paragraph | Bullets | Table | Code | Plot


def say(*spans: str | Span) -> Paragraph:
    return Paragraph(spans)


def filled_table(header: Sequence[str], rows: Sequence[Sequence[str | Span]]) -> Table:
    """A table without the columns that have nothing to show."""
    kept = [column for column in range(len(header)) if any(row[column] != "-" for row in rows)]
    return Table([header[column] for column in kept], [[row[column] for column in kept] for row in rows])


def bar_text(bar: Bar, width: int = 17) -> str:
    """A heavy line for the interval, and a dot for the prediction."""

    def column(share: float) -> int:
        return round(share * (width - 1))

    marks = ["━" if column(bar.lower) <= place <= column(bar.upper) else "·" for place in range(width)]
    if bar.point is not None:
        marks[column(bar.point)] = "●"
    return "".join(marks)


def hidden_rows(count: int) -> str:
    return f"and {count:,} more row{'s' * (count != 1)} (--all shows them)"
