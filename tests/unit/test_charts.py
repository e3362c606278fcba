"""What the charts draw."""

from math import inf

import pytest
from matplotlib.figure import Figure

from safeprob_cli.report.blocks import Bar, Digraph, ForestPlot, ForestRow, HeatMap, IntervalChart, LineChart, Span
from safeprob_cli.report.charts.digraph import draw_digraph
from safeprob_cli.report.charts.forest import draw_forest
from safeprob_cli.report.charts.heat_map import draw_heat_map
from safeprob_cli.report.escaping import visible
from safeprob_cli.report.formats import html, markdown, text
from tests.support.pages import Page, rendered

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
LINE = LineChart("title", "x", "y", [("line", [(0, 0), (1, 1)])])


def drawn(draw, chart):
    figure = Figure()
    draw(figure, chart)
    return figure.axes


def test_labels_stay_text():
    labels = ["<script>", '"><img src=x>', "$\\frac{$", "\x1b[31m", "日本語 🎲"]
    charts = [
        IntervalChart(labels[1], [(label, Bar(0, 0.5, None)) for label in labels]),
        LineChart("", "x", "y", [(label, [(0, 0), (1, 1)]) for label in labels], marks=[("<b>$^$", 0.5)]),
        ForestPlot("", [ForestRow(label, label, (0, 1), verdict=Span(label)) for label in labels]),
        HeatMap("", "x", "y", ["a"], labels, [[1.0]] * 5, [[True]] * 5),
        Digraph("", labels, [(labels[0], labels[1])]),
    ]
    for chart in charts:
        page = Page(rendered(html, chart))
        assert set(map(visible, labels)) <= set(page.texts)
        assert page.tags.isdisjoint({"script", "img", "b", "image"})
        assert next(attributes for tag, attributes in page.elements if tag == "svg")["aria-label"] == chart.title


def test_only_html_has_charts():
    for module in (text, markdown):
        assert rendered(module, LINE) == rendered(module)


@pytest.mark.parametrize(("everything", "count"), [(False, 2), (True, 3)])
def test_plots_past_the_limit_are_left_out(everything, count, monkeypatch):
    monkeypatch.setattr(html, "MAX_PLOTS", 2)
    output = rendered(html, LINE, LINE, LINE, everything=everything)
    assert output.count("<svg") == count
    assert ("plots are drawn" in output) is not everything


def test_a_forest_has_an_axis_for_each_scale_and_arrows_for_infinite_ends():
    rows = [
        ForestRow("a", "mean", (-inf, 2), thresholds=[30]),
        ForestRow("b", "ratio", (0, 4), (0, inf), at_random=2, log=True),
        ForestRow("c", "mean", (1, 3), (-5, 6)),
        ForestRow("d", "nothing finite", (-inf, inf)),
    ]
    means, ratios, _ = panels = drawn(draw_forest, ForestPlot("", rows))
    assert [label.get_text() for label in means.texts] == ["a", "c"]
    assert -10 < means.get_xlim()[0] < -5 and 30 < means.get_xlim()[1] < 35
    assert (means.get_xscale(), ratios.get_xscale()) == ("linear", "log")
    arrows = [[line.get_marker() for line in axes.lines if line.get_marker() in ("<", ">")] for axes in panels]
    assert arrows == [["<"], ["<", ">", "<"], ["<", ">"]]


def test_the_tipping_line_parts_what_holds_from_all_else():
    holds = [[True, False], [True, True], [None, True]]
    chart = HeatMap("", "x", "y", ["0", "1"], ["0", "1", "2"], [[1.0, -inf], [2.0, 3.0], [None, 4.0]], holds)
    (axes,) = drawn(draw_heat_map, chart)
    middles = {tuple(segment.mean(axis=0)) for segment in axes.collections[-1].get_segments()}
    assert middles == {(0.5, 0), (1, 0.5), (0, 1.5), (0.5, 2)}
    assert [label.get_text() for label in axes.texts] == ["1.00", "-inf", "2.00", "3.00", "-", "4.00"]


def test_causes_stand_above_effects_and_arrows_bend_around_nodes():
    (axes,) = drawn(draw_digraph, Digraph("", ["c", "b", "a"], [("a", "b"), ("b", "c"), ("a", "c")]))
    heights = {label.get_text(): label.get_position()[1] for label in axes.texts}
    assert heights["a"] > heights["b"] > heights["c"]
    assert [arrow.get_connectionstyle().rad != 0 for arrow in axes.patches] == [False, False, True]
