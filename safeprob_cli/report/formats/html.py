"""One HTML file that needs nothing else: no scripts, and no requests."""

import logging
from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import IO

from safeprob_cli.limits.report import MAX_PLOTS
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.blocks import (
    Bar,
    Block,
    Bullets,
    Code,
    Heading,
    IntervalChart,
    LineChart,
    Paragraph,
    Plot,
    Prose,
    Span,
    Table,
    hidden_rows,
)
from safeprob_cli.report.formats.markup import escaped, inert
from safeprob_cli.report.summary import document
from safeprob_cli.report.view import View, count_of

_UNBROKEN = 22
"""A cell this short, such as an interval, is kept on one line."""
_PHONE, _BAR, _LEAST_WRAPPED = 48, 11, 15
"""Widths in characters. A table that needs more than a phone has is shown there as a list of rows."""

_PAGE = """\
<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>
"""


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    title = answers[0].name if len(answers) == 1 else count_of(len(answers), "spec")
    return _PAGE.format(
        title=inert(escaped(f"{title} - safeprob")),
        style=files(__package__).joinpath("report.css").read_text(encoding="utf-8"),
        body=inert("\n".join(_elements(document(answers, view), view))),
    )


def _elements(blocks: Sequence[Block], view: View) -> Iterator[str]:
    drawn = left_out = 0
    for block in blocks:
        if isinstance(block, Prose):
            yield _element(block)
        elif drawn >= MAX_PLOTS and not view.everything:
            left_out += 1
        else:
            chart = block.chart() if isinstance(block, Plot) else block
            if isinstance(chart, IntervalChart | LineChart):
                drawn += 1
                yield _figure(chart, f"plot{drawn}")
    if left_out:
        yield f'<p class="dim">Only the first {MAX_PLOTS} plots are drawn (--all draws the rest).</p>'


def _figure(chart: IntervalChart | LineChart, name: str) -> str:
    # On import, Matplotlib logs remarks on its font cache and its settings, which are no concern of a report.
    logging.getLogger("matplotlib").setLevel(logging.ERROR)
    from safeprob_cli.report.formats.plots import svg

    return f"<figure><figcaption>{escaped(chart.title)}</figcaption>\n{svg(chart, name)}</figure>"


def _element(block: Heading | Paragraph | Bullets | Table | Code) -> str:
    if isinstance(block, Heading):
        aside = f" <small>{escaped(block.aside)}</small>" if block.aside else ""
        return f"<h{block.level}>{escaped(block.text)}{aside}</h{block.level}>"
    if isinstance(block, Paragraph):
        return f"<p>{''.join(map(_inline, block.spans))}</p>"
    if isinstance(block, Bullets):
        return "\n".join(["<ul>", *(f"<li>{escaped(item)}</li>" for item in block.items), "</ul>"])
    if isinstance(block, Code):
        text = "\n".join(map(escaped, block.text.split("\n")))
        return f"<pre><code>{text}</code></pre>"
    return _table(block)


def _inline(part: str | Span) -> str:
    return escaped(part) if isinstance(part, str) else f'<span class="{part.tone}">{escaped(part.text)}</span>'


def _table(table: Table) -> str:
    header = [f"<th>{escaped(title)}</th>" for title in table.header]
    for column, cell in enumerate(table.rows[0] if table.rows else ()):
        if isinstance(cell, Bar):
            header[column] = '<th><div class="scale"><span>0</span><span>1</span></div></th>'
    wide = _least_width(table) > _PHONE
    titles = [f' data-title="{escaped(title)}"' * wide for title in table.header]
    rows = (f"<tr>{''.join(map(_cell, row, titles))}</tr>" for row in table.rows)
    start = f'<div class="table{" wide" * wide}"><table>'
    lines = [start, f"<thead><tr>{''.join(header)}</tr></thead>", "<tbody>", *rows]
    hidden = [f'<p class="dim">{hidden_rows(table.hidden)}</p>'] if table.hidden else []
    return "\n".join([*lines, "</tbody></table></div>", *hidden])


def _least_width(table: Table) -> int:
    """With no word broken."""

    def width(cell: str | Span | Bar) -> int:
        if isinstance(cell, Bar):
            return _BAR
        text = cell if isinstance(cell, str) else cell.text
        return len(text) if len(text) <= _UNBROKEN else max([_LEAST_WRAPPED, *map(len, text.split())])

    columns = zip(table.header, *table.rows, strict=True)
    return sum(1 + max([0, *map(len, str(title).split()), *map(width, cells)]) for title, *cells in columns)


def _cell(cell: str | Span | Bar, title: str) -> str:
    if isinstance(cell, Bar):
        span = f'<i style="left:{cell.lower:.1%};width:{cell.upper - cell.lower:.1%}"></i>'
        point = "" if cell.point is None else f'<b style="left:{cell.point:.1%}"></b>'
        return f'<td><div class="bar" aria-hidden="true">{span}{point}</div></td>'
    is_long = len(cell if isinstance(cell, str) else cell.text) > _UNBROKEN
    return f'<td class="long"{title}>{_inline(cell)}</td>' if is_long else f"<td{title}>{_inline(cell)}</td>"
