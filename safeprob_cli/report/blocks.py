"""A page as a list of blocks. Each command writes its page once, and text, Markdown and HTML each lay it out.

Every string in a block is plain text that may come from users: a format escapes all of them.
Charts are blocks too. They hold plain numbers, and only HTML draws them.
"""

from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

Tone = Literal["plain", "strong", "dim", "good", "bad", "warn", "code", "hint"]
"""A hint names a command or an option. It is dim, and HTML leaves it out."""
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
    numeric: Collection[str] = ()
    """The titles of the columns that are aligned to the right."""
    notes: Sequence[str] = ()
    """If given, one for each row: a dim second line that runs below all its cells. An empty one takes no line."""

    @property
    def row_notes(self) -> Sequence[str]:
        """A note for each row, whether or not any were given."""
        return self.notes or [""] * len(self.rows)

    def holds_bars(self, column: int) -> bool:
        return bool(self.rows) and isinstance(self.rows[0][column], Bar)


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


class ForestRow(NamedTuple):
    """One claim, or one group of a claim. Any end may be infinite."""

    label: str
    scale: str
    """What the axis measures, such as `difference in mean change`. Rows with the same scale share one axis."""
    bounds: tuple[float, float]
    limits: tuple[float, float] | None = None
    """Confidence limits."""
    at_random: float | None = None
    complete_cases: float | None = None
    thresholds: Sequence[float] = ()
    verdict: Span | None = None
    log: bool = False
    """For ratios. The first row of a scale decides for all of them."""


class ForestPlot(NamedTuple):
    """A panel for each scale, in the order in which the rows first name them."""

    title: str
    rows: Sequence[ForestRow]
    limits: str = "confidence limits"
    """The legend's name for them."""


class HeatMap(NamedTuple):
    """A grid of values, with a line between the cells where a claim holds and those where it does not."""

    title: str
    x_label: str
    y_label: str
    x_ticks: Sequence[str]
    y_ticks: Sequence[str]
    """From the bottom up."""
    values: Sequence[Sequence[float | None]]
    """A row for each of `y_ticks`, with an entry for each of `x_ticks`."""
    holds: Sequence[Sequence[bool | None]]
    """Laid out like `values`. None where it is undecided, or there is no threshold."""
    origin: tuple[int, int] | None = None
    """The row and the column of the cell in which nothing is shifted from missing at random."""


class Digraph(NamedTuple):
    """A small directed graph without cycles. Nodes are told apart by their names."""

    title: str
    nodes: Sequence[str]
    edges: Sequence[tuple[str, str]]
    """Each from a cause to its effect."""
    boxed: Collection[str] = ()
    """Nodes to draw in a square box, such as the indicators of gaps."""
    dashed: Collection[str] = ()
    """Nodes to draw with a dashed outline, such as variables that are never seen."""
    path: Sequence[str] = ()
    """The nodes along a path to highlight. It may run against the arrows."""


class ReliabilityRow(NamedTuple):
    """One band of forecasts: their mean, and what the event's rate can be without and with sampling error."""

    forecast: float
    bounds: tuple[float, float]
    limits: tuple[float, float]


class Reliability(NamedTuple):
    """A reliability diagram, on which a calibrated forecast stays within the tolerance of the diagonal."""

    title: str
    rows: Sequence[ReliabilityRow]
    tolerance: float


Chart = IntervalChart | LineChart | ForestPlot | HeatMap | Digraph | Reliability
Prose = Heading | Paragraph | Bullets | Table | Code
Block = Prose | Chart


def say(*spans: str | Span) -> Paragraph:
    return Paragraph(spans)


def filled_table(
    header: Sequence[str],
    rows: Sequence[Sequence[str | Span]],
    *,
    hidden: int = 0,
    numeric: Collection[str] = (),
    notes: Sequence[str] = (),
) -> Table:
    """A table without the columns that have nothing to show."""
    kept = [column for column in range(len(header)) if any(row[column] != "-" for row in rows)]
    kept_rows = [[row[column] for column in kept] for row in rows]
    return Table([header[column] for column in kept], kept_rows, hidden, numeric, notes)


def bar_text(bar: Bar, width: int = 17) -> str:
    """A heavy line for the interval, and a dot for the prediction."""

    def column(share: float) -> int:
        return round(share * (width - 1))

    covered = range(column(bar.lower), column(bar.upper) + 1)
    marks = ["━" if place in covered else "·" for place in range(width)]
    if bar.point is not None:
        marks[column(bar.point)] = "●"
    return "".join(marks)


def left_out(what: str, tone: Tone = "dim") -> Paragraph:
    """The line below a list that was cut short, as in "and 3 more reports"."""
    return say(Span(f"and {what}", tone), Span(" (--all shows them)", "hint"))


def hidden_rows(count: int) -> Paragraph:
    return left_out("1 more row" if count == 1 else f"{count:,} more rows")
