"""What a page's terms mean, for a reader who has neither the manual nor a terminal."""

import re
from collections.abc import Iterator, Sequence

from safeprob_cli.report.blocks import Block, Heading, Span, Table, say

_MEANINGS = {
    r"^(un)?safe(,| [-~0-9]|$)| is (un)?safe for ": (
        "Safe",
        "means that the stated chances are right however the messages were chosen or the values went missing, "
        "within what is assumed.",
    ),
    r", gap ": ("Gap", "is the most by which a stated chance can differ from the true one."),
    r"^safe for$": ("Safe for", "a use means that the method keeps its promise whatever the true parameter is."),
    r"^max bias$": (
        "Max bias",
        "is the factor by which the odds of the missing values may differ from missing at random before the claim "
        "stops holding. The larger it is, the less the claim depends on them.",
    ),
    r"^at random$": ("At random", "is the estimate if the missing values are like the seen ones of similar cases."),
    r"^complete( cases)?$": ("Complete", "is the figure from only the cases with nothing missing."),
}
"""By a pattern that finds a term in a heading, a column's title or a verdict: the term, and the rest of its line."""


def with_meanings(blocks: Sequence[Block]) -> Iterator[Block]:
    """The page, with a line on each term below the first block that uses it."""
    unexplained = dict(_MEANINGS)
    for block in blocks:
        yield block
        texts = _own_texts(block) if unexplained else []
        for pattern in [pattern for pattern in unexplained if any(re.search(pattern, text) for text in texts)]:
            term, meaning = unexplained.pop(pattern)
            yield say(Span(term, "strong"), Span(f" {meaning}", "dim"))


def _own_texts(block: Block) -> list[str]:
    if isinstance(block, Table):
        return [*block.header, *(cell.text for row in block.rows for cell in row if isinstance(cell, Span))]
    return [block.text] if isinstance(block, Heading) and block.level > 1 else []
