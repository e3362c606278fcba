"""Reading every entry of a mapping or a list, so that all their faults are reported together."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from safeprob_cli.errors import Faults, InputError, KeyPath

Entry = TypeVar("Entry")
Result = TypeVar("Result")


def read_entries(
    entries: Mapping[str, Entry], path: KeyPath, read: Callable[[str, Entry, KeyPath], Result]
) -> list[Result]:
    """`read(name, entry, its path)` for each entry of the mapping at `path`."""
    results = []
    with Faults() as faults:
        for name, entry in entries.items():
            try:
                results.append(read(name, entry, (*path, name)))
            except InputError as error:
                faults.add(error)
    return results


def read_items(items: Iterable[Entry], path: KeyPath, read: Callable[[Entry, KeyPath], Result]) -> list[Result]:
    """`read(item, its path)` for each item of the list at `path`."""
    results = []
    with Faults() as faults:
        for index, item in enumerate(items):
            try:
                results.append(read(item, (*path, index)))
            except InputError as error:
                faults.add(error)
    return results
