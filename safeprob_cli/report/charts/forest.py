"""A forest plot: a row for each claim or group, and a panel with its own axis for each scale."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import ScaledTranslation

from safeprob_cli.report.blocks import ForestPlot, ForestRow
from safeprob_cli.report.charts.style import (
    BAD,
    BLUE,
    DIM,
    GOOD,
    INK,
    ORANGE,
    PAPER,
    WARN,
    text_height,
    use_log_scale,
    wrapped,
)
from safeprob_cli.report.escaping import visible

_WIDTH, _LABELS_WIDTH, _VERDICTS_WIDTH = 8.6, 2.7, 1.0
_ROW_PADDING, _AXIS_HEIGHT, _LEGEND_HEIGHT = 0.19, 0.5, 0.35
"""In inches."""
_LABEL_CELLS, _SCALE_CELLS = 30, 60
_MARGIN = 0.07
"""The share of an axis's span that is added on each side, into which only an infinite end reaches."""
_TONES = {"good": GOOD, "bad": BAD, "warn": WARN}

_BOUNDS: dict[str, Any] = {"color": BLUE, "linewidth": 7, "solid_capstyle": "butt"}
_LIMITS: dict[str, Any] = {"color": BLUE, "linewidth": 1.3}
_AT_RANDOM: dict[str, Any] = {"marker": "o", "color": ORANGE, "markeredgecolor": PAPER, "markersize": 7, "ls": ""}
_COMPLETE_CASES: dict[str, Any] = {"marker": "^", "color": INK, "markersize": 4.5, "ls": ""}
_THRESHOLD: dict[str, Any] = {"color": INK, "linewidth": 1.1, "linestyle": (0, (2, 1.3))}


def draw_forest(figure: Figure, chart: ForestPlot) -> None:
    """Panels are placed by hand, so that their edges line up and a row has the same height in each."""
    panels: dict[str, list[ForestRow]] = {}
    for row in chart.rows:
        panels.setdefault(row.scale, []).append(row)
    panel_heights = {scale: sum(map(_row_height, rows)) for scale, rows in panels.items()}
    axis_heights = {scale: _AXIS_HEIGHT + text_height(wrapped(scale, _SCALE_CELLS)) for scale in panels}
    height = sum(panel_heights.values()) + sum(axis_heights.values()) + _LEGEND_HEIGHT
    figure.set_layout_engine("none")
    figure.set_size_inches(_WIDTH, height)

    left = _LABELS_WIDTH / _WIDTH
    width = 1 - (_LABELS_WIDTH + _VERDICTS_WIDTH) / _WIDTH
    top = height
    for scale, rows in panels.items():
        bottom = top - panel_heights[scale]
        axes = figure.add_axes((left, bottom / height, width, panel_heights[scale] / height))
        _draw_panel(figure, axes, rows)
        top = bottom - axis_heights[scale]
    _draw_legend(figure, chart)


def _row_height(row: ForestRow) -> float:
    return text_height(wrapped(row.label, _LABEL_CELLS)) + _ROW_PADDING


def _draw_panel(figure: Figure, axes: Axes, rows: Sequence[ForestRow]) -> None:
    """The vertical scale is in inches from the top."""
    _set_scale(axes, rows)
    at_margin = axes.get_yaxis_transform() + ScaledTranslation(-_LABELS_WIDTH, 0, figure.dpi_scale_trans)
    top = 0.0
    for row in rows:
        bottom = top + _row_height(row)
        middle = (top + bottom) / 2
        axes.text(0, middle, wrapped(row.label, _LABEL_CELLS), transform=at_margin, va="center")
        if row.verdict:
            colour = _TONES.get(row.verdict.tone, DIM)
            verdict = visible(row.verdict.text)
            axes.text(1.03, middle, verdict, transform=axes.get_yaxis_transform(), va="center", color=colour)
        _draw_row(axes, row, middle)
        for threshold in row.thresholds:
            axes.plot([_on_axis(axes, threshold)] * 2, [top, bottom], **_THRESHOLD)
        top = bottom
    axes.set(ylim=(top, 0), yticks=[], xlabel=wrapped(rows[0].scale, _SCALE_CELLS))
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def _set_scale(axes: Axes, rows: Sequence[ForestRow]) -> None:
    """Make the axis span every finite number of these rows. A ratio of 0 is infinitely far on a log scale."""
    is_log = rows[0].log
    positions = []
    for row in rows:
        for value in (*row.bounds, *(row.limits or ()), row.at_random, row.complete_cases, *row.thresholds):
            if value is not None and math.isfinite(value) and (value > 0 or not is_log):
                positions.append(math.log(value) if is_log else value)
    low = min(positions, default=0.0)
    high = max(positions, default=0.0)
    margin = _MARGIN * (high - low) if high > low else abs(high) / 2 or 1.0
    if is_log:
        axes.set_xlim(math.exp(max(low - margin, -700)), math.exp(min(high + margin, 700)))  # As floats allow.
        use_log_scale(axes)
    else:
        axes.set_xlim(low - margin, high + margin)
        axes.locator_params(axis="x", nbins=6)


def _on_axis(axes: Axes, value: float) -> float:
    left, right = axes.get_xlim()
    return min(max(value, left), right)


def _draw_row(axes: Axes, row: ForestRow, y: float) -> None:
    if row.limits:
        _draw_interval(axes, row.limits, y, _LIMITS, cap=6)
    _draw_interval(axes, row.bounds, y, _BOUNDS, cap=11)
    if row.at_random is not None:
        axes.plot(_on_axis(axes, row.at_random), y, clip_on=False, **_AT_RANDOM)
    if row.complete_cases is not None:  # Below the bar, as the two figures are often close.
        axes.plot(_on_axis(axes, row.complete_cases), y + 0.11, clip_on=False, **_COMPLETE_CASES)


def _draw_interval(axes: Axes, ends: tuple[float, float], y: float, style: dict[str, Any], cap: float) -> None:
    """An end is a cap of so many points, or an arrow if it lies off the axis."""
    axes.plot([_on_axis(axes, end) for end in ends], [y, y], **style)
    for end in ends:
        shown = _on_axis(axes, end)
        if shown == end:
            axes.plot(shown, y, marker="|", color=BLUE, markersize=cap, markeredgewidth=1.3)
        else:
            axes.plot(shown, y, marker="<" if end < shown else ">", color=BLUE, markersize=cap, clip_on=False)


def _draw_legend(figure: Figure, chart: ForestPlot) -> None:
    """Of the marks that some row has."""
    rows = chart.rows
    marks = [
        ("bounds", _BOUNDS, True),
        (visible(chart.limits), _LIMITS, any(row.limits for row in rows)),
        ("missing at random", _AT_RANDOM, any(row.at_random is not None for row in rows)),
        ("complete cases", _COMPLETE_CASES, any(row.complete_cases is not None for row in rows)),
        ("threshold", _THRESHOLD, any(row.thresholds for row in rows)),
    ]
    handles = [Line2D([], [], label=name, **style) for name, style, is_used in marks if is_used]
    figure.legend(handles=handles, loc="lower center", ncols=len(handles), fontsize=9.5)
