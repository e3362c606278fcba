"""From a chart to an SVG element that can stand inside a page."""

import io
import re
from collections.abc import Callable
from typing import Any
from xml.etree import ElementTree

import matplotlib
from matplotlib.figure import Figure

from safeprob_cli.report.blocks import Chart, Digraph, ForestPlot, HeatMap, IntervalChart, LineChart, Reliability
from safeprob_cli.report.charts.digraph import draw_digraph
from safeprob_cli.report.charts.forest import draw_forest
from safeprob_cli.report.charts.heat_map import draw_heat_map
from safeprob_cli.report.charts.intervals import draw_intervals, draw_reliability
from safeprob_cli.report.charts.lines import draw_lines
from safeprob_cli.report.charts.style import HEIGHT, SETTINGS, VARIABLES, WIDTH
from safeprob_cli.report.escaping import visible

_DRAWERS: dict[type, Callable[[Figure, Any], None]] = {
    IntervalChart: draw_intervals,
    LineChart: draw_lines,
    ForestPlot: draw_forest,
    HeatMap: draw_heat_map,
    Reliability: draw_reliability,
    Digraph: draw_digraph,
}
_REMS_PER_INCH = 6
"""At which a figure's text is a little smaller than the page's."""
_LEAST_SCALE = 0.7
"""On a narrow screen a figure shrinks this far, and then scrolls."""


def svg(chart: Chart, name: str) -> str:
    drawing = io.StringIO()
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update({**SETTINGS, "svg.hashsalt": name})
        figure = Figure((WIDTH, HEIGHT), layout="constrained")
        _DRAWERS[type(chart)](figure, chart)
        figure.savefig(drawing, format="svg")

    root = _for_inlining(drawing.getvalue(), name)
    width = figure.get_figwidth() * _REMS_PER_INCH
    root.attrib = {
        "viewBox": root.attrib["viewBox"],
        "role": "img",
        "aria-label": visible(chart.title),
        "style": f"width:{width:.1f}rem;min-width:{width * _LEAST_SCALE:.1f}rem",
    }
    return ElementTree.tostring(root, encoding="unicode")


def _for_inlining(drawing: str, name: str) -> ElementTree.Element:
    """Without its date, its namespaces and its style sheet, which would apply to the whole page."""
    root = ElementTree.fromstring(drawing)
    for element in root.iter():
        element.tag = _local_name(element.tag)
        attributes = {_local_name(key): value for key, value in element.items()}
        element.attrib = {key: _page_value(key, value, name) for key, value in attributes.items()}
    for element in list(root.iter()):
        element[:] = [child for child in element if child.tag not in ("metadata", "style")]
        element.tail = None
        if element.tag != "text":
            element.text = None
    return root


def _local_name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _page_value(key: str, value: str, name: str) -> str:
    """An attribute with ids that are this figure's own, and with the page's colours."""
    if key == "id":
        return f"{name}-{value}"
    if key in ("href", "clip-path"):
        return value.replace("#", f"#{name}-")
    return re.sub("#[0-9]{6}", lambda match: VARIABLES.get(match[0], match[0]), value)
