"""A model checker for probability updates.

    from safeprob_cli import check

    report = check("trial.yaml", data=frame)
    assert report.passed, report

The names below are loaded on first use, so that the command line starts quickly.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from safeprob_cli.api.functions import Report, SpecError, check, decide, explain, robust, simulate, sweep

__version__ = "0.3.0"
__all__ = ["Report", "SpecError", "check", "decide", "explain", "robust", "simulate", "sweep"]

if not TYPE_CHECKING:  # A type checker would otherwise accept any name.

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        import random

        state = random.getstate()  # Rich draws a number as it loads, which would shift the caller's seeded draws.
        from safeprob_cli.api import functions

        random.setstate(state)
        globals().update({public: getattr(functions, public) for public in __all__})
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
