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
_WHOLE_VALUE = re.compile(r""""([^"\r\n]+)"|'([^'\r\n]+)'|:[ \t]([^\r\n"'#{}]+)""")
"""A name in quotes or after a colon can hold the signs at which a phrase ends."""
_SUFFIX = re.compile(r"\.[A-Za-z]")


def patterns_in_tree(root: Node) -> list[str]:
    """The paths and globs at the keys that name files."""
    patterns = []
    for section_key, key in _PLACES:
        section = root.get(section_key) if isinstance(root, dict) else None
        if isinstance(section, dict) and isinstance(section.get(key), str):
            patterns.append(section[key])
    return patterns


def files_in_text(text: str, folder: Path, name: str) -> list[Path]:
    """The files that the text could mean. Any word of it may be a file's name, as its key may be what is wrong.

    A spec can have a million words, so lines are passed over that have neither a file's suffix nor this `name`.
    """
    patterns = []
    for value in _AFTER_FILE_KEY.findall(text):
        patterns += [value.strip(), re.split(r"[,}]", value)[0].strip()]
    name = name.lower()
    text = "\n".join(line for line in text.splitlines() if name in line.lower() or _SUFFIX.search(line))
    phrases = {phrase.strip().removeprefix("- ") for phrase in _PHRASE.findall(text)}
    phrases.update(" ".join(phrases).split())
    phrases.update("".join(groups).strip() for groups in _WHOLE_VALUE.findall(text))
    words = sorted(word for word in phrases if name in word.lower() or _SUFFIX.search(word))
    patterns += [word for word in words if "*" in word or "?" in word]
    existing = [folder / word for word in words if os.path.isfile(os.path.join(folder, word))]
    return [*matching_files(patterns, folder), *existing]


def matching_files(patterns: Iterable[str], folder: Path) -> list[Path]:
    """The existing files and folders that each pattern is the name of, or matches as a glob."""
    names = []
    for pattern in patterns:
        if pattern and "\0" not in pattern:
            names += [pattern, *sorted(glob.glob(pattern, root_dir=folder, recursive=True))]
    return [folder / name for name in names if os.path.exists(folder / name)]
