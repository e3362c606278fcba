"""A two-way tipping-point grid."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle
from rich.cells import cell_len

from safeprob_cli.report.blocks import HeatMap
from safeprob_cli.report.charts.style import BLUE, DIM, INK, LABEL_CELLS, ORANGE, wrapped
from safeprob_cli.report.escaping import visible

_WIDTH, _GRID_WIDTH, _GRID_HEIGHT, _FRAME_HEIGHT = 7.2, 6.2, 5.0, 1.3
_ROW_HEIGHT, _DIGIT_WIDTH = 0.36, 0.075
"""In inches."""
_PALEST, _DEEPEST = 0.1, 0.5
"""Opacities, under which a cell's number stays legible in both themes."""
_COLOURS = {True: BLUE, False: ORANGE, None: DIM}
_ORIGIN: dict[str, Any] = {"facecolor": "none", "edgecolor": INK, "linestyle": ":", "linewidth": 1.3}


def draw_heat_map(figure: Figure, chart: HeatMap) -> None:
    """A cell's hue says whether the claim holds, and its depth how large the value is. Its centre is (column, row)."""
    row_count, column_count = len(chart.y_ticks), len(chart.x_ticks)
    grid_height = min(_ROW_HEIGHT * row_count, _GRID_HEIGHT)
    figure.set_size_inches(_WIDTH, _FRAME_HEIGHT + max(grid_height, 1.0))
    axes = figure.add_subplot()
    cell_width, cell_height = _GRID_WIDTH / column_count, grid_height / row_count

    _draw_cells(axes, chart)
    if cell_height >= 0.18:
        _write_values(axes, chart, int(cell_width / _DIGIT_WIDTH))
    borders = _tipping_line(chart.holds)
    axes.add_collection(LineCollection(borders, colors=INK, linewidths=2.2, capstyle="projecting", zorder=3))
    if chart.origin:
        row, column = chart.origin
        axes.add_patch(Rectangle((column - 0.45, row - 0.4), 0.9, 0.8, **_ORIGIN))

    tick_width = 0.1 * (1 + max(map(cell_len, chart.x_ticks)))
    columns = range(0, column_count, math.ceil(tick_width / cell_width))
    rows = range(0, row_count, math.ceil(0.18 / cell_height))
    axes.set_xticks(columns, [visible(chart.x_ticks[column]) for column in columns])
    axes.set_yticks(rows, [visible(chart.y_ticks[row]) for row in rows])
    axes.set(xlim=(-0.5, column_count - 0.5), ylim=(-0.5, row_count - 0.5))
    axes.set_xlabel(wrapped(chart.x_label, LABEL_CELLS + 20))
    axes.set_ylabel(wrapped(chart.y_label, max(16, int(12 * grid_height))))
    _draw_legend(figure, chart, tips=bool(borders))


def _draw_cells(axes: Axes, chart: HeatMap) -> None:
    finite = [value for row in chart.values for value in row if value is not None and math.isfinite(value)]
    low, high = min(finite, default=0.0), max(finite, default=0.0)
    colours = []
    for values, verdicts in zip(chart.values, chart.holds, strict=True):
        shares = [0.0 if value is None or low == high else (value - low) / (high - low) for value in values]
        opacities = np.interp(shares, (0, 1), (_PALEST, _DEEPEST))
        colours.append([to_rgba(_COLOURS[holds], opacity) for holds, opacity in zip(verdicts, opacities, strict=True)])
    axes.pcolormesh(np.array(colours), shading="nearest", linewidth=0, antialiased=False)


def _write_values(axes: Axes, chart: HeatMap, room: int) -> None:
    """With the same decimals in each cell, which give the largest value three digits, if they fit in `room`."""
    sizes = [abs(value) for row in chart.values for value in row if value and math.isfinite(value)]
    decimals = max(0, 2 - math.floor(math.log10(max(sizes, default=1))))
    texts = {}
    for row, values in enumerate(chart.values):
        for column, value in enumerate(values):
            texts[column, row] = "-" if value is None else f"{value:z.{decimals}f}"
    if max(map(len, texts.values())) <= room:
        for (column, row), text in texts.items():
            axes.text(column, row, text, ha="center", va="center", fontsize=8, in_layout=False)


def _tipping_line(holds: Sequence[Sequence[bool | None]]) -> list[list[tuple[float, float]]]:
    """The borders between a cell in which the claim holds and one in which it does not. Nothing is interpolated."""
    borders = []
    for row, column in product(range(len(holds)), range(len(holds[0]))):
        here = bool(holds[row][column])
        left, bottom = column - 0.5, row - 0.5
        if column > 0 and here != bool(holds[row][column - 1]):
            borders.append([(left, bottom), (left, bottom + 1)])
        if row > 0 and here != bool(holds[row - 1][column]):
            borders.append([(left, bottom), (left + 1, bottom)])
    return borders


def _draw_legend(figure: Figure, chart: HeatMap, tips: bool) -> None:
    verdicts = {holds for row in chart.holds for holds in row}
    handles: list[Patch | Line2D] = []
    if verdicts != {None}:
        for holds, name in ((True, "holds"), (False, "does not hold"), (None, "undecided")):
            if holds in verdicts:
                handles.append(Patch(color=_COLOURS[holds], alpha=0.35, linewidth=0, label=name))
    if tips:
        handles.append(Line2D([], [], color=INK, linewidth=2.2, label="where it tips"))
    if chart.origin:
        handles.append(Patch(label="missing at random", **_ORIGIN))
    if handles:
        figure.legend(handles=handles, loc="outside lower center", ncols=len(handles), fontsize=9.5)
