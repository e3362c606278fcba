"""Labels: text as typed, matched exactly or else leniently, and quoted inside compound names."""

import json
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cached_property

from safeprob_cli.errors import KeyPath, refuse

_NEEDS_QUOTES = frozenset(',=|()?"')
_SHOWN_CHARACTERS = 60
_MENTIONED_CHARACTERS = 400
_LISTED_NAMES = 8
_COMPARED_NAMES = 2000
_SAME_TRUTH = {"true": "yes", "yes": "true", "false": "no", "no": "false"}
"""These are different labels, but one is easily written for the other, as by Python's True."""


def fold(text: str) -> str:
    """The form in which labels that differ in case, outer spaces or Unicode form are equal."""
    return unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold()).strip()


def quote(label: str) -> str:
    """A label as it stands inside the name of a report or of a value of several variables."""
    return label if _NEEDS_QUOTES.isdisjoint(label) else json.dumps(label, ensure_ascii=False)


def assignment_text(values: Iterable[tuple[str, str]]) -> str:
    """Such as `x=1, y=a`, from the name and the label of each variable."""
    return ", ".join(f"{quote(variable)}={quote(label)}" for variable, label in values)


def cite(text: str, most: int = _SHOWN_CHARACTERS) -> str:
    """Users' text for an error message: in quotes, and cut short when long."""
    return f"'{text}'" if len(text) <= most else f"'{text[:most]}...'"


def mention(name: str) -> str:
    """A name for a sentence of a report. One of many variables must be whole, as its end may be all that differs."""
    return cite(name, _MENTIONED_CHARACTERS)


def nearest(text: str, names: Sequence[str], likeness: float = 0.6) -> str | None:
    """The name that `text` may have been meant for, if difflib finds one at least this alike."""
    import difflib

    by_folded = {fold(name)[:_SHOWN_CHARACTERS]: name for name in names[:_COMPARED_NAMES]}
    folded = fold(text)[:_SHOWN_CHARACTERS]
    if _SAME_TRUTH.get(folded) in by_folded:
        return by_folded[_SAME_TRUTH[folded]]
    close = difflib.get_close_matches(folded, by_folded, n=1, cutoff=likeness)
    return by_folded[close[0]] if close else None


def did_you_mean(text: str, names: Sequence[str]) -> str | None:
    """A hint that quotes one near name. Unlike `suggest`, it never lists what a data file holds."""
    near = nearest(text, names)
    return None if near is None else f"did you mean {cite(near)}?"


def suggest(text: str, names: Sequence[str]) -> str | None:
    """A hint that offers the nearest name, or else lists the names."""
    return did_you_mean(text, names) or (f"the choices are {cite_some(names, _LISTED_NAMES)}" if names else None)


def cite_some(names: Sequence[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    rest = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(map(cite, names[:most])) + rest


class Labels:
    """Distinct names in declared order."""

    def __init__(self, names: Iterable[str] | range) -> None:
        """The names of a range are written out only when they are needed, as there may be millions."""
        self._items = names if isinstance(names, range) else tuple(names)

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: int) -> str:
        return str(self._items[index])

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(map(str, self._items)) if isinstance(self._items, range) else self._items

    @cached_property
    def exact(self) -> dict[str, int]:
        """The index of each name."""
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def _folded(self) -> dict[str, list[int]]:
        table: dict[str, list[int]] = {}
        for index, name in enumerate(self.names):
            table.setdefault(fold(name), []).append(index)
        return table

    def matches(self, text: str) -> list[int]:
        """The label that is exactly `text`, or else all that equal it once folded."""
        return [self.exact[text]] if text in self.exact else self._folded.get(fold(text), [])

    def find(self, text: str) -> int | None:
        """The one label that `text` stands for."""
        found = self.matches(text)
        return found[0] if len(found) == 1 else None

    def span(self, text: str) -> range | None:
        """The labels that `low..high` stands for; empty if the ends are in the wrong order."""
        low, dots, high = text.partition("..")
        if not dots:
            return None
        first, last = self.find(low), self.find(high)
        return None if first is None or last is None else range(first, last + 1)

    def index(self, text: str, kind: str, path: KeyPath, *, on_key: bool = False) -> int:
        """Like `find`, but a miss is a fault at `path` about a name of this `kind`."""
        found = self.matches(text)
        if len(found) == 1:
            return found[0]
        if found:
            rivals = " or ".join(cite(self.names[index]) for index in found[:_LISTED_NAMES])
            raise refuse(f"{cite(text)} could be {rivals}", path, "type it exactly", on_key=on_key)
        hint = suggest(text, self.names)
        raise refuse(f"unknown {kind} {cite(text)}", path, hint, on_key=on_key)
