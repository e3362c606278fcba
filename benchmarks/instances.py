"""Invented problems of any size, the same on every run."""

import json
import random


def overlapping(n: int, layout: str, seed: int) -> tuple[list[list[int]], list[int]]:
    """`n // 2` messages of 2 to 20 outcomes that cover all `n`, and a weight for each outcome.

    The layout is `scattered` (outcomes drawn at random) or `ranges` (consecutive outcomes).
    Message k holds outcomes 2k and 2k + 1, which is what covers them all.
    """
    rng = random.Random(seed)
    messages = []
    for k in range(n // 2):
        own = range(2 * k, n if k == n // 2 - 1 else 2 * k + 2)
        size = rng.randint(len(own), min(20, n))
        if layout == "ranges":
            start = rng.randint(max(0, own.stop - size), min(own.start, n - size))
            messages.append(list(range(start, start + size)))
        else:
            members = set(own)
            while len(members) < size:
                members.add(rng.randrange(n))
            messages.append(sorted(members))
    return messages, [rng.randint(1, 100) for _ in range(n)]


def overlapping_spec(n: int, layout: str, seed: int) -> str:
    """The same problem as a spec, in the part of YAML that is also JSON."""
    messages, weights = overlapping(n, layout, seed)
    table = {f"x{x}": weight for x, weight in enumerate(weights)}
    sets = {f"m{k}": [f"x{x}" for x in members] for k, members in enumerate(messages)}
    return json.dumps({"outcomes": list(table), "marginal": {"weights": table}, "messages": sets})
