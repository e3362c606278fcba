"""The files that a spec names, so that no output replaces one."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from safeprob_cli.spec.nodes import Node

_PLACES = (
    ("observed", "file"),
    ("observed", "roster"),
    ("observed", "roster"),
    ("marginal", "file"),
    ("marginal", "network"),
)


def patterns_in_tree(root: Node) -> list[str]:
    """The paths and globs at the keys that name files."""
    patterns = []
    for section_key, key in _PLACES:
        section = root.get(section_key) if isinstance(root, dict) else None
        if isinstance(section, dict) and isinstance(section.get(key), str):
            patterns.append(section[key])
    return patterns


def matching_files(patterns: Iterable[str], folder: Path) -> list[Path]:
    """The existing files and folders that each pattern is the name of, or matches as a glob."""
    names = []
    for pattern in patterns:
        if pattern and "\0" not in pattern:
            names += [pattern, *sorted(glob.glob(pattern, root_dir=folder, recursive=True))]
    return [folder / name for name in names if os.path.exists(folder / name)]
