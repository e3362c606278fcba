"""A small directed graph, with causes above their effects."""

import graphlib
from itertools import pairwise
from statistics import fmean

from matplotlib.figure import Figure
from matplotlib.patches import FancyArrowPatch
from rich.cells import cell_len

from safeprob_cli.report.blocks import Digraph
from safeprob_cli.report.charts.style import DIM, INK, ORANGE, PAPER, WIDTH, text_height, wrapped

_NODE_CELLS = 14
_CELL_WIDTH, _NODE_GAP, _LAYER_GAP = 0.095, 0.45, 0.75
"""In inches."""
_BENDS = (0.0, 0.25, -0.25, 0.45, -0.45, 0.7, -0.7, 1.0, -1.0)
"""The curvatures that an arrow tries in turn, as Matplotlib's `arc3` takes them."""

Point = complex
"""A place in the figure, in inches from its bottom left."""


def draw_digraph(figure: Figure, chart: Digraph) -> None:
    labels = {node: wrapped(node, _NODE_CELLS) for node in chart.nodes}
    layers = _layers(chart)
    node_width = _CELL_WIDTH * max(cell_len(line) for label in labels.values() for line in label.split("\n"))
    node_height = max(map(text_height, labels.values()))
    width = max(WIDTH, (node_width + _NODE_GAP) * max(map(len, layers)))
    layer_height = node_height + _LAYER_GAP
    height = layer_height * len(layers)
    figure.set_layout_engine("none")
    figure.set_size_inches(width, height)
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(0, height))
    axes.set_axis_off()

    places, boxes = {}, {}
    for depth, layer in enumerate(layers):
        for index, node in enumerate(layer):
            x = width * (index + 0.5) / len(layer)
            y = height - layer_height * (depth + 0.5)
            places[node] = Point(x, y)
            text = axes.text(x, y, labels[node], ha="center", va="center", bbox=_outline(chart, node))
            boxes[node] = text.get_bbox_patch()
    figure.draw_without_rendering()  # Gives the boxes their sizes, at which the arrows stop.

    highlighted = {frozenset(step) for step in pairwise(chart.path)}
    clearance = Point(node_width / 2 + 0.12, node_height / 2 + 0.14)
    for cause, effect in chart.edges:
        start, end = places[cause], places[effect]
        others = [place for node, place in places.items() if node not in (cause, effect)]
        bend = min(_BENDS, key=lambda bend: _nodes_crossed(start, end, bend, others, clearance))
        on_path = {cause, effect} in highlighted
        arrow = FancyArrowPatch(
            (start.real, start.imag),
            (end.real, end.imag),
            patchA=boxes[cause],
            patchB=boxes[effect],
            connectionstyle=f"arc3,rad={bend}",
            arrowstyle="-|>",
            mutation_scale=13,
            color=ORANGE if on_path else DIM,
            linewidth=2.2 if on_path else 1.1,
        )
        axes.add_patch(arrow)


def _outline(chart: Digraph, node: str) -> dict[str, str]:
    return {
        "boxstyle": "square,pad=0.4" if node in chart.boxed else "round,pad=0.4,rounding_size=0.8",
        "linestyle": "--" if node in chart.dashed else "-",
        "edgecolor": ORANGE if node in chart.path else INK,
        "facecolor": PAPER,
    }


def _layers(chart: Digraph) -> list[list[str]]:
    """The nodes from the top down. In a layer they stand in the order of their causes' mean places."""
    causes = {node: [cause for cause, effect in chart.edges if effect == node] for node in chart.nodes}
    graph = graphlib.TopologicalSorter(causes)
    graph.prepare()
    across: dict[str, float] = {}

    def barycentre(node: str) -> float:
        return fmean([across[cause] for cause in causes[node]] or [0.5])

    layers = []
    while ready := graph.get_ready():
        graph.done(*ready)
        layer = sorted(sorted(ready, key=list(causes).index), key=barycentre)
        across |= {node: (index + 0.5) / len(layer) for index, node in enumerate(layer)}
        layers.append(layer)
    return layers


def _nodes_crossed(start: Point, end: Point, bend: float, nodes: list[Point], clearance: Point) -> int:
    """How many nodes an arrow would pass behind, and so seem to touch. `arc3` is a quadratic Bézier curve."""
    control = (start + end) / 2 - 1j * bend * (end - start)
    steps = [step / 30 for step in range(31)]
    curve = [(1 - t) ** 2 * start + 2 * t * (1 - t) * control + t**2 * end for t in steps]

    def is_crossed(node: Point) -> bool:
        offsets = (point - node for point in curve)
        return any(abs(offset.real) < clearance.real and abs(offset.imag) < clearance.imag for offset in offsets)

    return sum(map(is_crossed, nodes))
