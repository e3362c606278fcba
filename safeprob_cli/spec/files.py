"""Finding specs, reading their bytes, and listing the files that they name, so that no output replaces one."""

import glob
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.spec import MAX_SPEC_BYTES
from safeprob_cli.spec.nodes import Node

_PLACES = (("observed", "file"), ("observed", "roster"), ("marginal", "file"), ("marginal", "network"))


def find_specs(name: str) -> list[str]:
    """The YAML files below a folder, hidden ones aside. Any other name, or a folder with none, stands for itself.

    A folder that cannot be listed is among the results, so that reading it gives the error.
    """
    if name == "-":
        return [name]
    found: list[str] = []
    visited: set[str] = set()
    walk = os.walk(name, onerror=lambda error: found.append(error.filename), followlinks=True)
    for folder, subfolders, files in walk:
        real_folder = os.path.realpath(folder)
        if real_folder in visited:  # A link can lead back to where it started.
            subfolders.clear()
            continue
        visited.add(real_folder)
        subfolders[:] = sorted(subfolder for subfolder in subfolders if not subfolder.startswith("."))
        visible = sorted(file for file in files if not file.startswith("."))
        found += [os.path.join(folder, file) for file in visible if file.lower().endswith((".yaml", ".yml"))]
    return found or [name]


def read_spec(file: str) -> bytes:
    """Up to one byte past the limit, which the parser then refuses. `-` is standard input."""
    try:
        if file == "-":
            return sys.stdin.buffer.read(MAX_SPEC_BYTES + 1)
        with open(file, "rb") as stream:
            return stream.read(MAX_SPEC_BYTES + 1)
    except OSError as error:
        message = f"cannot read this: {error.strerror}"
        if os.path.isdir(file) and os.access(file, os.R_OK):
            message = "no spec found: this folder has no .yaml or .yml file"
        raise InputError([Fault(message, file=file)]) from None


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
