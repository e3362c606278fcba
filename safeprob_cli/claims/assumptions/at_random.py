"""Whether a missingness graph makes a claim's gaps missing at random, and given what."""

from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import AnyVariable, declared_behind
from safeprob_cli.model.missingness import GapCauses, NamedAssumptions
from safeprob_cli.model.projection import has_gaps, has_intervals, open_rows


def causes_at_random(
    cases: Cases, named: NamedAssumptions, variables: list[AnyVariable]
) -> tuple[AnyVariable, ...] | None:
    """All that the gaps in these variables depend on, if each gap depends only on what is seen; and else None.

    A cause that has gaps itself is seen wherever it matters if its gap is a cause too, and always brings this one.
    """
    entries = {entry.variable: entry for entry in named.graph}
    wanted: list[AnyVariable] = [declared for variable in variables for declared in declared_behind(variable)]
    causes: dict[AnyVariable, None] = {}
    for variable in wanted:  # It grows as it is read.
        if not has_gaps(variable, cases.columns):
            continue
        entry = entries.get(variable)
        if named.pattern is not None and variable not in named.unobserved:
            entry = GapCauses(variable, named.pattern.values, (), named.pattern.path)
        gaps = open_rows(variable, cases.columns)
        if entry is None or gaps.all() or has_intervals(variable, cases.columns):
            return None
        for cause in entry.values:
            hidden = open_rows(cause, cases.columns)
            if hidden.any() and (cause not in entry.gaps or not gaps[hidden].all()):
                return None
        wanted += [cause for cause in entry.gaps if cause not in wanted]
        causes |= dict.fromkeys((*entry.values, *entry.gaps))
    return tuple(causes)
