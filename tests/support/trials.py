"""Invented trials, claims on them, and a slow jackknife."""

import numpy as np
import pandas as pd
from scipy import stats

from tests.support.running import answer

ARMS = {"given": {"arm": "drug"}, "versus": {"arm": "placebo"}}
ON_ARMS = {"arm": ["drug", "placebo"]}


def spec_on(folder, table, outcomes, claims, bias=1, **observed):
    table.to_csv(folder / "data.csv", index=False)
    spec = {"outcomes": outcomes, "observed": {"file": str(folder / "data.csv"), **observed}, "claims": claims}
    return spec if bias is None else spec | {"message_selector": {"bias": bias}}


def claims_of(spec):
    entry = answer(spec)
    assert not entry["errors"], entry["errors"]
    return entry["claims"]


def number(text):
    top, _, bottom = str(text).partition("/")
    return int(top) / int(bottom) if bottom else float(top)


def estimates(spec):
    return [number(claim["estimate"]) for claim in claims_of(spec)]


def ends(interval):
    return [number(interval["lower"]), number(interval["upper"])]


def standard_error(limits):
    """The one that would give 95% normal limits of this width."""
    lower, upper = ends(limits)
    return (upper - lower) / 2 / stats.norm.ppf(0.975)


def jackknife(estimator, table, units=None):
    """The standard error from leaving out each row in turn, or each unit."""
    units = pd.Series(table.index if units is None else units, index=table.index)
    values = np.array([estimator(table[units != unit]) for unit in units.unique()])
    return np.sqrt((len(values) - 1) * values.var(axis=0))
