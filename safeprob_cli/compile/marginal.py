"""`marginal`, in all its forms."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from safeprob_cli.compile.gathering import read_items
from safeprob_cli.compile.outcomes import check_name, check_size
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import check_sum, read_table
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.cases import LabelColumn
from safeprob_cli.model.events import Labelled
from safeprob_cli.model.problem import Marginal
from safeprob_cli.model.space import Grid
from safeprob_cli.numerals import short
from safeprob_cli.numerics.ratios import Exact, Indices, sums, total
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.data_file import DataFile
from safeprob_cli.spec.sections.outcomes import (
    MarginalNetwork,
    MarginalProbabilities,
    MarginalSection,
    MarginalWeights,
    OutcomesSection,
)

PATH = ("marginal",)


def read_marginal(scope: Scope, section: MarginalSection, folder: Path) -> Marginal:
    """Any form but a Bayes net, which declares the variables too."""
    grid = scope.outcomes
    if isinstance(section, MarginalNetwork):
        raise refuse("a network cannot be used here", (*PATH, "network"), on_key=True)
    if isinstance(section, DataFile):
        return _from_file(scope, section, folder)
    if isinstance(section, MarginalWeights):
        return _from_weights(grid, section.weights, (*PATH, "weights"))
    if isinstance(section, MarginalProbabilities):
        return _from_probabilities(grid, section.probabilities, (*PATH, "probabilities"))
    if not isinstance(section, str):
        return _from_probabilities(grid, section, PATH)
    ones = np.ones(grid.size, dtype=np.int64)
    if section == "uniform" or grid.size == 1:
        return _known(ones)
    return Marginal(low=np.zeros_like(ones), high=ones, scale=1, known=False)


def _known(weights: Exact) -> Marginal:
    return Marginal(weights, weights, total(weights), known=True)


def _dense(grid: Grid, outcomes: Indices, weights: Exact) -> Exact:
    dense = np.zeros(grid.size, dtype=weights.dtype)
    dense[outcomes] = weights
    return dense


def _from_weights(grid: Grid, node: Node, path: KeyPath) -> Marginal:
    table = read_table(grid, node, path)
    if not table.low.any():
        raise refuse("the weights are all 0", path)
    return _known(_dense(grid, table.values, table.low))


def _from_probabilities(grid: Grid, node: Node, path: KeyPath) -> Marginal:
    table = read_table(grid, node, path, ranges=True)
    low = _dense(grid, table.values, table.low)
    high = _dense(grid, table.values, table.high)
    if (low == high).all():
        check_sum(table, path, "for counts or odds, write marginal: {weights: ...}")
        return _known(low)
    least = Fraction(total(low), table.scale)
    most = Fraction(total(high), table.scale)
    if not least <= 1 <= most:
        raise refuse(f"these ranges sum to between {short(least, 12)} and {short(most, 12)}, never to 1", path)
    if least == 1:
        return _known(low)
    if most == 1:
        return _known(high)
    return Marginal(low, high, table.scale, known=False)


def _from_file(scope: Scope, section: DataFile, folder: Path) -> Marginal:
    from safeprob_cli.compile.readings import read_marginal_cases

    cases = read_marginal_cases(section, scope.variables, folder)
    outcome = np.zeros(len(cases.weight), dtype=np.int64)
    for variable in scope.outcomes.variables:
        column = cases.columns[variable.name]
        assert isinstance(column, LabelColumn)
        only_label = np.array([mask.bit_length() - 1 for mask in column.choices])
        outcome += only_label[column.choice] * variable.stride
    return _known(sums(cases.weight, outcome, scope.outcomes.size))._replace(accounting=cases.accounting)


def read_network(outcomes: OutcomesSection, section: MarginalNetwork, folder: Path) -> tuple[list[Labelled], Marginal]:
    """The nodes of a Bayes net that `outcomes` lists, with their states as labels; and their joint distribution."""
    from safeprob_cli.data.networks import bif
    from safeprob_cli.data.networks.elimination import joint_weights

    network = bif.read_network(folder / section.network, (*PATH, "network"))
    if not isinstance(outcomes, str | list) or not outcomes:
        raise refuse("with a network, `outcomes` lists the nodes to keep", ("outcomes",), "write it like [rain, lawn]")
    names = Labels(node.name for node in network)
    kept: list[int] = []

    def keep(name: str, path: KeyPath) -> None:
        index = names.index(name, "node", path)
        check_name(name, path)
        if index in kept:
            raise refuse(f"{cite(name)} is listed twice", path)
        kept.append(index)

    read_items([outcomes] if isinstance(outcomes, str) else outcomes, ("outcomes",), keep)
    variables = [Labelled(names[index], Labels(network[index].states)) for index in kept]
    check_size([len(variable.labels) for variable in variables])
    return variables, _known(joint_weights(network, kept))
