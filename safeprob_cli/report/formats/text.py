"""The terminal report."""

import io
from collections.abc import Sequence
from typing import IO, Any

from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from safeprob_cli.limits.report import MAX_PAGE_COLUMNS, MAX_WRAPPED_ROWS, MIN_PAGE_COLUMNS
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.blocks import Bar, Bullets, Code, Heading, Paragraph, Prose, Span, Table, bar_text, hidden_rows
from safeprob_cli.report.escaping import defused, visible
from safeprob_cli.report.summary import run_page
from safeprob_cli.report.view import View

_STYLES = {"strong": "bold", "dim": "dim", "hint": "dim", "good": "green", "bad": "bold red", "warn": "yellow"}
_USUAL_COLUMNS = 80
_GAP = "  "
"""Between the columns of a table, and before a row's note."""


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    """`stream` is where the text will go, which decides its width and colours. With None it has no colours."""
    page = io.StringIO()
    console = _console_like(stream, page)
    previous = None
    for block in run_page(answers, view, with_faults=False):
        if isinstance(block, Prose):
            if previous is not None and _stands_apart(previous, block):
                console.line()
            _print(console, block)
            previous = block
    return defused("".join(f"{line.rstrip()}\n" for line in page.getvalue().splitlines()))


def _console_like(stream: IO[str] | None, page: IO[str]) -> Console:
    """A console that writes to `page` what would suit `stream`, even inside a notebook."""
    target = Console(file=stream or page, force_jupyter=False)
    width = min(target.width, MAX_PAGE_COLUMNS) if target.width >= MIN_PAGE_COLUMNS else _USUAL_COLUMNS
    # The old Windows console takes its colours by system calls, and would print the escape codes of a string.
    is_plain = stream is None or target.no_color or target.legacy_windows
    colours: Any = None if is_plain else target.color_system
    return Console(
        file=page, width=width, color_system=colours, highlight=False, force_jupyter=False, legacy_windows=False
    )


def _stands_apart(previous: Prose, block: Prose) -> bool:
    if isinstance(block, Heading):
        return True
    if isinstance(previous, Heading):
        return previous.level == 1
    return isinstance(block, Table) or isinstance(previous, Table | Code)


def _text(part: str | Span | Bar) -> Text:
    if isinstance(part, Bar):
        return Text(bar_text(part), "cyan")
    if isinstance(part, str):
        return Text(visible(part))
    if part.tone == "code":
        return Text(f"`{visible(part.text)}`")
    return Text(visible(part.text), _STYLES.get(part.tone, ""))


def _print(console: Console, block: Prose) -> None:
    if isinstance(block, Heading):
        title = Text(visible(block.text), "bold underline" if block.level == 1 else "bold")
        aside = Text(f"  {visible(block.aside)}", "dim") if block.aside else ""
        console.print(Text.assemble(title, aside))
    elif isinstance(block, Paragraph):
        console.print(Text.assemble(*map(_text, block.spans)))
    elif isinstance(block, Bullets):
        for item in block.items:
            _print_indented(console, "- ", _text(item))
    elif isinstance(block, Code):
        console.print(Text("\n".join(map(visible, block.text.split("\n"))), "cyan"), soft_wrap=True)
    else:
        _print_table(console, block)


def _print_indented(console: Console, lead: str, text: Text) -> None:
    lines = text.wrap(console, console.width - len(lead))
    line_break = Text("\n" + " " * len(lead))
    console.print(Text.assemble(lead, line_break.join(lines)), soft_wrap=True)


def _print_table(console: Console, table: Table) -> None:
    rows = [[_text(cell) for cell in row] for row in table.rows]
    if len(rows) > MAX_WRAPPED_ROWS:
        console.out("\n".join(_padded_lines(table, rows)), highlight=False)
    elif widths := _column_widths(table, rows, console.width):
        _print_wrapped(console, table, rows, widths)
    else:
        _print_stacked(console, table, rows)
    if table.hidden:
        _print(console, hidden_rows(table.hidden))


def _print_wrapped(console: Console, table: Table, rows: Sequence[Sequence[Text]], widths: Sequence[int]) -> None:
    """Rich has no cell that spans columns, so a note ends one grid, and the next has the same widths."""

    def new_grid(show_header: bool) -> Grid:
        grid = Grid(box=None, pad_edge=False, header_style="dim", show_header=show_header)
        for title, width in zip(table.header, widths, strict=True):
            justify: Any = "right" if title in table.numeric else "left"
            grid.add_column(Text(visible(title)), overflow="fold", width=width, justify=justify)
        return grid

    grid = new_grid(show_header=True)
    for row, note in zip(rows, table.row_notes, strict=True):
        grid.add_row(*row)
        if note:
            console.print(grid)
            _print_indented(console, _GAP, Text(visible(note), "dim"))
            grid = new_grid(show_header=False)
    if grid.rows or grid.show_header:
        console.print(grid)


def _print_stacked(console: Console, table: Table, rows: Sequence[Sequence[Text]]) -> None:
    """For a table that is too wide: a row's first cell has a line of its own, and the others name their columns."""
    for (first, *others), note in zip(rows, table.row_notes, strict=True):
        if first:
            console.print(first)
        lines: list[Text] = []
        for column, cell in enumerate(others, 1):
            if cell and not table.holds_bars(column):
                named = Text.assemble((f"{visible(table.header[column])}: ", "dim"), cell)
                fits = lines and lines[-1].cell_len + named.cell_len + 2 * len(_GAP) <= console.width
                lines.append(Text.assemble(lines.pop(), _GAP, named) if fits else named)
        for line in lines:
            _print_indented(console, _GAP, line)
        if note:
            _print_indented(console, _GAP, Text(visible(note), "dim"))


def _column_widths(table: Table, rows: Sequence[Sequence[Text]], room: int) -> list[int] | None:
    """Narrows the widest column first. None if the table cannot fit without breaking a word or a number."""
    widths, longest_words = [], []
    for index, title in enumerate(table.header):
        cells = [row[index].plain for row in rows]
        widths.append(min(max(1, *map(cell_len, [visible(title), *cells])), room))
        words = cells if title in table.numeric else " ".join(cells).split()
        longest_words.append(max(map(cell_len, [*visible(title).split(), *words]), default=1))

    gaps = len(_GAP) * (len(widths) - 1)
    if sum(longest_words) + gaps > room:
        return None
    for _ in range(sum(widths) + gaps - room):
        widest = max(range(len(widths)), key=lambda index: (widths[index] > longest_words[index], widths[index]))
        widths[widest] -= 1
    return widths


def _padded_lines(table: Table, rows: Sequence[Sequence[Text]]) -> list[str]:
    """The table without colours, each cell on one line."""
    cells = [[visible(title) for title in table.header]]
    cells += [[cell.plain for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row, note in zip(cells, ["", *table.row_notes], strict=True):
        padded = []
        for cell, title, width in zip(row, table.header, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            padded.append(padding + cell if title in table.numeric else cell + padding)
        lines.append(_GAP.join(padded))
        if note:
            lines.append(_GAP + visible(note))
    return lines
