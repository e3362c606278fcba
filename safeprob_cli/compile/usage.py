"""Which declared variables a spec makes use of. The column of any other may still raise a question about the rows."""

from collections.abc import Iterator, Sequence

from safeprob_cli.errors import refuse
from safeprob_cli.labels import cite, fold
from safeprob_cli.model.events import Declared, Labelled
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.validation import Section

_DECLARING = ("name", "outcomes", "marginal", "file", "columns", "missing", "unordered")
_OF_NAMED_ENTRIES = ("claims", "tasks", "updates", "decisions")


def only_declared(spec: Spec, variables: Sequence[Declared]) -> frozenset[str]:
    """The variables that no claim or key names. A name that is also a label does not count, as it may be the label."""
    if len(variables) == 1:
        return frozenset()
    labels = {fold(label) for own in variables if isinstance(own, Labelled) for label in own.labels.names}
    named = set(map(fold, _texts(spec))) - labels
    return frozenset(variable.name for variable in variables if fold(variable.name) not in named)


def check_order(spec: Spec, unordered: Sequence[str]) -> None:
    """Raises InputError for a quantile of a variable whose labels are in an order that means nothing."""
    names = set(map(fold, unordered))
    for title, claim in spec.claims.items():
        ranked = claim.quantile.of if claim.quantile else claim.median
        if ranked is not None and fold(ranked) in names:
            hint = "list its labels from the lowest to the highest, then delete it from `observed.unordered`"
            raise refuse(
                f"the labels of {cite(ranked)} are in no order, so it has no quantiles", ("claims", title), hint
            )


def _texts(node: object) -> Iterator[str]:
    if isinstance(node, str):
        yield node
    elif isinstance(node, Section):
        for key in node.model_fields_set.difference(_DECLARING):
            value = getattr(node, key)
            yield from _texts(list(value.values()) if key in _OF_NAMED_ENTRIES and isinstance(value, dict) else value)
    elif isinstance(node, dict | list | tuple):
        for item in node.items() if isinstance(node, dict) else node:
            yield from _texts(item)
