"""Proves that complete cases are safe, by d-separation in the missingness graph.

The graph is that of Mohan and Pearl (2021), "Graphical models for processing missing data". No gap causes a value,
and all values may be associated. So a set of values separates the gaps from a claim just where it holds every value
that is an ancestor of those gaps, unless a stated independence cuts the rest off.
"""

from collections.abc import Collection, Iterable, Sequence

from safeprob_cli.claims.complete_cases.gaps import Causes, GapModel, Selection
from safeprob_cli.claims.complete_cases.grid import ValueGrid, touching
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import AnyVariable, Event, declared_behind, variables_of
from safeprob_cli.model.missingness import Independence
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.statements import Contrast, Statement
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Mask

Variables = set[AnyVariable]


def outcome_variables(statement: Statement) -> list[AnyVariable]:
    """Those of the claim's quantity, as against those of `given`."""
    in_events = (variable for event in statement.quantity.events for variable in variables_of(event))
    return list(dict.fromkeys([*statement.quantity.measured, *in_events]))


def prove_safe(model: GapModel, statement: Statement, selection: Selection) -> str | None:
    """Why complete cases are safe, as a clause; None if that is not proved. Raises UndecidedError past a limit."""
    if not selection.required and not selection.inferred:
        return "none of its variables has a gap"
    if not _determine(model.columns, selection.inferred):
        return None  # It rests on a variable without a column, so perhaps no case is complete.
    factors = _factors(model, selection)
    if factors is None:
        return None
    causes = set[AnyVariable]().union(*factors)
    if not causes:
        return "its variables are missing completely at random"

    related = touching(causes, statement.variables)
    layout = _ClaimLayout(statement, ValueGrid([*statement.variables, *related], statement.events, statement.sides))
    if not all(layout.inside(side).any() for side in statement.sides):
        raise UndecidedError("what it is given can never happen")
    names = ", ".join(sorted(cause.name for cause in causes))
    if all(layout.fixed(causes, layout.inside(side)) == causes for side in statement.sides):
        return f"its gaps depend only on what it holds fixed ({names})"
    if all(layout.is_separated(side, causes, model.named.independences) for side in statement.sides):
        return f"among those given, its outcome is independent of what its gaps depend on ({names})"
    if layout.cancels_in_odds_ratio(factors):
        return "each gap depends on the event alone or on the side alone, which cancels in an odds ratio"
    return None


def _factors(model: GapModel, selection: Selection) -> list[Variables] | None:
    """The chance of being complete is a product. Gives the values in each factor, or None if they may be any.

    A gap that a complete case may have or not is summed over, which joins its factor with those of its effects.
    """
    if selection.hangs_on_partial_gaps:
        return None
    nodes: list[tuple[Causes | None, Variables]] = [(causes, set()) for causes in selection.inferred.values()]
    nodes += [(model.causes(chain[0]), {chain[0]}) for chain in model.chains(selection.gaps)]
    factors: list[tuple[Variables, Variables]] = []
    for causes, own_gap in nodes:
        if causes is None:
            return None
        values, summed = set(causes.values), own_gap.union(causes.gaps).difference(selection.required)
        for other in [factor for factor in factors if not summed.isdisjoint(factor[1])]:
            factors.remove(other)
            values, summed = values | other[0], summed | other[1]
        factors.append((values, summed))
    if model.named.pattern is not None:
        return [set[AnyVariable]().union(*(values for values, _ in factors))]
    return [values for values, _ in factors]


class _ClaimLayout:
    """A claim laid over a grid, which tells what its events hold fixed."""

    def __init__(self, statement: Statement, grid: ValueGrid) -> None:
        self.statement, self.grid = statement, grid

    def inside(self, event: Event) -> Mask:
        return holds(event, self.grid.points)

    def fixed(self, variables: Iterable[AnyVariable], among: Mask) -> Variables:
        """Those that have one value among these points, in each group of `by`."""
        grid, by = self.grid, self.statement.by

        def kinds(*beside: AnyVariable) -> int:
            return len(distinct(grid.joint([*by, *beside])[among])[0])

        groups = kinds()
        return {variable for variable in variables if grid.has(variable) and kinds(variable) == groups}

    def is_separated(self, side: Event, causes: Variables, independences: Sequence[Independence]) -> bool:
        """Whether the outcome is independent of the causes on one side. What else is given may go with either."""
        outcome, given = set(outcome_variables(self.statement)), {*variables_of(side), *self.statement.by}
        fixed = self.fixed(outcome | causes | given, self.inside(side))
        outcome, causes, varying = outcome - fixed, causes - fixed, given - fixed
        splits = [(outcome | varying, causes), (outcome, causes | varying)]
        return any(
            _follows(first, second, given & fixed, independences)
            or _follows(second, first, given & fixed, independences)
            for first, second in splits
        )

    def cancels_in_odds_ratio(self, factors: Sequence[Variables]) -> bool:
        """Bartlett, Harel and Carpenter (2015): a factor of the event alone, or of the side alone, drops out."""
        statement = self.statement
        if statement.versus is None or statement.contrast is not Contrast.ODDS_RATIO:
            return False
        if not isinstance(statement.quantity, Probability):
            return False
        first, second = map(self.inside, statement.sides)
        event = self.inside(statement.quantity.event)
        by_side, by_event = (first, second), (event & (first | second), ~event & (first | second))

        def is_fixed_in(factor: Variables, parts: Sequence[Mask]) -> bool:
            return all(self.fixed(factor, part) == factor for part in parts)

        return all(is_fixed_in(factor, by_side) or is_fixed_in(factor, by_event) for factor in factors)


def _follows(first: Variables, second: Variables, given: Variables, stated: Sequence[Independence]) -> bool:
    """Whether `first` is independent of `second` given `given`, by weak union and contraction (Dawid, 1979)."""
    known = set(given)  # Given `given`, `first` is independent of all of these.
    for _ in stated:
        for own in stated:
            for near, far in ((own.first, own.second), (own.second, own.first)):
                with_near, with_far = {*near, *own.given}, {*far, *own.given}
                is_in_scope = all(_determine(with_near, [one]) or _determine(with_far, [one]) for one in known)
                if is_in_scope and _determine(known, own.given) and _determine(with_near, first):
                    known.update(far)
    return _determine(known, second)


def _determine(known: Collection[AnyVariable], variables: Iterable[AnyVariable]) -> bool:
    """Whether each variable is known, or else all that it is derived from."""
    return all(own in known or all(part in known for part in declared_behind(own)) for own in variables)
