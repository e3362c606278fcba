"""A valid spec about outcomes in, a CompiledSpec out.

Variables, data and statements come first, and need no grid. The problem over the grid of all variables is built at
once if some section needs it. Otherwise it waits until a command asks, so that a data file may have many columns.
"""

import functools
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from safeprob_cli.compile.combinations import check_beside_named, check_keys_about_gaps, keys_that_need_grid
from safeprob_cli.compile.derived import check_partitions, read_derived
from safeprob_cli.compile.events import ABOUT_REPORTS_AND_TASKS, EventReader
from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.marginal import read_network
from safeprob_cli.compile.missingness import (
    check_follows_dropouts,
    check_standardised,
    read_dropouts,
    read_named_assumptions,
)
from safeprob_cli.compile.outcomes import VariableTable, read_outcomes
from safeprob_cli.compile.problem import Ingredients, lay_out, open_scope, with_statements
from safeprob_cli.compile.selectors import bias_of
from safeprob_cli.compile.statements import StatementReader
from safeprob_cli.errors import Faults, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.data import TableSource
from safeprob_cli.model.events import AnyVariable, Asked, Declared, Numeric, Reported
from safeprob_cli.model.problem import Problem
from safeprob_cli.spec.reading import ValidParts
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.outcomes import MarginalNetwork, NumericEntry
from safeprob_cli.spec.sections.top import Spec


def compile_spec(parts: ValidParts, name: str, folder: Path, data: TableSource | None, faults: Faults) -> CompiledSpec:
    """Files are relative to `folder`, and `data` replaces `observed.file`. Raises `faults` with those found here."""
    parts = _with_marginal_checked(parts, faults)
    ingredients = _read_ingredients(parts, name, folder, data, faults)
    variables, forecasts = ingredients.variables, None
    has_forecasts = parts.spec.has_forecasts
    if has_forecasts:
        from safeprob_cli.compile.forecasts import read_forecasts, without_forecasts

        with faults.catch():
            parts.need("observed", "tolerance", "tasks")
            forecasts = read_forecasts(parts.spec, variables)
        parts = parts._replace(spec=without_forecasts(parts.spec), has_forecasts=True)
        ingredients = ingredients._replace(parts=parts)
    spec = parts.spec
    data_alone = isinstance(spec.observed, ObservedFile) and spec.marginal == "unknown"
    needed_by = next(keys_that_need_grid(spec), None) if data_alone else None
    named, may_be_named = None, True
    with faults.catch():
        check_keys_about_gaps(parts)
        parts.need("missingness")
        named = read_named_assumptions(spec, variables)
        may_be_named = named is not None
        if named is not None:
            check_beside_named(parts, named)

    scope, problem = None, None
    has_numbers = any(isinstance(variable, Numeric) for variable in variables.declared)
    lost_updates = has_numbers and "updates" in parts.faulty  # They may be forecasts, which need no grid.
    with faults.catch():
        if may_be_named or "observed" in parts.faulty or (data_alone and needed_by is None) or lost_updates:
            check_partitions(variables)
        else:
            scope = open_scope(ingredients, needed_by)
            problem = lay_out(ingredients, scope, faults)
    columns = spec.observed.columns if isinstance(spec.observed, ObservedFile) else {}
    binned = [typed for typed, column in columns.items() if column.bins]
    reader = StatementReader(EventReader(variables, ABOUT_REPORTS_AND_TASKS, scope), binned)
    with faults.catch():
        assumptions = reader.assumptions(spec.assume)
    with faults.catch():
        claims = reader.claims(spec.claims)
    with faults.catch():
        adjust = _adjust(spec, variables)
    with faults.catch():
        dropouts = read_dropouts(spec, variables, ingredients.cases)
    faults.settle()
    for claim in claims:
        from_file = ingredients.cases if data_alone and not claim.mentions(Reported, Asked) else None
        with faults.catch():
            if claim.standardise:
                check_standardised(claim, from_file)
            if dropouts is not None and from_file is not None:
                check_follows_dropouts(claim, dropouts, from_file)
    faults.settle()

    @functools.cache
    def whole_problem() -> Problem:
        if forecasts is not None and scope is None and data_alone:
            message = "a `forecast` serves `safeprob check` and `safeprob decide` alone"
            raise refuse(message, forecasts.forecasts[0].path, on_key=True)
        if named is not None:
            message = "this key serves claims alone, so the spec has no updates, tasks or decisions"
            raise refuse(message, named.path, on_key=True)
        grid = scope or open_scope(ingredients, None)
        with Faults() as late_faults:
            laid_out = problem or lay_out(ingredients, grid, late_faults)
        return with_statements(need(laid_out), grid, assumptions, claims)

    if scope is not None:
        whole_problem()
    states_bias = not isinstance(spec.message_selector, str) and spec.message_selector.has("bias")
    bias = bias_of(spec.message_selector) if states_bias or dropouts is None else Fraction(1)
    return CompiledSpec(
        name=name,
        variables=variables.declared,
        assumptions=assumptions,
        claims=claims,
        bias=bias,
        confidence=spec.confidence,
        cases=ingredients.cases,
        adjust=adjust,
        data_alone=data_alone,
        judges_updates=not (spec.claims or has_forecasts) or bool(spec.tasks or spec.updates or spec.expect),
        gates_decisions=any(decision.expect for decision in spec.decisions.values()),
        whole_problem=whole_problem,
        forecasts=forecasts,
        any_looks=spec.observed is not None and spec.observed.looks == "any",
        dropouts=dropouts,
        named=named,
    )


