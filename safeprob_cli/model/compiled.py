"""A compiled spec about outcomes: its symbolic statements, its data, and the problem over all its variables."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import AnyVariable, Declared
from safeprob_cli.model.forecasts import Forecasts
from safeprob_cli.model.missingness import Dropouts, NamedAssumptions
from safeprob_cli.model.problem import Problem
from safeprob_cli.model.statements import Statement


class CompiledSpec(NamedTuple):
    name: str
    variables: tuple[Declared, ...]
    assumptions: tuple[Statement, ...]
    claims: tuple[Statement, ...]
    bias: Fraction | None
    """None for no limit."""
    confidence: Fraction | None
    cases: Cases | None
    """The data file, if there is one."""
    adjust: tuple[AnyVariable, ...] | None
    """None where the spec leaves it out, and so has not said what "at random" conditions on."""
    data_alone: bool
    """Whether there is a data file and the marginal is unknown, so that a claim needs only its own variables."""
    judges_updates: bool
    """False for a spec with claims and no `tasks`, `updates` or `expect`."""
    gates_decisions: bool
    """Whether some decision has an `expect`."""
    whole_problem: Callable[[], Problem]
    """The problem over the grid of all declared variables, built on first use.

    Raises InputError where there is no such grid: a variable is numeric, or the outcomes or cells are too many.
    """
    forecasts: Forecasts | None = None
    """The whole problem knows nothing of these."""
    any_looks: bool = False
    """Whether confidence limits must hold at every size of a growing sample."""
    dropouts: Dropouts | None = None
    named: NamedAssumptions | None = None
    """None without a graph, an independence, error rates or a derived variable's column.

    A spec that has them has no whole problem, and it may have no `cases`.
    """
