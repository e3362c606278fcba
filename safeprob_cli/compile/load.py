"""From the text of a spec, or a Python mapping, to what it declares."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from safeprob_cli.compile.compiler import compile_spec
from safeprob_cli.errors import Fault, Faults, InputError, KeyPath, refuse
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.data import TableSource
from safeprob_cli.spec.document import Document, parse_document
from safeprob_cli.spec.files import matching_files, patterns_in_tree
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.overrides import Override
from safeprob_cli.spec.positions import place_faults, place_in_mapping
from safeprob_cli.spec.python_values import node_of
from safeprob_cli.spec.reading import is_about_inference, valid_parts
from safeprob_cli.spec.validation import validate

if TYPE_CHECKING:
    from safeprob_cli.model.inference import Inference


@dataclass
class SpecFile:
    """A spec, with what is needed to read it and to point into it.

    `file` is its name in errors, and `source` its YAML or a mapping. The files that it names are relative to `folder`.
    `overrides` change single keys, and `data` replaces `observed.file`.
    """

    file: str
    source: bytes | Mapping[Any, Any]
    folder: Path
    overrides: Sequence[Override] = ()
    data: TableSource | None = None

    def __post_init__(self) -> None:
        self.name = "stdin" if self.file == "-" else Path(self.file).stem
        self._overridden: list[tuple[KeyPath, Override]] = []

    def compile(self) -> "CompiledSpec | Inference":
        """Raises InputError with every independent fault. `place` gives these their lines."""
        root, syntax_faults = self._parse()
        if root == "":
            raise refuse("this spec is empty", (), "`safeprob init FILE` writes one to start from")
        root = self._with_overrides(root)
        if isinstance(root, dict) and isinstance(root.get("name"), str):
            self.name = root["name"] or self.name
        with Faults() as faults:
            if syntax_faults:
                faults.add(InputError(syntax_faults))
            if is_about_inference(root):
                return self._compile_inference(root)
            if self.data is not None:
                root = _with_data_file(root)
            return compile_spec(valid_parts(root, faults), self.name, self.folder, self.data, faults)

    def place(self, faults: Sequence[Fault]) -> list[Fault]:
        """The faults with their files, lines and columns, in the same order. A mapping has subscripts for lines."""
        blamed = [self._blame_override(fault) for fault in faults]
        if isinstance(self.source, bytes):
            return place_faults(blamed, self.file, self.source)
        return [place_in_mapping(fault, self.file, self.source) for fault in blamed]

    def named_files(self) -> list[Path]:
        """The existing files at the keys that name files, before and after the overrides, with globs expanded."""
        patterns: list[str] = []
        with suppress(InputError):
            root = self._parse().root
            patterns += patterns_in_tree(root)
            patterns += patterns_in_tree(self._with_overrides(root))
        return list(dict.fromkeys(matching_files(patterns, self.folder)))

    def _parse(self) -> Document:
        if isinstance(self.source, bytes):
            return parse_document(self.source)
        return Document(node_of(self.source), [])

    def _with_overrides(self, root: Node) -> Node:
        self._overridden = []
        for override in self.overrides:
            root, path = override.apply(root)
            self._overridden.append((path, override))
        return root

    def _blame_override(self, fault: Fault) -> Fault:
        for path, override in reversed(self._overridden):
            if fault.file is None and fault.path[: len(path)] == path:
                return override.blame(fault)
        return fault

    def _compile_inference(self, root: Node) -> "Inference":
        from safeprob_cli.compile.inference import compile_inference
        from safeprob_cli.spec.sections.inference import InferenceSpec

        if self.data is not None:
            raise refuse("a spec with `inference` reads no table of data", ("inference",), on_key=True)
        return compile_inference(validate(InferenceSpec, root), self.name)


def _with_data_file(root: Node) -> Node:
    """Data that are given apart from the spec stand in for `observed.file`, and even for all of `observed`."""
    if not isinstance(root, dict):
        return root
    observed = root.get("observed") or {}
    if not isinstance(observed, dict):
        return root
    if "counts" in observed:
        hint = "leave out one of the two"
        raise refuse("a table of data cannot be given beside `counts`", ("observed", "counts"), hint, on_key=True)
    return root | {"observed": observed | {"file": observed.get("file") or "the data"}}
