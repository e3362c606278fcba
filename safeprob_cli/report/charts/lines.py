"""Curves, with named horizontal and vertical rules."""

from collections.abc import Sequence
from itertools import cycle, product

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from rich.cells import cell_len

from safeprob_cli.report.blocks import LineChart
from safeprob_cli.report.charts.style import (
    BLUE,
    HEIGHT,
    INK,
    KEY_CELLS,
    LABEL_CELLS,
    LINE_COLOURS,
    use_log_scale,
    wrapped,
)

_DASHES = ("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1)))
_DENSE = 300
"""A line with more points than this is drawn thin."""


def draw_lines(figure: Figure, chart: LineChart) -> None:
    axes = figure.add_subplot()
    legend = []
    for (name, points), (dashes, colour) in zip(chart.lines, cycle(product(_DASHES, LINE_COLOURS))):
        x = [x for x, _ in points]
        y = [y for _, y in points]
        (line,) = axes.plot(x, y, color=colour, linestyle=dashes, linewidth=1.0 if len(x) > _DENSE else 1.6)
        if len(chart.lines) > 1:  # The title names a lone line.
            legend.append((name, line))
    if chart.band:
        first, second = axes.lines[:2]
        axes.fill_between(first.get_xdata(), first.get_ydata(), second.get_ydata(), color=BLUE, alpha=0.13, linewidth=0)
    for (name, level), dashes in zip(chart.levels, cycle(("--", ":"))):
        legend.append((name, axes.axhline(level, color=INK, linestyle=dashes, linewidth=0.9)))

    axes.margins(x=0.01)
    if chart.log_x:
        use_log_scale(axes)
    _draw_marks(axes, chart.marks)
    axes.set(xlabel=wrapped(chart.x_label, LABEL_CELLS), ylabel=wrapped(chart.y_label, KEY_CELLS))
    axes.grid(axis="y")
    if legend:
        _draw_legend(figure, legend)


def _draw_marks(axes: Axes, marks: Sequence[tuple[str, float]]) -> None:
    """Each is named above the plot. The leftmost name runs to the left, so that two never meet."""
    for index, (name, x) in enumerate(sorted(marks, key=lambda mark: mark[1])):
        if len(marks) == 1:
            side, offset = "center", 0
        elif index == 0:
            side, offset = "right", -2
        else:
            side, offset = "left", 2
        axes.axvline(x, color=INK, linestyle=":", linewidth=1.2)
        axes.annotate(
            wrapped(name, KEY_CELLS), (x, 1), (offset, 4), axes.get_xaxis_transform(), "offset points", ha=side
        )


def _draw_legend(figure: Figure, legend: Sequence[tuple[str, Line2D]]) -> None:
    """Below the plot. The figure grows by each line of it past the first."""
    names = [wrapped(name, KEY_CELLS) for name, _ in legend]
    columns = 3 if max(map(cell_len, names)) <= 14 else 2
    further_lines = (len(names) - 1) // columns + sum(name.count("\n") for name in names)
    figure.set_figheight(HEIGHT + 0.2 * further_lines)
    figure.legend([line for _, line in legend], names, loc="outside lower center", ncols=columns)
