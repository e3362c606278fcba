"""The rules of a selector: where each applies, and the chances that it gives the options."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.events import EventReader
from safeprob_cli.compile.gathering import read_items, read_keyed
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import Event
from safeprob_cli.model.space import Interval
from safeprob_cli.numerals import short
from safeprob_cli.numerics.ratios import Exact, Indices
from safeprob_cli.spec.sections.selectors import SelectorRule

Chosen = dict[int, Interval]
"""A rule's `choose`: the range of the chance of each option that it names."""


class NamedChances(NamedTuple):
    """Every option that a rule names, sorted by rule and then option, with the ends of its chance over `scale`."""

    rule: Indices
    option: Indices
    low: Exact
    high: Exact
    scale: int


def first_rules(
    rules: Sequence[SelectorRule], path: KeyPath, reader: EventReader, size: int, points_in: Callable[[Event], Indices]
) -> Indices:
    """The first rule whose `when` holds at each of `size` points, or -1."""
    first = np.full(size, -1)
    with Faults() as faults:
        for index, rule in enumerate(rules):
            with faults.catch():
                points = points_in(reader.read(rule.when, (*path, index, "when")))
                left = points[first[points] < 0]
                is_spare_default = not rule.when and all(earlier.when for earlier in rules[:index])
                if len(points) and not len(left) and not is_spare_default:
                    hint = "only the first rule whose `when` holds applies, so move this one up or join the two"
                    raise refuse("this rule never applies, as earlier rules cover its cases", (*path, index), hint)
                first[left] = index
    return first


def read_choices(rules: Sequence[SelectorRule], path: KeyPath, options: Labels, kind: str) -> list[Chosen]:
    """What each rule chooses. `kind` names the options in errors."""
    return read_items(rules, path, lambda rule, where: _chosen(rule.choose, (*where, "choose"), options, kind))


def _chosen(chances: Mapping[str, Interval], path: KeyPath, options: Labels, kind: str) -> Chosen:
    chosen = read_keyed(chances, path, partial(options.index, kind=kind), lambda _, chance, where: chance)
    least = sum((low for low, _ in chosen.values()), Fraction(0))
    most = sum((high for _, high in chosen.values()), Fraction(0))
    if least > 1:
        total = f"at least {short(least, 12)}"
    elif most < 1 and len(chosen) == len(options):
        total = f"at most {short(most, 12)}"
    else:
        return chosen
    hint = "write fractions such as 1/3, or leave one option out to give it the rest"
    raise refuse(f"no selector can meet this rule: its chances sum to {total}, not 1", path, hint)


def named_chances(choices: Sequence[Chosen], path: KeyPath) -> NamedChances:
    named = [(rule, option) for rule, chosen in enumerate(choices) for option in sorted(chosen)]
    ends = [end.as_integer_ratio() for rule, option in named for end in choices[rule][option]]
    numerators, scale = common_scale(ends, path)
    rules, options = np.array(named, dtype=np.int64).reshape(-1, 2).T
    return NamedChances(rules, options, numerators[::2], numerators[1::2], scale)
