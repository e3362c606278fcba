"""The files that a spec names, so that no output replaces one."""

import glob
import os
import re
from collections.abc import Iterable
from pathlib import Path

from safeprob_cli.spec.nodes import Node

_PLACES = (("observed", "file"), ("marginal", "file"), ("marginal", "network"))

_AFTER_FILE_KEY = re.compile(r"""(?:file|network)["']?\s*:\s*(?:&\S+\s+)?["']?([^\r\n"'#]+)""")
_PHRASE = re.compile(r"""[^\r\n"'#,:{}\[\]]+""")


def patterns_in_tree(root: Node) -> list[str]:
    """The paths and globs at the keys that name files."""
    patterns = []
    for section_key, key in _PLACES:
        section = root.get(section_key) if isinstance(root, dict) else None
        if isinstance(section, dict) and isinstance(section.get(key), str):
            patterns.append(section[key])
    return patterns


def files_in_faulty_text(text: str, folder: Path) -> list[Path]:
    """Every file that the text could mean. Any word of it may be a file's name, as its key may be what is wrong."""
    patterns = []
    for value in _AFTER_FILE_KEY.findall(text):
        patterns += [value.strip(), re.split(r"[,}]", value)[0].strip()]
    phrases = {phrase.strip().removeprefix("- ") for phrase in _PHRASE.findall(text)}
    words = {word for phrase in phrases for word in phrase.split()}
    existing = [folder / name for name in sorted(phrases | words) if os.path.isfile(os.path.join(folder, name))]
    return [*matching_files(patterns, folder), *existing]


def matching_files(patterns: Iterable[str], folder: Path) -> list[Path]:
    """The existing files and folders that each pattern is the name of, or matches as a glob."""
    names = []
    for pattern in patterns:
        if pattern and "\0" not in pattern:
            names += [pattern, *sorted(glob.glob(pattern, root_dir=folder, recursive=True))]
    return [folder / name for name in names if os.path.exists(folder / name)]
