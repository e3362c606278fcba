"""Tells a sample that breaks an entry of `assume` by chance from one that no population could give."""

import numpy as np

from safeprob_cli.claims.assumptions.recording import record
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import CountsFamily
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.problem import ANY_TASK


def may_be_chance(spec: CompiledSpec) -> bool:
    """Whether the data are a sample, and some population that meets `assume` can show each of their rows.

    Entries with `versus` are not linear without the counts, and are passed over. Raises UndecidedError.
    """
    if spec.confidence is None:
        return False
    named = spec.named or NamedAssumptions(path=("assume",))
    table = record(spec._replace(claims=()), named, with_unseen_rows=True).table
    lowered = [lower_statement(own, table.points) for own in spec.assumptions if own.versus is None]
    zeros = np.zeros(table.points.size, dtype=np.int64)
    try:  # With all cells in one report, the counts say nothing.
        populations = CountsFamily(zeros, np.ones(1, dtype=np.int64), lowered, zeros, exact=True).without_bias
    except EmptyError:
        return False
    unshown = table.weight > 0
    while unshown.any():
        member = populations.maximize({ANY_TASK: unshown[table.cell_report].astype(np.int64)})
        shown = table.reports_with(member.mass.num > 0)
        if not (shown & unshown).any():
            return False
        unshown &= ~shown
    return True
