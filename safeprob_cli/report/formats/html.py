"""One HTML file that needs nothing else: no scripts, and no requests."""

import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files
from typing import IO

from safeprob_cli.limits.report import MAX_FOREST_ROWS, MAX_PLOTS
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.blocks import (
    Bar,
    Block,
    Bullets,
    Chart,
    Code,
    ForestPlot,
    Heading,
    Paragraph,
    Prose,
    Span,
    Table,
    hidden_rows,
    say,
)
from safeprob_cli.report.charts import chart_svg
from safeprob_cli.report.code_spans import with_code_spans
from safeprob_cli.report.formats.markup import escaped, inert
from safeprob_cli.report.summary import document
from safeprob_cli.report.view import View, count_of

_UNBROKEN = 22
"""A cell this short, such as an interval, is kept on one line."""
_PHONE, _LEAST_WRAPPED = 48, 15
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
<body class="safeprob">
<main>
{body}
</main>
</body>
</html>
"""
_FRAGMENT = """\
<div class="safeprob tex2jax_ignore mathjax_ignore">
<style>
{style}</style>
<main>
{body}
</main>
</div>
"""
"""The other two classes keep a notebook from reading a label's dollar signs as mathematics."""
_MEANINGS = {
    r"^(un)?safe(,| [-~0-9]|$)| is (un)?safe for ": (
        "Safe",
        "means that the stated chances are right however the messages were chosen or the values went missing, "
        "within what is assumed. Cases with the same prediction are pooled, so it may be wrong for some of them alone.",
    ),
    r"^valid$": ("Valid", "is stronger than safe: the stated chances are right after each single report."),
    r"^naive$": ("Naive", "is the update that conditions on the report being true, however it was chosen."),
    r"^marginal$": ("Marginal", "is the update that ignores the report."),
    r"Brier loss": (
        "Brier loss",
        "is the squared error of the stated chances, summed over the values. Less is better.",
    ),
    r", gap ": ("Gap", "is the most by which a stated chance can differ from the true one."),
    r"^safe for$": ("Safe for", "a use means that the method keeps its promise whatever the true parameter is."),
    r"^max bias$": (
        "Max bias",
        "is the factor by which the odds of the missing values may differ from missing at random before the claim "
        "stops holding. The larger it is, the less the claim depends on them.",
    ),
    r"^at random$": ("At random", "is the estimate if the missing values are like the seen ones of similar cases."),
    r"^complete( cases)?$": ("Complete", "is the figure from only the cases with nothing missing."),
}
"""By a pattern that finds a term in one of a block's `_own_texts`: the term, and the rest of its line."""


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    title = answers[0].name if len(answers) == 1 else count_of(len(answers), "spec")
    return _PAGE.format(title=inert(escaped(f"{title} - safeprob")), style=_style(), body=_body(answers, view))


def fragment(answers: Sequence[Answer], view: View) -> str:
    """The page as an element of another, such as a notebook, whose own styles it leaves alone."""
    return _FRAGMENT.format(style=_style(), body=_body(answers, view))


def _style() -> str:
    return files(__package__).joinpath("report.css").read_text(encoding="utf-8")


def _body(answers: Sequence[Answer], view: View) -> str:
    return inert("\n".join(_elements(with_meanings(document(answers, view)), view)))


def _elements(blocks: Iterable[Block], view: View) -> Iterator[str]:
    charts = 0
    for block in blocks:
        if isinstance(block, Prose):
            yield _element(block)
        elif not isinstance(block, ForestPlot) or block.rows:
            charts += 1
            if charts <= MAX_PLOTS or view.everything:
                yield _figure(block, f"plot{charts}", view)
    if charts > MAX_PLOTS and not view.everything:
        yield f'<p class="dim">Only the first {MAX_PLOTS} plots are drawn.</p>'


def _figure(chart: Chart, name: str, view: View) -> str:
    hidden = 0
    if isinstance(chart, ForestPlot):
        shown = view.cut(chart.rows, MAX_FOREST_ROWS)
        hidden = len(chart.rows) - len(shown)
        chart = chart._replace(rows=shown)
    caption = f"<figcaption>{escaped(chart.title)}</figcaption>"
    return "\n".join([f"<figure>{caption}", chart_svg(chart, name), *_hidden_rows(hidden), "</figure>"])


def _hidden_rows(count: int) -> list[str]:
    return [_element(hidden_rows(count))] if count else []


