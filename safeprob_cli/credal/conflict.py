"""The error for an empty credal set."""

import math
from fractions import Fraction

from safeprob_cli.credal.emptiness import least_bias, smallest_conflict
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.errors import Fault, InputError, KeyPath, UndecidedError, refuse
from safeprob_cli.numerals import short

_EMPTY = "no distribution meets this spec"


def explain_emptiness(family: BiasFamily) -> InputError:
    """Names a smallest set of lines that conflict or, if only `bias` is to blame, the least one that works."""
    try:
        _ = family.without_bias
    except EmptyError:
        return _conflict(family)
    return explain_bias(family)


def explain_bias(family: BiasFamily) -> InputError:
    """For a spec that has members without its `bias`, and none with it."""
    least = least_bias(family)
    if least is None:
        return refuse(f"{_EMPTY} at any `bias`", ("message_selector", "bias"), "it has members without `bias`")
    works = least if least.denominator <= 100 else Fraction(math.ceil(least * 10**6), 10**6)
    return refuse(f"{_EMPTY}: the least `bias` that works is {short(works, 15)}", ("message_selector", "bias"))


def _conflict(family: BiasFamily) -> InputError:
    try:
        try:
            lines = family.lines(None)
        except EmptyError:
            lines = family.constraints.plain_lines
        paths = smallest_conflict(family.constraints, lines)
    except UndecidedError:
        return refuse(f"{_EMPTY}, and it is too large to say which lines conflict", ("message_selector",))

    def fault(index: int) -> Fault:
        others = [_describe(path) for path in paths if path != paths[index]]
        cause = f"conflicts with {' and '.join(others)}" if others else "can never hold"
        tied = paths[index][-1] == "depends_on"
        hint = "tied outcomes can only send a message that is true of them all" if tied else None
        return Fault(f"{_EMPTY}: {_describe(paths[index])} {cause}", paths[index], hint, on_key=True)

    return InputError(map(fault, range(len(paths))))


def _describe(path: KeyPath) -> str:
    if isinstance(path[-1], str):
        return f"`{path[-1]}`"
    kind = {"assume": "assumption", "message_selector": "message rule", "task_selector": "task rule"}[str(path[0])]
    return f"{kind} {path[-1] + 1}"
