"""Invented populations that meet random named assumptions, and the independences read off by their definition."""

import itertools
import math
from collections import Counter, defaultdict
from fractions import Fraction

NAMES = "abc"


def distribution(rng, size, zeros):
    weights = [rng.randint(0 if zeros else 1, 3) for _ in range(size)]
    weights[rng.randrange(size)] += 1
    return [Fraction(weight, sum(weights)) for weight in weights]


def extended(rng, population, name, size, causes, zeros):
    """Each case, a tuple of (name, value) pairs, gets one more variable, which depends only on its causes."""
    chances = defaultdict(lambda: distribution(rng, size, zeros))
    return {
        (*case, (name, value)): mass * chance
        for case, mass in population.items()
        for value, chance in enumerate(chances[tuple(dict(case)[cause] for cause in causes)])
        if chance
    }


def some(rng, names):
    return [name for name in names if rng.random() < 0.4]


def random_world(rng, zeros):
    """The keys of a spec, and a population that meets them. A gap is the variable `missing a`."""
    sizes = {name: rng.choice((2, 2, 3)) for name in NAMES}
    keys = {"outcomes": {name: list(range(size)) for name, size in sizes.items()}}
    causes = {"a": [], "b": ["a"], "c": ["a", "b"]}
    if rng.random() < 0.3:
        causes["c"] = rng.choice([[], ["a"]])
        second = ["b"] if causes["c"] else rng.choice([["b"], ["a", "b"]])
        keys["assume"] = [{"independent": ["c", second], "given": causes["c"]}]
    population = {(): Fraction(1)}
    for name in NAMES:
        population = extended(rng, population, name, sizes[name], causes[name], zeros)

    pattern = some(rng, NAMES) if rng.random() < 0.2 else None
    earlier, graph = [], {}
    for name in rng.sample(NAMES, rng.randint(1, 3)):
        own = [*(NAMES if pattern is None else pattern), *earlier]
        if pattern is None and (not graph or rng.random() < 0.75):
            own = graph[name] = some(rng, own)
        population = extended(rng, population, f"missing {name}", 2, own, zeros)
        earlier.append(f"missing {name}")
    keys |= {"missingness": graph} if pattern is None else {"message_selector": {"depends_on": pattern}}
    return keys, population


def exact_counts(population):
    unit = math.lcm(*(mass.denominator for mass in population.values()))
    counts = Counter()
    for case, mass in population.items():
        values = dict(case)
        counts[tuple("?" if values.get(f"missing {name}") else values[name] for name in NAMES)] += int(mass * unit)
    return counts


def chance(population, event, given=None):
    def total(wanted):
        return sum(mass for case, mass in population.items() if set(wanted) <= set(case))

    given = list((given or {}).items())
    return total([*event.items(), *given]) / total(given) if total(given) else None


def is_independent(population, first, second, given):
    def margin(*parts):
        totals = Counter()
        for case, mass in population.items():
            totals[tuple(tuple(dict(case).get(name, 0) for name in part) for part in parts)] += mass
        return totals

    joint, left, right, whole = margin(first, second, given), margin(first, given), margin(second, given), margin(given)
    return all(
        joint[a, b, g] * whole[g,] == left[a, g] * right[b, g]
        for (a, g), (b, other) in itertools.product(left, right)
        if g == other
    )


def meets(population, keys):
    """For a graph: in some order of the gaps, each listed one is independent of all before it, given its list."""
    gaps = [f"missing {name}" for name in NAMES]
    for own in keys.get("assume", []):
        if not is_independent(population, [own["independent"][0]], own["independent"][1], own["given"]):
            return False
    if "message_selector" in keys:
        return is_independent(population, gaps, NAMES, keys["message_selector"]["depends_on"])
    graph = {f"missing {name}": causes for name, causes in keys["missingness"].items()}

    def fits(order):
        before = {gap: [*NAMES, *order[: order.index(gap)]] for gap in graph}
        if not all(set(graph[gap]) <= set(before[gap]) for gap in graph):
            return False
        return all(is_independent(population, [gap], before[gap], graph[gap]) for gap in graph)

    return any(map(fits, itertools.permutations(gaps)))
