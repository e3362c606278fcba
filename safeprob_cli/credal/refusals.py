"""What a spec's author is told when the spec leaves no credal set. No other module here words advice on keys."""

import math
from collections.abc import Sequence
from fractions import Fraction

from safeprob_cli.errors import Fault, InputError, KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.numerals import short

_EMPTY = "no distribution meets this spec"
_LIST_ENTRIES = {"assume": "assumption", "message_selector": "message rule", "task_selector": "task rule"}


def conflicting_keys(paths: Sequence[KeyPath]) -> InputError:
    """A fault at each of some keys that cannot hold together."""
    faults = []
    for path in paths:
        others = [_describe(other) for other in paths if other != path]
        cause = f"conflicts with {' and '.join(others)}" if others else "can never hold"
        hint = "tied outcomes can only send a message that is true of them all" if "depends_on" in path else None
        faults.append(Fault(f"{_EMPTY}: {_describe(path)} {cause}", path, hint, on_key=True))
    return InputError(faults)


def _describe(path: KeyPath) -> str:
    if len(path) == 3 and path[0] == "messages":
        return f"`wrong` of {cite(str(path[1]))}"
    if len(path) == 3 and path[1] == "depends_on":
        return f"`depends_on` of {cite(str(path[2]))}"
    if isinstance(path[-1], str):
        return f"`{path[-1]}`"
    return f"{_LIST_ENTRIES[str(path[0])]} {path[-1] + 1}"


def unexplained_conflict() -> InputError:
    return refuse(f"{_EMPTY}, and it is too large to say which lines conflict", ("message_selector",))


def bias_too_small(least: Fraction | None) -> InputError:
    """`least` is the least bias that leaves a member, if any does. It is rounded up, so that the one shown works."""
    path = ("message_selector", "bias")
    if least is None:
        return refuse(f"{_EMPTY} at any `bias`", path, "it has members without `bias`")
    works = least if least.denominator <= 100 else Fraction(math.ceil(least * 10**6), 10**6)
    return refuse(f"{_EMPTY}: the least `bias` that works is {short(works, 15)}", path)


def impossible_event(path: KeyPath, *, among_several: bool = False) -> InputError:
    """For the `given` or `versus` of an assumption."""
    hint = "under these assumptions together, the event has no chance" if among_several else None
    return refuse("this can never happen", path, hint)


def nonlinear_difference(path: KeyPath) -> InputError:
    hint = "under `assume`, both sides of `versus` need events whose probability the rest of the spec fixes"
    return refuse("the probability of this event is not fixed, so the assumption is not linear", path, hint)


def clashing_task_rules(rules: Sequence[int]) -> InputError:
    """For rules, counted from 0, that one class of the task selector would have to meet together."""
    listed = " and ".join(str(rule + 1) for rule in rules)
    message = f"no selector can meet rules {listed} together: they cover cases that `depends_on` ties"
    hint = "add the variables that tell these cases apart to `depends_on`"
    return refuse(message, ("task_selector", "rules", rules[-1]), hint)
