"""Small specs with decisions, and reading the answers of `safeprob decide`."""

from tests.support.running import answer

DOORS = {door: {car: int(door == car) for car in "abc"} for door in "abc"}
GAME = {"outcomes": list("abc"), "marginal": "uniform", "messages": {"opens c": ["a", "b"], "opens b": ["a", "c"]}}
FAIR = GAME | {"updates": {"fair": {"pretend": "uniform"}}}
# The die of greatest entropy with mean 4.5 is irrational, so all that follows from it is inexact.
DIE = {"outcomes": "1..6", "assume": [{"mean": "outcome", "equals": 4.5}]}


def decisions(spec, *options):
    entry = answer(spec, *options, command="decide")
    assert not entry["errors"], entry["errors"]
    return {decision["name"]: decision for decision in entry["decisions"]}


def decided(spec, decision, *options):
    return decisions(spec | {"decisions": {"d": decision}}, *options)["d"]


def summary(update):
    return update["decision_safety"], update["minimax"], update["admissible"]
