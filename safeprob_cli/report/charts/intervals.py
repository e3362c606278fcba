"""Predictions against the intervals of what can be true: as bars, and as a reliability diagram."""

import math

from matplotlib.figure import Figure

from safeprob_cli.report.blocks import IntervalChart, Reliability
from safeprob_cli.report.charts.style import BLUE, DIM, GOOD, LABEL_CELLS, ORANGE, WIDTH, text_height, wrapped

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


def draw_reliability(figure: Figure, chart: Reliability) -> None:
    axes, tolerance = figure.add_subplot(), chart.tolerance
    figure.set_figheight(WIDTH)
    below, above = ([shift, 1 + shift] for shift in (-tolerance, tolerance))
    axes.fill_between([0, 1], below, above, color=GOOD, alpha=0.15, linewidth=0, label="tolerance")
    axes.plot([0, 1], [0, 1], color=DIM, linewidth=0.8)
    for index, row in enumerate(chart.rows):
        across, shown = [row.forecast] * 2, "_" if index else ""  # A legend leaves out labels with this prefix.
        axes.plot(across, row.bounds, "o-", color=BLUE, linewidth=4, markersize=4, label=f"{shown}bounds")
        if row.limits != row.bounds:
            axes.plot(across, row.limits, "_-", color=BLUE, linewidth=1, label=f"{shown}limits")
    axes.set(xlim=(0, 1), ylim=(-0.01, 1.01), xlabel="mean forecast", ylabel="rate of the event")
    figure.legend(loc="outside lower center", ncols=3)
