"""GitHub-flavoured Markdown, for a job summary or a comment."""

import re
from collections.abc import Iterable, Sequence
from typing import IO

from safeprob_cli.report.answer import Answer
from safeprob_cli.report.blocks import (
    Bar,
    Bullets,
    Code,
    Heading,
    Paragraph,
    Prose,
    Span,
    Table,
    bar_text,
    hidden_rows,
)
from safeprob_cli.report.code_spans import with_code_spans
from safeprob_cli.report.escaping import defused, visible
from safeprob_cli.report.summary import document
from safeprob_cli.report.view import View

_ICONS = {"passed": "✅ ", "FAILED": "❌ ", "bad spec": "❌ ", "crashed": "❌ ", "undecided": "❓ "}
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
_SYNTAX = re.compile(r"[\\`*\[\]|~#$&<>]|(?<![^\W_])_|_(?![^\W_])|:(?=[/:])|(?<=www)\.", re.IGNORECASE)
_FOUND_LATER = re.compile(r"[@$]|#(?=\d)|:(?=[\w+\\-]+:)")
"""GitHub finds addresses, mentions, maths, issues and emoji in the parsed text, where only a comment parts them."""
_PLAIN_CODE = re.compile(r"[\w .,:=/%{}\[\]-]+")
"""Can stand between backticks, even in a table."""
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)](?: |$))|(?=[-+=]))")


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    texts = [_block(block) for block in document(answers, view) if isinstance(block, Prose)]
    return defused("\n\n".join(text for text in texts if text)) + "\n"


def _escaped(text: str) -> str:
    text = _SYNTAX.sub(lambda match: _ENTITIES.get(match[0], f"\\{match[0]}"), visible(text))
    return _FOUND_LATER.sub(r"\g<0><!---->", text)


def _inline(part: str | Span | Bar) -> str:
    if isinstance(part, Bar):
        return f"`{bar_text(part)}`"
    if isinstance(part, str):
        return _escaped(part)
    if part.tone == "code" and _PLAIN_CODE.fullmatch(part.text):
        return f"`{part.text}`"
    text = _escaped(part.text)
    if part.tone == "code":
        return f"<code>{text}</code>"
    core = text.strip()
    if core and part.tone in ("strong", "bad", "warn"):
        text = text.replace(core, f"**{core}**", 1)
    icon = _ICONS.get(part.text, "") if part.tone in ("good", "bad", "warn") else ""
    return icon + text


def _sentence(parts: Iterable[str | Span]) -> str:
    return "".join(map(_inline, with_code_spans(parts)))


def _line(parts: Iterable[str | Span]) -> str:
    """Text that starts a line, where an indent, a dash or a number would open a block."""
    return _OPENS_BLOCK.sub(r"\1\\", _sentence(parts).strip())


def _block(block: Prose) -> str:
    if isinstance(block, Heading):
        marks = "#" * (block.level + 1)
        aside = f" ({_sentence([block.aside])})" if block.aside else ""
        return f"{marks} {_escaped(block.text)}{aside}"
    if isinstance(block, Paragraph):
        return _line(block.spans)
    if isinstance(block, Bullets):
        return "\n".join(f"- {_line([item])}" for item in block.items)
    if isinstance(block, Code):
        longest_run = max(map(len, re.findall("`+", block.text)), default=0)
        fence = "`" * max(3, longest_run + 1)
        return "\n".join([f"{fence}yaml", *map(visible, block.text.split("\n")), fence])
    return _table(block)


def _table(table: Table) -> str:
    """No cell can span columns here, so the rows' notes get a last column."""
    header = ["0 to 1" if table.holds_bars(column) else _escaped(title) for column, title in enumerate(table.header)]
    rules = ["---:" if title in table.numeric else "---" for title in table.header]
    rows = [[_inline(cell) for cell in row] for row in table.rows]
    if any(table.notes):
        header.append("notes")
        rules.append("---")
        for row, note in zip(rows, table.notes, strict=True):
            row.append(_sentence([note]))
    lines = [f"| {' | '.join(row)} |" for row in (header, rules, *rows)]
    if table.hidden:
        lines += ["", _block(hidden_rows(table.hidden))]
    return "\n".join(lines)
