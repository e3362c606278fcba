"""The terminal report."""

import io
from collections.abc import Sequence
from typing import IO, Any

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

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
from safeprob_cli.report.pages import run_page
from safeprob_cli.report.view import View

_STYLES = {
    "plain": "",
    "code": "",
    "strong": "bold",
    "dim": "dim",
    "good": "green",
    "bad": "bold red",
    "warn": "yellow",
}
_WIDEST = 110
_LONG_TABLE = 1000
"""Past this many rows a table is padded by hand, as wrapping its cells would take minutes."""


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    """`stream` is where the text will go, which decides its width and colours."""
    target, page = Console(file=stream), io.StringIO()
    colours: Any = None if target.no_color else target.color_system
    console = Console(file=page, width=min(target.width, _WIDEST), color_system=colours, highlight=False)
    previous = None
    for block in run_page(answers, view, with_faults=False):
        if isinstance(block, Heading | Paragraph | Bullets | Table | Code):
            if previous is not None and _stands_apart(previous, block):
                console.line()
            _print(console, block)
            previous = block
    return defused("".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines()))


def _stands_apart(previous: Block, block: Block) -> bool:
    if isinstance(block, Heading):
        return True
    if isinstance(previous, Heading):
        return previous.level == 1
    return isinstance(block, Table) or isinstance(previous, Table | Code)


def _text(part: str | Span | Bar) -> Text:
    if isinstance(part, Bar):
        return Text(bar_text(part), "cyan")
    return Text(visible(part)) if isinstance(part, str) else Text(visible(part.text), _STYLES[part.tone])


def _print(console: Console, block: Heading | Paragraph | Bullets | Table | Code) -> None:
    if isinstance(block, Heading):
        title = Text(visible(block.text), "bold underline" if block.level == 1 else "bold")
        console.print(Text.assemble(title, Text(visible(f"  {block.aside}" * bool(block.aside)), "dim")))
    elif isinstance(block, Paragraph):
        console.print(Text.assemble(*map(_text, block.spans)))
    elif isinstance(block, Bullets):
        for item in block.items:
            lines = _text(item).wrap(console, console.width - 2)
            console.print(Text.assemble("- ", Text("\n  ").join(lines)), soft_wrap=True)
    elif isinstance(block, Code):
        console.print(Text("\n".join(map(visible, block.text.split("\n"))), "cyan"), soft_wrap=True)
    else:
        _print_table(console, block)


def _widths(header: Sequence[str], rows: Sequence[Sequence[Text]], room: int) -> list[int]:
    """Narrow the widest column first, and break a word or a number only when no column has a space left."""
    columns = [[visible(title), *(row[index].plain for row in rows)] for index, title in enumerate(header)]
    widths = [max(1, *map(cell_len, column)) for column in columns]
    words = [max(map(cell_len, " ".join(column).split()), default=1) for column in columns]
    widths = [min(width, room) for width in widths]
    for _ in range(sum(widths) + 2 * (len(widths) - 1) - room):
        widest = max(range(len(widths)), key=lambda index: (widths[index] > words[index], widths[index]))
        widths[widest] = max(widths[widest] - 1, 1)
    return widths


def _print_table(console: Console, table: Table) -> None:
    rows = [list(map(_text, row)) for row in table.rows]
    if len(rows) > _LONG_TABLE:
        cells = [list(map(visible, table.header)), *([cell.plain for cell in row] for row in rows)]
        widths = [max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True)]
        lines = ("".join(c + " " * (w - cell_len(c)) for c, w in zip(row, widths, strict=True)) for row in cells)
        console.out("\n".join(lines), highlight=False)
    else:
        grid = Grid(box=None, pad_edge=False, header_style="dim")
        for title, width in zip(table.header, _widths(table.header, rows, console.width), strict=True):
            grid.add_column(Text(visible(title)), overflow="fold", width=width)
        for row in rows:
            grid.add_row(*row)
        console.print(grid)
    if table.hidden:
        console.print(Text(hidden_rows(table.hidden), "dim"))
