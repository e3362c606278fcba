"""Picks the estimand of a statement. A quantity that is a plain ratio of linear functions needs no entry here."""

from safeprob_cli.claims.estimands.auc import AucSide
from safeprob_cli.claims.estimands.contrast import Difference, Quotient
from safeprob_cli.claims.estimands.estimand import Estimand
from safeprob_cli.claims.estimands.quantile import QuantileSide
from safeprob_cli.claims.estimands.side import F1Side, Side
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.model.statements import Contrast, Statement

_SIDES: dict[str, type[Side]] = {"quantile": QuantileSide, "f1": F1Side, "auc": AucSide}


def estimand_of(statement: Statement, lowered: LinearStatement) -> Estimand:
    """`lowered` is the statement on some cells."""
    quantity = statement.quantity
    sides = [_SIDES.get(quantity.kind, Side)(quantity, ratio) for ratio in lowered.averages]
    kind = Estimand if len(sides) == 1 else Difference if statement.contrast is Contrast.DIFFERENCE else Quotient
    return kind(statement, lowered, sides, lambda change: estimand_of(statement, lowered.with_sides(change)))
