"""GitHub-flavoured Markdown, for a job summary or a comment."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

from safeprob_cli.report.answer import Answer
from safeprob_cli.report.blocks import (
    Bar,
    Block,
    Bullets,
    Code,
    Heading,
    Paragraph,
    Span,
    Table,
    bar_text,
    hidden_rows,
)
from safeprob_cli.report.escaping import defused, visible
from safeprob_cli.report.summary import document
from safeprob_cli.report.view import View

_ICONS = {"passed": "✅ ", "FAILED": "❌ ", "invalid": "❌ ", "crashed": "❌ ", "undecided": "❓ "}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SYNTAX = re.compile(r"[\\`*\[\]|~#$&<>]|(?<![^\W_])_|_(?![^\W_])|:(?=[/:])|(?<=www)\.", re.IGNORECASE)
_FOUND_LATER = re.compile(r"[@$]|#(?=\d)|:(?=[\w+\\-]+:)")
"""GitHub finds addresses, mentions, maths, issues and emoji in the parsed text, where only a comment parts them."""
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    return defused("\n\n".join(filter(None, map(_block, document(answers, view))))) + "\n"


def _escaped(text: str) -> str:
    text = _SYNTAX.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), visible(text))
    return _FOUND_LATER.sub(r"\g<0><!---->", text)


def _inline(part: str | Span | Bar) -> str:
    if isinstance(part, Bar):
        return f"`{bar_text(part)}`"
    if isinstance(part, str):
        return _escaped(part)
    text = _escaped(part.text)
    if part.tone in ("strong", "bad", "warn") and (core := text.strip()):
        text = text.replace(core, f"**{core}**", 1)
    return _ICONS.get(part.text, "") * (part.tone in ("good", "bad", "warn")) + text


def _line(parts: Iterable[str | Span]) -> str:
    """Text that starts a line, where an indent, a dash or a number would open a block."""
    return _OPENS_BLOCK.sub(r"\1\\", "".join(map(_inline, parts)).strip())


def _block(block: Block) -> str:
    if isinstance(block, Heading):
        aside = f" ({_escaped(block.aside)})" if block.aside else ""
        return f"{'#' * (block.level + 1)} {_escaped(block.text)}{aside}"
    if isinstance(block, Paragraph):
        return _line(block.spans)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_line([item])}" for item in block.items)
    if isinstance(block, Code):
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return "\n".join([f"{fence}yaml", *map(visible, block.text.split("\n")), fence])
    return _table(block) if isinstance(block, Table) else ""


def _table(table: Table) -> str:
    header = [_escaped(title) for title in table.header]
    for column, cell in enumerate(table.rows[0] if table.rows else ()):
        if isinstance(cell, Bar):
            header[column] = "0 to 1"
    rows = [header, ["---"] * len(header), *(list(map(_inline, row)) for row in table.rows)]
    lines = [f"| {' | '.join(row)} |" for row in rows]
    return "\n".join([*lines, "", hidden_rows(table.hidden)] if table.hidden else lines)
