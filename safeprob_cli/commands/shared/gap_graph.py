"""The picture of a spec's missingness graph, which only HTML draws."""

from collections.abc import Collection, Sequence

from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.limits.complete_cases import MAX_DRAWN_NODES
from safeprob_cli.model.events import declared_behind
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.report.blocks import Block, Digraph

_ANYTHING = "(anything)"


def gap_graph(named: NamedAssumptions, claims: Sequence[ClaimResult]) -> list[Block]:
    """With the path of the first unsafe claim. A graph that is too large keeps the gaps that bear on these claims."""
    bearing = list(dict.fromkeys(gap for claim in claims for gap in claim.complete_cases_gaps))
    listed = [entry.variable.name for entry in named.graph]
    causing = [gap.name for entry in named.graph for gap in entry.gaps]
    for gaps in ([*listed, *causing, *bearing], bearing):
        graph = _graph(named, dict.fromkeys(gaps), claims)
        if len(graph.nodes) <= MAX_DRAWN_NODES:
            return [graph] if graph.nodes else []
    return []


def _graph(named: NamedAssumptions, gaps: Collection[str], claims: Sequence[ClaimResult]) -> Digraph:
    entries = {entry.variable.name: entry for entry in named.graph}
    shared = named.pattern.values if named.pattern else ()
    values = {own.name for own in shared} | {own.name for entry in named.graph for own in entry.values}

    def node(gap: str) -> str:
        return f"(missing {gap})" if f"missing {gap}" in values else f"missing {gap}"

    edges = []
    for gap in gaps:
        if gap in entries:
            causes = [own.name for own in entries[gap].values] + [node(own.name) for own in entries[gap].gaps]
        else:
            causes = [own.name for own in shared] if named.pattern else [_ANYTHING]
        edges += [(cause, node(gap)) for cause in causes]
    edges += [(own.name, column.name) for column in named.derived_columns for own in declared_behind(column)]
    edges += [(rates.variable.name, f"recorded {rates.variable.name}") for rates in named.errors]

    boxed = [node(gap) for gap in gaps]
    linked = [end for edge in edges for end in edge]
    nodes = list(dict.fromkeys([*linked, *boxed]))
    unseen = [_ANYTHING, *(own.name for own in named.unobserved), *(rates.variable.name for rates in named.errors)]
    title = "What each gap and each column may depend on"
    path: list[str] = []
    for claim in claims:
        found = claim.complete_cases_counterexample
        if found is not None and found.path.gaps and not path:
            path = [*([_ANYTHING] if found.path.unlisted else found.path.causes[:1]), *map(node, found.path.gaps)]
            title += f". Marked: why complete cases are unsafe for {claim.name}"
    return Digraph(title, nodes, edges, boxed, unseen, path)
