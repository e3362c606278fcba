"""Finding specs, and reading their bytes."""

import os
import sys

from safeprob_cli.errors import Fault, InputError
from safeprob_cli.limits.spec import MAX_SPEC_BYTES


def find_specs(name: str) -> list[str]:
    """The YAML files below a folder, hidden ones aside. Any other name, or a folder with none, stands for itself."""
    found: list[str] = []
    seen: set[str] = set()
    walk = os.walk(name, onerror=lambda error: found.append(error.filename), followlinks=True) if name != "-" else ()
    for folder, folders, files in walk:
        if os.path.realpath(folder) in seen:  # A link can lead back to where it started.
            folders.clear()
            continue
        seen.add(os.path.realpath(folder))
        folders[:] = sorted(child for child in folders if not child.startswith("."))
        specs = (file for file in files if file.lower().endswith((".yaml", ".yml")) and not file.startswith("."))
        found += [os.path.join(folder, file) for file in sorted(specs)]
    return found or [name]


def read_spec(file: str) -> bytes:
    """Up to one byte past the limit, which the parser then refuses."""
    try:
        if file == "-":
            return sys.stdin.buffer.read(MAX_SPEC_BYTES + 1)
        with open(file, "rb") as stream:
            return stream.read(MAX_SPEC_BYTES + 1)
    except OSError as error:
        empty = os.path.isdir(file) and os.access(file, os.R_OK)
        message = (
            "no spec found: this folder has no .yaml or .yml file" if empty else f"cannot read this: {error.strerror}"
        )
        raise InputError([Fault(message, file=file)]) from None
