"""Reading every entry of a mapping or a list, so that all their faults are reported together."""

from collections.abc import Callable, Iterable, Mapping
from typing import TypeVar

from safeprob_cli.errors import Faults, InputError, KeyPath, refuse, skip
from safeprob_cli.labels import cite

Step = TypeVar("Step", bound=str | int)
Key = TypeVar("Key")
Entry = TypeVar("Entry")
Result = TypeVar("Result")


def read_entries(
    entries: Mapping[Step, Entry], path: KeyPath, read: Callable[[Step, Entry, KeyPath], Result]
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
    return read_entries(dict(enumerate(items)), path, lambda _, item, where: read(item, where))


def read_keyed(
    entries: Mapping[str, Entry],
    path: KeyPath,
    find: Callable[..., Key],
    read: Callable[[Key, Entry, KeyPath], Result],
) -> dict[Key, Result]:
    """Like `read_entries`, for keys that `find` looks up, such as labels. No two may stand for the same thing."""
    results: dict[Key, Result] = {}

    def add(name: str, entry: Entry, where: KeyPath) -> None:
        key = find(name, path=where, on_key=True)
        if key in results:
            raise refuse(f"{cite(name)} is listed twice", where, on_key=True)
        results[key] = read(key, entry, where)

    read_entries(entries, path, add)
    return results


def need(part: Result | None) -> Result:
    """A part that was read earlier. None had a fault, so whatever is being read now is given up."""
    if part is None:
        raise skip()
    return part
