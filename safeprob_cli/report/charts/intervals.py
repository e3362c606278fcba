"""Predictions against the intervals of what can be true."""

import math

from matplotlib.figure import Figure

from safeprob_cli.report.blocks import IntervalChart
from safeprob_cli.report.charts.style import BLUE, LABEL_CELLS, ORANGE, text_height, wrapped

_BAR_HEIGHT = 0.24
"""In inches."""


def draw_intervals(figure: Figure, chart: IntervalChart) -> None:
    """Each label stands above its bar. The vertical scale is in inches from the top."""
    axes = figure.add_subplot()
    depths, depth = [], 0.0
    for name, _ in chart.rows:
        label = wrapped(name, LABEL_CELLS)
        depth += _BAR_HEIGHT + text_height(label)
        axes.text(0, depth - 0.08, label, va="bottom", clip_on=True, in_layout=False)
        depths.append(depth)
    figure.set_figheight(0.7 + depth)

    lower = [bar.lower for _, bar in chart.rows]
    upper = [bar.upper for _, bar in chart.rows]
    points = [math.nan if bar.point is None else bar.point for _, bar in chart.rows]
    bars = axes.hlines(depths, lower, upper, color=BLUE, linewidth=5)
    axes.plot([*lower, *upper], [*depths, *depths], "|", color=BLUE, markersize=10, markeredgewidth=1.5)
    (dots,) = axes.plot(points, depths, "o", color=ORANGE)

    axes.set(xlim=(-0.02, 1.02), ylim=(depth + 0.17, 0.1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    figure.legend([dots, bars], [chart.point, chart.bar], loc="outside lower center", ncols=2)
