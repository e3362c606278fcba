"""Random specs with a missingness graph, and whole populations for them. It shares no code with the product.

A population maps (the labels of all variables, the set of those that are missing) to a mass.
"""

import itertools
import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

DERIVED = "d"


class World(NamedTuple):
    sizes: dict
    """How many labels each declared variable has. They are in causal order."""
    parents: dict
    """Of each value, in a graph that meets the stated independences."""
    independences: list
    gap_order: list
    missingness: dict
    pattern: list | None
    """What `depends_on` lists, in place of `missingness`."""
    derived: dict | None
    """`d` is 1 where these variables all have these labels."""
    claim: dict

    def spec(self):
        spec = {"outcomes": {name: list(range(size)) for name, size in self.sizes.items()}, "claims": {"c": self.claim}}
        spec["assume"] = [{"independent": [a, b], "given": given} for a, b, given in self.independences]
        if self.derived:
            spec["derived"] = {DERIVED: {0: {"not": self.derived}, 1: self.derived}}
        if self.pattern is None:
            return spec | {"missingness": self.missingness}
        return spec | {"message_selector": {"depends_on": self.pattern}}

    def values(self, labels):
        values = dict(zip(self.sizes, labels, strict=True))
        return values | {DERIVED: int(meets(values, self.derived))} if self.derived else values


def meets(values, event):
    return all(values[name] in (labels if isinstance(labels, list) else [labels]) for name, labels in event.items())


def some(draw, items, chance):
    return [item for item in items if draw.random() < chance]


def random_world(draw):
    sizes = {name: draw.choice([2, 2, 3]) for name in "wxyz"[: draw.choice([2, 3, 3, 4])]}
    names = list(sizes)
    parents, independences = {}, []
    for place, name in enumerate(names):
        parents[name] = some(draw, names[:place], 0.5) if draw.random() < 0.4 else names[:place]
        if others := [other for other in names[:place] if other not in parents[name]]:
            independences.append(([name], others, parents[name]))
    derived = dict.fromkeys(draw.sample(names, draw.choice([1, 1, 2])), 0) if draw.random() < 0.3 else None
    labels = sizes | ({DERIVED: 2} if derived else {})
    order, missingness = draw.sample(names, len(names)), {}
    for place, name in enumerate(order):
        if place == 0 or draw.random() < 0.9:
            missingness[name] = some(draw, labels, 0.22) + [f"missing {gap}" for gap in some(draw, order[:place], 0.25)]
    pattern = some(draw, labels, 0.3) if draw.random() < 0.12 else None
    return World(sizes, parents, independences, order, missingness, pattern, derived, random_claim(draw, labels))


def random_claim(draw, labels):
    outcome, *others = draw.sample(list(labels), len(labels))
    claim = draw.choice([{"event": {outcome: 1}}] * 4 + [{"mean": outcome}, {"median": outcome}])
    given = {name: draw.choice([0, 1, [0, 1]]) for name in some(draw, others[1:], 0.4)}
    form = draw.choice(["plain", "given", "by", "difference", "ratio", "odds ratio", "odds ratio"])
    if form in ("plain", "given", "by"):
        claim |= {"by": others[:1]} if form == "by" else {}
        given |= {others[0]: 0} if form == "given" else {}
        return claim | ({"given": given} if given else {})
    compare = form if "event" in claim else "difference"
    return claim | {"given": given | {others[0]: 0}, "versus": given | {others[0]: 1}, "compare": compare}


def random_population(world, draw):
    """One with all chances positive, in which each value and gap depends on all that it may."""
    tables = {}

    def chance(what, outcome, size, condition):
        shares = tables.setdefault((what, condition), [draw.randint(1, 9) for _ in range(size)])
        return Fraction(shares[outcome], sum(shares))

    population = {}
    for labels in itertools.product(*map(range, world.sizes.values())):
        values = world.values(labels)
        mass = math.prod(
            chance(name, values[name], size, tuple(values[own] for own in world.parents[name]))
            for name, size in world.sizes.items()
        )
        for gaps in itertools.product((0, 1), repeat=len(labels)):
            known = values | {f"missing {name}": gap for name, gap in zip(world.gap_order, gaps, strict=True)}
            share = Fraction(1)
            for place, name in enumerate(world.gap_order):
                earlier = [f"missing {own}" for own in world.gap_order[:place]]
                causes = world.missingness.get(name, [*values, *earlier])
                causes = causes if world.pattern is None else [*world.pattern, *earlier]
                share *= chance(f"missing {name}", gaps[place], 2, tuple(known[cause] for cause in causes))
            population[labels, frozenset(itertools.compress(world.gap_order, gaps))] = mass * share
    return population


def is_independent(world, population, first, second, given):
    joint, left, right, strata = Counter(), Counter(), Counter(), Counter()
    for (labels, gaps), mass in population.items():
        known = world.values(labels) | {f"missing {name}": name in gaps for name in world.sizes}
        a, b, c = (tuple(known[name] for name in names) for names in (first, second, given))
        joint[a, b, c] += mass
        left[a, c] += mass
        right[b, c] += mass
        strata[c] += mass
    pairs = [(a, b, c) for a, c in left for b, same in right if same == c]
    return all(joint[a, b, c] * strata[c] == left[a, c] * right[b, c] for a, b, c in pairs)


def meets_assumptions(world, population):
    names, gaps = list(world.sizes), [f"missing {name}" for name in world.sizes]

    def depends_on(gap, cause):
        parents = [own for own in world.missingness.get(gap.removeprefix("missing "), []) if own in gaps]
        return gap == cause or any(depends_on(parent, cause) for parent in parents)

    stated = list(world.independences)
    if world.pattern is not None:
        stated.append((gaps, names, world.pattern))
    else:
        for name, causes in world.missingness.items():
            own = f"missing {name}"
            stated.append(([own], names + [gap for gap in gaps if not depends_on(gap, own)], causes))
    return all(is_independent(world, population, *independence) for independence in stated)


def complete_cases(world, population):
    """The cases whose seen labels leave one value for each variable of the claim."""
    claim = world.claim
    named = [
        *claim.get("event", [claim.get("mean", claim.get("median"))]),
        *claim.get("given", ()),
        *claim.get("by", ()),
    ]

    def is_complete(labels, gaps):
        options = [
            range(size) if name in gaps else [own]
            for (name, size), own in zip(world.sizes.items(), labels, strict=True)
        ]
        return len({tuple(map(world.values(filled).get, named)) for filled in itertools.product(*options)}) == 1

    return {case: mass for case, mass in population.items() if is_complete(*case)}


def claim_value(world, population, group):
    """None where it is undefined."""
    claim, sides = world.claim, []
    for key in ("given", "versus")[: 1 + ("versus" in claim)]:
        masses = Counter()
        for (labels, _), mass in population.items():
            values = world.values(labels)
            if meets(values, claim.get(key, {})) and meets(values, group):
                value = (
                    meets(values, claim["event"])
                    if "event" in claim
                    else values[claim.get("mean", claim.get("median"))]
                )
                masses[int(value)] += mass
        whole = sum(masses.values())
        if not whole:
            return None
        if "median" in claim:
            sides.append(min(value for value in masses if 2 * sum(masses[own] for own in range(value + 1)) >= whole))
        else:
            sides.append(Fraction(sum(value * mass for value, mass in masses.items())) / whole)
    if len(sides) == 1:
        return sides[0]
    first, second = sides
    if claim["compare"] == "difference":
        return first - second
    if claim["compare"] == "odds ratio":
        first, second = first * (1 - second), second * (1 - first)
    return first / second if second else None
