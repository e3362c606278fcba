"""Charts drawn by Matplotlib, as SVG to put inside a page."""

import logging
import os
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from safeprob_cli.report.blocks import Chart

_drawing = threading.Lock()
"""Matplotlib's settings are those of the whole process."""


def chart_svg(chart: Chart, name: str) -> str:
    """An `<svg>` in which every id starts with `name`. The user's Matplotlib settings have no effect, and stay."""
    with _drawing, _quietly():
        _import_matplotlib()
        from safeprob_cli.report.charts.svg import svg

        return svg(chart, name)


@contextmanager
def _quietly() -> Iterator[None]:
    """Matplotlib remarks on its font cache, its settings, and glyphs that only the browser's fonts need to have."""
    logger = logging.getLogger("matplotlib")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            yield
    finally:
        logger.setLevel(level)


def _import_matplotlib() -> None:
    """The import fails if MPLBACKEND names a backend that is not installed, as a notebook's may. SVG needs none."""
    if "matplotlib" in sys.modules or not os.environ.get("MPLBACKEND"):
        return
    backend = os.environ.pop("MPLBACKEND")
    try:
        import matplotlib
    finally:
        os.environ["MPLBACKEND"] = backend
    with suppress(ValueError):  # For the caller's own plots, as the import would have done.
        matplotlib.rcParams.update({"backend": backend})
