"""Charts drawn by Matplotlib, as SVG to put inside a page.

A figure is about as wide as a phone, so that its text stays legible there. Text stays text, for the browser's fonts
to draw, and colours are the stylesheet's variables, so that they follow its light and dark themes.
"""

import io
import re
import textwrap
import warnings
from collections.abc import Sequence
from itertools import cycle, product
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, StrMethodFormatter
from rich.cells import cell_len

from safeprob_cli.report.blocks import IntervalChart, LineChart
from safeprob_cli.report.escaping import visible

_WIDTH, _HEIGHT, _ROW, _LINE = 4.8, 2.9, 0.24, 0.175
"""In inches."""
_LABEL_CELLS, _KEY_CELLS = 50, 20
_LABEL_LINES = 8
"""A longer label loses its middle, as its end is often what tells it from the next."""
_DENSE = 300
"""A line with more points than this is drawn thin."""

_VARIABLES = {
    f"#0000{number:02}": f"var(--{name})"
    for number, name in enumerate(("ink", "dim", "rule", "line1", "line2", "line3", "line4"), 1)
}
"""Matplotlib takes only real colours, so these stand in for the variables while it draws."""
_INK, _DIM, _RULE, *_LINES = _VARIABLES
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "text.color": _INK,
    "font.size": 10.5,
    "figure.facecolor": "none",
    "axes.facecolor": "none",
    "axes.edgecolor": _DIM,
    "axes.labelcolor": _DIM,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": _DIM,
    "ytick.color": _DIM,
    "grid.color": _RULE,
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 1.5,
    "legend.columnspacing": 1.2,
    "legend.handletextpad": 0.5,
}


def svg(chart: IntervalChart | LineChart, name: str) -> str:
    """Every id in it starts with `name`. The user's own Matplotlib settings have no effect."""
    out = io.StringIO()
    with matplotlib.rc_context(), warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # Of glyphs that only the browser's fonts need to have.
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**_STYLE, "svg.hashsalt": name})
        figure = Figure((_WIDTH, _HEIGHT), layout="constrained")
        axes = figure.add_subplot()
        if isinstance(chart, IntervalChart):
            _intervals(figure, axes, chart)
        else:
            _lines(figure, axes, chart)
        figure.savefig(out, format="svg")
    return _inline(out.getvalue(), name, chart.title)


def _label(text: str, cells: int) -> str:
    """Wrapped, and by choice before the condition."""
    text = visible(text)
    if cell_len(text) <= cells:
        return text
    width = cells * len(text) // cell_len(text)
    parts = re.split(" (?=given )", text, maxsplit=1)
    lines = [line for part in parts for line in textwrap.wrap(part, width, break_on_hyphens=False)]
    if len(lines) > _LABEL_LINES:
        lines[_LABEL_LINES // 2 - 1 : -_LABEL_LINES // 2] = ["…"]
    return "\n".join(lines)


def _intervals(figure: Figure, axes: Axes, chart: IntervalChart) -> None:
    """Each label stands above its bar. The vertical scale is in inches."""
    rows, depth, bars = [], 0.0, [bar for _, bar in chart.rows]
    for name, _ in chart.rows:
        label = _label(name, _LABEL_CELLS)
        depth += _ROW + _LINE * (label.count("\n") + 1)
        axes.text(0, depth - 0.08, label, va="bottom", clip_on=True, in_layout=False)
        rows.append(depth)
    figure.set_figheight(0.7 + depth)
    lower, upper = [bar.lower for bar in bars], [bar.upper for bar in bars]
    truth = axes.hlines(rows, lower, upper, color=_LINES[0], linewidth=5)
    axes.plot([*lower, *upper], [*rows, *rows], "|", color=_LINES[0], markersize=10, markeredgewidth=1.5)
    points = [float("nan") if bar.point is None else bar.point for bar in bars]
    (said,) = axes.plot(points, rows, "o", color=_LINES[1])
    axes.set(xlim=(-0.02, 1.02), ylim=(depth + 0.17, 0.1), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    figure.legend([said, truth], [chart.point, chart.bar], loc="outside lower center", ncols=2)


def _lines(figure: Figure, axes: Axes, chart: LineChart) -> None:
    handles, names = [], []
    series = [([x for x, _ in points], [y for _, y in points]) for _, points in chart.lines]
    styles = cycle(product(("-", "--", ":", "-.", (0, (6, 1, 1, 1, 1, 1))), _LINES))
    for (name, _), (x, y), (dashes, colour) in zip(chart.lines, series, styles, strict=False):
        handles += axes.plot(x, y, color=colour, linestyle=dashes, linewidth=1.0 if len(x) > _DENSE else 1.6)
        names.append(name)
    if len(handles) == 1:  # The title names it.
        handles, names = [], []
    if chart.band:
        axes.fill_between(series[0][0], series[0][1], series[1][1], color=_LINES[0], alpha=0.13, linewidth=0)
    for (name, level), dashes in zip(chart.levels, cycle(("--", ":"))):
        handles.append(axes.axhline(level, color=_INK, linestyle=dashes, linewidth=0.9))
        names.append(name)
    axes.margins(x=0.01)
    if chart.log_x:
        _log_scale(axes)
    _marks(axes, chart.marks)
    axes.set(xlabel=_label(chart.x_label, _LABEL_CELLS), ylabel=_label(chart.y_label, _KEY_CELLS))
    axes.grid(axis="y")
    if handles:
        names = [_label(name, _KEY_CELLS) for name in names]
        columns = 3 if max(map(cell_len, names)) <= 14 else 2
        wrapped = sum(name.count("\n") for name in names)
        figure.set_figheight(_HEIGHT + 0.2 * ((len(names) - 1) // columns + wrapped))
        figure.legend(handles, names, loc="outside lower center", ncols=columns)


def _marks(axes: Axes, marks: Sequence[tuple[str, float]]) -> None:
    """Each is named above the plot. The leftmost name runs to the left, so that two never meet."""
    for index, (name, mark) in enumerate(sorted(marks, key=lambda entry: entry[1])):
        axes.axvline(mark, color=_INK, linestyle=":", linewidth=1.2)
        side = "center" if len(marks) == 1 else "left" if index else "right"
        offset = {"left": 2, "center": 0, "right": -2}[side]
        axes.annotate(
            _label(name, _KEY_CELLS), (mark, 1), (offset, 4), axes.get_xaxis_transform(), "offset points", ha=side
        )


def _log_scale(axes: Axes) -> None:
    """With plain numbers: Matplotlib's own labels are mathtext, which is off."""
    axes.set_xscale("log")
    low, high = axes.get_xlim()
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,), numticks=7))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axes.xaxis.set_minor_locator(NullLocator())


def _inline(drawing: str, name: str, title: str) -> str:
    """Without its date, its namespaces, its fixed size and its style sheet, which would apply to the whole page."""
    root = ElementTree.fromstring(drawing)
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = dict(_attribute(key, value, name) for key, value in element.items())
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]
        element.tail = None
        if element.tag != "text":
            element.text = None
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": visible(title)}
    return ElementTree.tostring(root, encoding="unicode")


def _attribute(key: str, value: str, name: str) -> tuple[str, str]:
    key = key.rpartition("}")[2]
    if key == "id":
        return key, f"{name}-{value}"
    if key in ("href", "clip-path"):
        return key, value.replace("#", f"#{name}-")
    return key, re.sub("#[0-9]{6}", lambda match: _VARIABLES.get(match[0], match[0]), value)
