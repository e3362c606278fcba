"""Finding what is to blame for an empty credal set."""

from safeprob_cli.credal.emptiness import least_bias, smallest_conflict
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.credal.refusals import bias_too_small, conflicting_keys, unexplained_conflict
from safeprob_cli.errors import InputError, KeyPath, UndecidedError


def explain_emptiness(family: BiasFamily) -> InputError:
    """Names a smallest set of lines that conflict or, if only `bias` is to blame, the least one that works."""
    try:
        _ = family.without_bias
    except EmptyError:
        try:
            return conflicting_keys(_conflict(family))
        except UndecidedError:
            return unexplained_conflict()
    return explain_bias(family)


def explain_bias(family: BiasFamily) -> InputError:
    """For a spec that has members without its `bias`, and none with it."""
    return bias_too_small(least_bias(family))


def _conflict(family: BiasFamily) -> list[KeyPath]:
    try:
        lines = family.lines(None)
    except EmptyError:  # The rest conflicts before any assumption with `versus` can be written out.
        lines = family.constraints.plain_lines
    return smallest_conflict(family.constraints, lines)
