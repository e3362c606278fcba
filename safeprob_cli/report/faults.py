"""Errors as compilers print them: the place, the cause, the line with a caret, and a hint."""

from collections.abc import Iterable

from safeprob_cli.errors import Fault
from safeprob_cli.report.escaping import defused, visible

_BEFORE, _AFTER = 50, 26
"""How much of a long line is shown on each side of the caret."""


def place(fault: Fault) -> str:
    return ":".join(str(part) for part in (fault.file, fault.line, fault.line and fault.column) if part)


def fault_text(faults: Iterable[Fault]) -> str:
    lines = []
    for fault in faults:
        lines.append(visible(f"{place(fault)}: error: {fault.message}".removeprefix(": ")))
        if fault.excerpt and fault.excerpt.strip():
            lines += _excerpt(fault.excerpt, fault.line or 1, fault.column or 1)
        if fault.hint:
            lines.append(f"  hint: {visible(fault.hint)}")
    return defused("".join(f"{line}\n" for line in lines))


def _excerpt(text: str, line: int, column: int) -> list[str]:
    from rich.cells import cell_len

    before, after = text[: column - 1], text[column - 1 :]
    before = before if len(before) <= _BEFORE + 3 else f"...{before[-_BEFORE:]}"
    room = _BEFORE + _AFTER - len(before)
    after = after if len(after) <= room + 3 else f"{after[:room]}..."
    gutter = " " * len(str(line))
    return [f"  {line} | {visible(before + after)}", f"  {gutter} | {' ' * cell_len(visible(before))}^"]
