"""`marginal`, in all its forms."""

from fractions import Fraction
from pathlib import Path

import numpy as np

from safeprob_cli.compile.outcomes import check_name, check_size, grid_of
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.tables import check_sum, common_scale, read_table
from safeprob_cli.errors import each, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.data import Accounting, Reading, Request
from safeprob_cli.model.problem import Marginal
from safeprob_cli.model.space import Grid
from safeprob_cli.numerals import parse, short
from safeprob_cli.numerics.ratios import Exact, Indices, total
from safeprob_cli.spec import models
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import fields, mapping, text, texts, word

PATH = ("marginal",)


def check_no_clash(outcomes: Node, node: dict[str, Node]) -> None:
    """A table whose labels are this section's own keys would be read as a file or a network."""
    labels = next(iter(outcomes.values()), "") if isinstance(outcomes, dict) else outcomes
    for key in ("file", "network", "weights", "probabilities"):
        if (
            isinstance(labels, list)
            and key in labels
            and isinstance(value := node.get(key), str)
            and parse(value) is not None
        ):
            hint = "put the table under `probabilities`"
            raise refuse(f"'{key}' is both a label and a key of `marginal`", (*PATH, key), hint, on_key=True)


def read_marginal(scope: Scope, node: Node) -> Marginal:
    grid = scope.outcomes
    if isinstance(node, str):
        ones = np.ones(grid.size, dtype=np.int64)
        if word(node, PATH, "marginal", ("uniform", "unknown")) == "uniform" or grid.size == 1:
            return _known(ones)
        return Marginal(0 * ones, ones, 1, known=False)
    found = mapping(node, PATH, "uniform, unknown or a table of probabilities")
    if "file" in found:
        return _from_file(scope, fields(found, PATH, models.MarginalFile))
    if "weights" in found:
        table = read_table(grid, fields(found, PATH, models.MarginalWeights)["weights"], (*PATH, "weights"))
        if not table.low.any():
            raise refuse("the weights are all 0", (*PATH, "weights"))
        return _known(_dense(grid, table.values, table.low))
    path: tuple[str, ...] = PATH
    if "probabilities" in found:
        node, path = (
            fields(found, PATH, models.MarginalProbabilities)["probabilities"],
            (*PATH, "probabilities"),
        )
    table = read_table(grid, node, path, ranges=True)
    low, high = _dense(grid, table.values, table.low), _dense(grid, table.values, table.high)
    if (low == high).all():
        check_sum(table, path, "for counts or odds, write marginal: {weights: ...}")
        return _known(low)
    least, most = Fraction(total(low), table.scale), Fraction(total(high), table.scale)
    if not least <= 1 <= most:
        raise refuse(f"these ranges sum to between {short(least, 12)} and {short(most, 12)}, never to 1", path)
    return _known(low) if least == 1 else _known(high) if most == 1 else Marginal(low, high, table.scale, False)


def _dense(grid: Grid, outcomes: Indices, weights: Exact) -> Exact:
    dense = np.zeros(grid.size, dtype=weights.dtype)
    dense[outcomes] = weights
    return dense


def _known(weights: Exact, accounting: Accounting | None = None) -> Marginal:
    return Marginal(weights, weights, total(weights), known=True, accounting=accounting)


def file_request(scope: Scope, found: dict[str, Node], section: str, readings: list[Reading]) -> Request:
    """The keys that every data file has."""
    given = {key: text(found[key], (section, key)) for key in ("file", "weight", "encoding") if key in found}
    request = Request(scope.folder, given["file"], tuple(readings), (section,), given.get("weight"))
    return request._replace(encoding=given.get("encoding", request.encoding))


def _from_file(scope: Scope, found: dict[str, Node]) -> Marginal:
    from safeprob_cli.data.tables import read_cases

    variables = scope.outcomes.variables
    readings = [Reading(variable.name, variable.labels, variable.name) for variable in variables]
    cases = read_cases(file_request(scope, found, "marginal", readings)._replace(complete=True))
    outcomes = [
        sum((mask.bit_length() - 1) * variable.stride for mask, variable in zip(row, variables, strict=True))
        for row in cases.masks
    ]
    weights, _ = common_scale([weight.as_integer_ratio() for weight in cases.weights], PATH)
    return _known(_dense(scope.outcomes, np.array(outcomes), weights), cases.accounting)


def read_network(outcomes: Node, node: Node, folder: Path) -> tuple[Grid, Marginal]:
    """A Bayes net declares the variables' labels as well as their marginal."""
    from safeprob_cli.data.networks import bif
    from safeprob_cli.data.networks.elimination import joint_weights

    path = (*PATH, "network")
    network = bif.read_network(folder / text(fields(node, PATH, models.MarginalNetwork)["network"], path), path)
    if isinstance(outcomes, dict) or not outcomes:
        raise refuse("with a network, `outcomes` lists the nodes to keep", ("outcomes",))
    names = Labels(vertex.name for vertex in network.nodes)
    listed = texts(outcomes, ("outcomes",), "a node")
    keep = each(lambda name, where: names.index(name, "node", where), listed)
    for index, (name, where) in enumerate(listed):
        check_name(name, where)
        if keep[index] in keep[:index]:
            raise refuse(f"{cite(name)} is listed twice", where)
    kept = [network.nodes[index] for index in keep]
    check_size([len(vertex.states) for vertex in kept])
    grid = grid_of([vertex.name for vertex in kept], [Labels(vertex.states) for vertex in kept])
    return grid, _known(joint_weights(network, keep))
