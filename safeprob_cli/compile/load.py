"""From the bytes of a spec to what it declares."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from safeprob_cli.compile.problem import compile_problem
from safeprob_cli.errors import Fault, Faults, InputError, KeyPath, refuse
from safeprob_cli.model.problem import Problem
from safeprob_cli.spec import models, shapes
from safeprob_cli.spec.document import parse_document

if TYPE_CHECKING:
    from safeprob_cli.model.inference import Inference
    from safeprob_cli.spec.overrides import Override


class SpecFile:
    """A spec's text, with what is needed to read it and to point into it."""

    def __init__(self, file: str, data: bytes, folder: Path, overrides: Sequence["Override"] = ()) -> None:
        self.file, self.data, self.folder, self.overrides = file, data, folder, overrides
        self.name = "stdin" if file == "-" else Path(file).stem
        self._changed: list[tuple[KeyPath, Override]] = []

    def load(self) -> "Problem | Inference":
        root, found = parse_document(self.data)
        if root == "":
            raise refuse("this spec is empty", (), "`safeprob init FILE` writes one to start from")
        for override in self.overrides:
            root, path = override.apply(root)
            self._changed.append((path, override))
        faults = Faults()
        if found:
            faults.add(InputError(found))
        if isinstance(root, dict) and "inference" in root and "outcomes" in root:
            raise refuse("`inference` cannot stand beside `outcomes`", ("inference",), "make two specs", on_key=True)
        is_inference = (
            isinstance(root, dict) and any(key[:5].lower() == "infer" for key in root) and "outcomes" not in root
        )
        top = shapes.fields(root, (), models.InferenceSpec if is_inference else models.Spec, faults)
        with faults.catch():
            self.name = shapes.text(top.get("name", self.name), ("name",))
        if not is_inference:
            return compile_problem(top, self.name, self.folder, faults)
        if "inference" not in top:
            faults.settle()
        from safeprob_cli.compile.inference import compile_inference

        return compile_inference(top, self.name, faults)

    def place(self, faults: Sequence[Fault]) -> list[Fault]:
        """The faults with their files, lines and columns, in the same order."""
        from safeprob_cli.spec.positions import place_faults

        return place_faults(map(self._blame, faults), self.file, self.data)

    def _blame(self, fault: Fault) -> Fault:
        for path, override in reversed(self._changed):
            if fault.file is None and fault.path[: len(path)] == path:
                return override.blame(fault)
        return fault
