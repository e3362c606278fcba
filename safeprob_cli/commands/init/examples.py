"""The example specs that ship with safeprob."""

import glob
from itertools import takewhile
from pathlib import Path

from safeprob_cli.spec.document import parse_document
from safeprob_cli.spec.files import patterns_in_tree

_PACKAGE = Path(__file__).parents[2]


def examples() -> dict[str, Path]:
    """A wheel has them inside the package, and a checkout beside it."""
    folder = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "specs"
    return {path.stem: path for path in sorted(folder.glob("*.yaml"), key=lambda path: path.stem)}


def story(example: Path) -> str:
    """The comment with which an example starts."""
    lines = example.read_text(encoding="utf-8").splitlines()
    return " ".join(line.lstrip("# ") for line in takewhile(lambda line: line.startswith("#"), lines))


def data_files(example: Path) -> dict[str, bytes]:
    """The files that an example reads, by their paths relative to it."""
    patterns = patterns_in_tree(parse_document(example.read_bytes()).root)
    names = (name for pattern in patterns for name in glob.glob(pattern, root_dir=example.parent, recursive=True))
    return {name: (example.parent / name).read_bytes() for name in sorted(names)}