def _element(block: Prose) -> str:
    if isinstance(block, Heading):
        aside = f" <small>{_sentence([block.aside])}</small>" if block.aside else ""
        return f"<h{block.level}>{escaped(block.text)}{aside}</h{block.level}>"
    if isinstance(block, Paragraph):
        sentence = _sentence(block.spans)
        return f"<p>{sentence}</p>" if sentence else ""
    if isinstance(block, Bullets):
        return "\n".join(["<ul>", *(f"<li>{_sentence([item])}</li>" for item in block.items), "</ul>"])
    if isinstance(block, Code):
        text = "\n".join(map(escaped, block.text.split("\n")))
        return f"<pre><code>{text}</code></pre>"
    return _table(block)


def _sentence(parts: Iterable[str | Span]) -> str:
    shown = (part for part in parts if isinstance(part, str) or part.tone != "hint")
    return "".join(map(_inline, with_code_spans(shown)))


def _inline(part: str | Span) -> str:
    if isinstance(part, str):
        return escaped(part)
    if part.tone == "code":
        return f"<code>{escaped(part.text)}</code>"
    return f'<span class="{part.tone}">{escaped(part.text)}</span>'


def _table(table: Table) -> str:
    """A column of bars is left out, as a chart beside the table draws them."""
    titles = [title for column, title in enumerate(table.header) if not table.holds_bars(column)]
    rows = [[cell for cell in row if not isinstance(cell, Bar)] for row in table.rows]
    is_wide = _least_width(titles, rows) > _PHONE
    lines = ['<div class="table wide"><table>' if is_wide else '<div class="table"><table>']
    header = "".join(_header_cell(title, title in table.numeric) for title in titles)
    lines += [f"<thead><tr>{header}</tr></thead>", "<tbody>"]
    for row, note in zip(rows, table.row_notes, strict=True):
        cells = "".join(
            _cell(cell, title if is_wide else None, title in table.numeric)
            for cell, title in zip(row, titles, strict=True)
        )
        if note:
            lines.append(f'<tr class="noted">{cells}</tr>')
            lines.append(f'<tr><td class="note" colspan="{len(row)}">{_sentence([note])}</td></tr>')
        else:
            lines.append(f"<tr>{cells}</tr>")
    return "\n".join([*lines, "</tbody></table></div>", *_hidden_rows(table.hidden)])


def _header_cell(title: str, is_numeric: bool) -> str:
    return f'<th class="number">{escaped(title)}</th>' if is_numeric else f"<th>{escaped(title)}</th>"


def _cell(cell: str | Span, title: str | None, is_numeric: bool) -> str:
    """A cell with a title shows it on a narrow screen."""
    attributes = ""
    if is_numeric:
        attributes = ' class="number"'
    elif len(_plain(cell)) > _UNBROKEN:
        attributes = ' class="long"'
    if title is not None:
        attributes += f' data-title="{escaped(title)}"'
    return f"<td{attributes}>{_inline(cell)}</td>"


def _plain(cell: str | Span) -> str:
    return cell if isinstance(cell, str) else cell.text


def _least_width(titles: Sequence[str], rows: Sequence[Sequence[str | Span]]) -> int:
    """In characters, with no word broken."""
    total = 0
    for column, title in enumerate(titles):
        widths = [len(word) for word in title.split()]
        widths += [_least_cell_width(row[column]) for row in rows]
        total += 1 + max(widths, default=0)
    return total


def _least_cell_width(cell: str | Span) -> int:
    text = _plain(cell)
    return len(text) if len(text) <= _UNBROKEN else max([_LEAST_WRAPPED, *map(len, text.split())])


def with_meanings(blocks: Sequence[Block]) -> Iterator[Block]:
    """The page, with a line on each term below the first block that uses it, for a reader without the manual."""
    unexplained = dict(_MEANINGS)
    for block in blocks:
        yield block
        texts = _own_texts(block) if unexplained else []
        for pattern in [pattern for pattern in unexplained if any(re.search(pattern, text) for text in texts)]:
            term, meaning = unexplained.pop(pattern)
            yield say(Span(term, "strong"), Span(f" {meaning}", "dim"))


def _own_texts(block: Block) -> list[str]:
    """Its headings, sentences, titles of columns, verdicts and names of updates."""
    if isinstance(block, Table):
        rows = block.rows if block.header[0] == "update" else ()
        names = [name for name, *_ in rows if isinstance(name, str)]
        return [*block.header, *names, *(cell.text for row in block.rows for cell in row if isinstance(cell, Span))]
    if isinstance(block, Paragraph):
        return ["".join(map(_plain, block.spans))]
    return [block.text] if isinstance(block, Heading) and block.level > 1 else []
