"""Errors as compilers print them: the place, the cause, the line with a caret, and a hint."""

from collections.abc import Iterable
from pathlib import Path

from safeprob_cli.errors import Fault
from safeprob_cli.report.escaping import defused, visible

_BEFORE, _AFTER = 50, 26
"""How much of a long line is shown on each side of the caret."""


def place(file: str | None, line: int | None = None, column: int | None = None) -> str:
    """`file:line:column`, as far as it is known."""
    parts = (file, line, column) if line else (file,)
    return ":".join(str(part) for part in parts if part)


def with_hint(fault: Fault) -> str:
    """The cause and the hint on one line."""
    return f"{fault.message} ({fault.hint})" if fault.hint else fault.message


def crash_fault(file: str, error: Exception) -> Fault:
    """An exception that nothing expected, with the line of safeprob that raised it."""
    import traceback

    frame = traceback.extract_tb(error.__traceback__)[-1]
    message = f"internal error: {type(error).__name__}: {str(error)[:200]} ({Path(frame.filename).name}:{frame.lineno})"
    return Fault(message, hint="this is a fault in safeprob, not in the spec", file=file)


def fault_text(faults: Iterable[Fault]) -> str:
    lines = []
    for fault in faults:
        where = place(fault.file, fault.line, fault.column)
        prefix = f"{where}: " if where else ""
        lines.append(visible(f"{prefix}error: {fault.message}"))
        if fault.excerpt and fault.excerpt.strip():
            lines += _excerpt(fault.excerpt, fault.line or 1, fault.column or 1)
        if fault.hint:
            lines.append(f"  hint: {visible(fault.hint)}")
    return defused("".join(f"{line}\n" for line in lines))


def _excerpt(text: str, line: int, column: int) -> list[str]:
    """The line, cut down to the part around the column, and a caret below that."""
    from rich.cells import cell_len

    before = text[: column - 1]
    if len(before) > _BEFORE + len("..."):
        before = f"...{before[-_BEFORE:]}"
    after = text[column - 1 :]
    room = _BEFORE + _AFTER - len(before)
    if len(after) > room + len("..."):
        after = f"{after[:room]}..."
    gutter = " " * len(str(line))
    indent = " " * cell_len(visible(before))
    return [f"  {line} | {visible(before + after)}", f"  {gutter} | {indent}^"]
