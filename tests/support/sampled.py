"""Specs with `confidence` on small invented files, and their limits."""

from safeprob_cli.claims.answer import answer_claims
from safeprob_cli.model.detail import Detail
from tests.support.running import compiled

SHARE = {"event": {"y": 1}}
MEAN = {"mean": "y"}
ARMS = {"given": {"x": 1}, "versus": {"x": 0}}
GAP_AGAINST_SEEN = {"given": {"missing": "y"}, "versus": {"not": {"missing": "y"}}}
NUMBER = {"range": [-1000, 1000], "tails": "light"}


def spec_on(folder, rows, claim, y=(0, 1), header="x,y,n", observed=None, **keys):
    """`rows` is a list of tuples, or text with a space between rows. A column `n` is the count."""
    lines = rows.split() if isinstance(rows, str) else [",".join(map(str, row)) for row in rows]
    (file := folder / "data.csv").write_text("\n".join([header, *lines]))
    counted = {"count": "n"} if "n" in header.split(",") else {}
    observed = {"file": str(file), "confidence": "0.95", **counted, **(observed or {})}
    outcomes = {"x": [0, 1], "y": y if isinstance(y, dict | str) else list(y)}
    return {"outcomes": outcomes, "observed": observed, "claims": {"c": claim}, **keys}


def results_of(spec):
    return answer_claims(compiled(spec), None, Detail(brief=True))[0]


def limits_of(spec):
    (result,) = results_of(spec)
    assert result.confidence is not None, result.reason
    return result.confidence


def ends_of(spec):
    limits = limits_of(spec)
    return float(limits.lower), float(limits.upper)
