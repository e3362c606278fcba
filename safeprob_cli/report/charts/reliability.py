"""A reliability diagram: the rate of an event against its forecast."""

from matplotlib.figure import Figure

from safeprob_cli.report.blocks import Reliability
from safeprob_cli.report.charts.style import BLUE, DIM, GOOD, WIDTH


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
