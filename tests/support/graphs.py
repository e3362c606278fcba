"""Specs with named assumptions, on small tables of counts."""

import json

from safeprob_cli.commands.check.analysis import check
from safeprob_cli.model.detail import Detail
from tests.support.running import compiled


def counts_of(text):
    """`01:5 0?:13` is five cases with the labels 0 and 1, and 13 with 0 and a gap."""
    return {tuple(row): int(count) for row, count in (item.split(":") for item in text.split())}


def write_spec(folder, columns, counts, observed=None, **keys):
    """The counts become a data file with these columns. The labels are 0 and 1 unless `outcomes` is given.

    The counts are the population's own unless `observed` has a `confidence`.
    """
    counts = counts_of(counts) if isinstance(counts, str) else counts
    lines = [",".join([*columns, "n"])]
    lines += [",".join([*("" if cell == "?" else str(cell) for cell in row), str(n)]) for row, n in counts.items() if n]
    (folder / "data.csv").write_text("\n".join(lines) + "\n")
    spec = {"outcomes": {name: [0, 1] for name in columns}, **keys}
    spec["observed"] = {"file": "data.csv", "count": "n", "confidence": "none", **(observed or {})}
    (folder / "spec.yaml").write_text(json.dumps(spec, default=str))
    return folder / "spec.yaml"


def checked(path):
    return check(compiled(path), Detail())
