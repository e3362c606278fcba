"""How often `confidence` covers a population's whole range for a claim, by simulation on invented populations."""

import contextlib
import math
from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.harness import Figure
from safeprob_cli.claims.sampling.confidence import confidence_limits
from safeprob_cli.claims.statements import extreme
from safeprob_cli.compile.load import SpecFile
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import InputError
from safeprob_cli.model.problem import Problem

LEVEL = Fraction(95, 100)
_FILE = "outcomes: {x: 0..3, y: 0..4}\nobserved: {file: population.csv, weight: n}\n"
_SHARE = "claims: {c: {event: {y: 1}}}\n"
_DIFFERENCE = "claims: {c: {event: {y: 1}, given: {x: 1}, versus: {x: 0}}}\n"
_BIAS = "message_selector: {bias: 2}\n"
_NO_BETTER = "assume: [{event: {y: 1}, given: {missing: y}, versus: {not: {missing: y}}, at_most: 0}]\n"
_RULES = """
outcomes: [a, b]
messages: {says a: [a], says b: [b], silent: [a, b]}
message_selector: {rules: [{when: a, choose: {silent: [0.2, 0.5]}}]}
observed: {counts: {says a: 15, says b: 55, silent: 30}}
claims: {c: {event: a}}
"""
_MONTY = """
outcomes: [a, b, c]
marginal: {a: [0.3, 0.4], b: 1/3, c: [0.2, 0.4]}
messages: {opens c: [a, b], opens b: [a, c]}
observed: {counts: {opens c: 45, opens b: 55}}
claims: {c: {event: a, given: {report: opens c}}}
"""


def _same_in_arms(arms: int) -> str:
    """With arms that are alike too, the bound is the least of estimates that tie: a bootstrap's worst case."""
    lines = (f"{{event: {{y: 1}}, given: {{x: {arm}}}, versus: {{x: 0}}, equals: 0}}" for arm in range(1, arms))
    return f"assume: [{', '.join(lines)}]\n"


class Scenario(NamedTuple):
    spec: str
    rows: str
    """The population, as `x,y,weight`."""
    trials: int
    sizes: tuple[int, ...] = (5, 10, 30, 300)


SCENARIOS = {
    "binomial, given": Scenario(
        _FILE + "claims: {c: {event: {y: 1}, given: {x: 1}}}", "1,1,30 1,0,20 1,,3 ,1,2 0,0,45", 1000
    ),
    "binomial, rare": Scenario(_FILE + _SHARE, "0,1,2 0,0,98", 1000),
    "mean, rare top value": Scenario(_FILE + "claims: {c: {mean: y}}", "0,0,60 0,1,33 0,4,5 0,0|1,2", 400),
    "difference": Scenario(_FILE + _DIFFERENCE, "1,1,30 1,0,18 1,,2 0,1,20 0,0,28 0,,2", 400),
    "difference, near 1": Scenario(_FILE + _DIFFERENCE, "1,1,47 1,0,3 0,1,3 0,0,47", 400),
    "difference, arm missing": Scenario(_FILE + _DIFFERENCE, "1,1,30 1,0,18 ,1,2 0,1,20 0,0,28 ,,2", 150),
    "bias, rare outcome": Scenario(_FILE + _SHARE + _BIAS, "0,1,3 0,0,37 0,0|1,60", 150),
    "bias 1, thin stratum": Scenario(
        _FILE + _SHARE + "message_selector: {bias: 1}", "1,1,1 1,0,3 1,0|1,46 0,1,25 0,0,23 0,0|1,2", 150
    ),
    "bias, difference": Scenario(_FILE + _DIFFERENCE + _BIAS, "1,1,30 1,0,10 1,0|1,10 0,1,15 0,0,25 0,0|1,10", 100),
    "assume, rare outcome": Scenario(_FILE + _SHARE + _NO_BETTER, "0,1,4 0,0,46 0,,50", 60),
    "assume, 2 tied arms": Scenario(
        _FILE + _SHARE + _same_in_arms(2), " ".join(f"{x},1,4 {x},0,4 {x},,2" for x in range(2)), 100, (10, 30, 3000)
    ),
    "assume, 4 tied arms": Scenario(
        _FILE + _SHARE + _same_in_arms(4), " ".join(f"{x},1,4 {x},0,4 {x},,2" for x in range(4)), 100, (3000,)
    ),
    "assume and bias": Scenario(_FILE + _SHARE + _NO_BETTER + _BIAS, "0,1,10 0,0,50 0,0|1,40", 40),
    "rules": Scenario(_RULES, "", 60),
    "ranged marginal": Scenario(_MONTY, "", 100),
}


class Coverage(NamedTuple):
    covered: float
    """The share of samples in which no limit was wrong."""
    unanswered: float
    """The share with no limits, as the sample contradicts the spec or lacks what is given."""
    width: float


def population_of(scenario: Scenario, scratch: Path) -> Problem:
    (scratch / "population.csv").write_text("\n".join(["x,y,n", *scenario.rows.split()]))
    problem = SpecFile("-", scenario.spec.encode(), scratch).load()
    assert isinstance(problem, Problem)
    return problem


def bounds_of(solver: ProblemSolver) -> tuple[Fraction, Fraction] | None:
    lower, upper = (extreme(solver.credal, solver.problem.claims[0], sign) for sign in (-1, 1))
    return lower and upper and (lower.outer, upper.outer)


def simulate(population: Problem, size: int, trials: int, level: Fraction = LEVEL) -> Coverage:
    truth, observed = bounds_of(ProblemSolver(population)), population.observed
    assert truth is not None and observed is not None
    draws = np.random.RandomState(size).multinomial(size, observed.counts / observed.counts.sum(), trials)
    missed, answered, width = 0, 0, 0.0
    for counts, times in Counter(map(tuple, draws.tolist())).items():
        with contextlib.suppress(InputError):
            solver = ProblemSolver(population._replace(observed=observed._replace(counts=np.array(counts))))
            if bounds := bounds_of(solver):
                _, lower, upper, _ = confidence_limits(solver, population.claims[0], level, *bounds)
                missed += times * (lower > truth[0] or upper < truth[1])
                answered, width = answered + times, width + times * (upper - lower)
    return Coverage(1 - missed / trials, 1 - answered / trials, width / answered)


def least_plausible(trials: int, level: Fraction = LEVEL) -> float:
    """The level, less two standard errors of the simulation."""
    return round(level - 2 * math.sqrt(level * (1 - level) / trials), 3)


def run(scratch: Path) -> Iterator[Figure]:
    for name, scenario in SCENARIOS.items():
        population = population_of(scenario, scratch)
        for size in scenario.sizes:
            covered, unanswered, width = simulate(population, size, scenario.trials)
            detail = f"{scenario.trials} samples, {unanswered:.0%} without limits, mean width {width:.3f}"
            target = least_plausible(scenario.trials)
            yield Figure(f"coverage at 95%: {name}, n = {size}", covered, at_least=target, detail=detail)
