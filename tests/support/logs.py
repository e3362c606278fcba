"""Logs of a model's forecasts, as small files."""

from tests.support.running import answer

FRAUD = {"fraud": "yes"}
OUTCOMES = {"consulted": ["yes", "no"], "fraud": ["yes", "no"], "p": {"range": [0, 1]}}


def logged(folder, header, rows, **observed):
    """The `observed` section for these rows. None is a gap."""
    lines = [",".join("" if cell is None else str(cell) for cell in row) for row in rows]
    file = folder / "log.csv"
    file.write_text("\n".join([header, *lines, ""]))
    return {"file": str(file), **({"count": "n"} if header.endswith(",n") else {}), **observed}


def answered(spec, *options):
    entry = answer(spec, *options)
    assert not entry["errors"], entry["errors"]
    return entry


def error_of(spec):
    entry = answer(spec)
    assert entry["exit"] == 2
    return " ".join(f"{error['message']} {error['hint']}" for error in entry["errors"])