def _with_marginal_checked(parts: ValidParts, faults: Faults) -> ValidParts:
    """`marginal` may be left out only where data or assumptions say something of it."""
    spec = parts.spec
    excuses = {"observed", "assume", "missingness"}
    if spec.has("marginal") or any(getattr(spec, key) for key in excuses) or parts.faulty & {"marginal", *excuses}:
        return parts
    if isinstance(spec.outcomes, dict) and any(isinstance(entry, NumericEntry) for entry in spec.outcomes.values()):
        return parts  # What it lacks is a data file, which has its own error.
    hint = "write `marginal: uniform`, or give a table"
    faults.add(refuse("the key 'marginal' is missing", (), hint))
    return parts._replace(faulty=parts.faulty | {"marginal"})


def _read_ingredients(
    parts: ValidParts, name: str, folder: Path, data: TableSource | None, faults: Faults
) -> Ingredients:
    """Nothing else can be read without the declared variables, so a fault in them is raised at once."""
    spec = parts.spec
    declared: Sequence[Declared]
    network_marginal = None
    if isinstance(spec.marginal, MarginalNetwork):
        declared, network_marginal = read_network(spec.outcomes, spec.marginal, folder)
    else:
        declared = read_outcomes(spec.outcomes)
    _check_numbers_have_data(parts, declared)
    variables = VariableTable(declared)
    with faults.catch():
        read_derived(variables, spec.derived)
    cases = None
    if isinstance(spec.observed, ObservedFile):
        from safeprob_cli.compile.readings import read_observed_cases

        with faults.catch():
            cases = read_observed_cases(spec, variables, folder, data)
    return Ingredients(name, parts, folder, variables, cases, network_marginal)


def _check_numbers_have_data(parts: ValidParts, declared: Sequence[Declared]) -> None:
    spec = parts.spec
    number = next((variable for variable in declared if isinstance(variable, Numeric)), None)
    if number is None or spec.missingness or parts.faulty & {"observed", "missingness"}:
        return
    if not isinstance(spec.observed, ObservedFile):
        hint = "name the file under `observed`, or list the values, such as 1..6"
        raise refuse("a variable with a `range` needs a data file", ("outcomes", number.name), hint)
    if spec.marginal != "unknown":
        message = f"the marginal must be unknown, as {cite(number.name)} is a number"
        raise refuse(message, ("marginal",), "leave it out, and say what is known under `assume`", on_key=True)


def _adjust(spec: Spec, variables: VariableTable) -> tuple[AnyVariable, ...] | None:
    if not isinstance(spec.observed, ObservedFile) or spec.observed.adjust is None:
        return None
    path = ("observed", "adjust")
    if spec.marginal != "unknown":
        hint = "a marginal ties all the variables together; leave out one of the two keys"
        raise refuse("`adjust` needs the marginal to be unknown", path, hint, on_key=True)
    return tuple(variables.find_all(spec.observed.adjust, path))
