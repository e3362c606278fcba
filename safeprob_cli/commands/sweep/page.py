"""The page of `safeprob sweep`."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from safeprob_cli.claims.result import Interval
from safeprob_cli.claims.thresholds import threshold_on
from safeprob_cli.commands.shared.claim_figures import ClaimFigures, count_text
from safeprob_cli.commands.sweep.result import Sweep, SweepPoint, SweptSide
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number, short
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.report.blocks import Block, Heading, HeatMap, Span, Table, say
from safeprob_cli.report.view import View, judged, listing

_HOLDS = "*"


def sweep_page(sweep: Sweep, view: View) -> list[Block]:
    claim = sweep.claim
    values = [point.value for point in sweep.points if point.value is not None]
    figures = ClaimFigures(replace(claim, bounds=Interval(min(values), max(values)) if values else None), view)
    wanted = f"{claim.quantity} {figures.thresholds()}" if claim.thresholds else claim.quantity
    blocks: list[Block] = [Heading(claim.name), say(Span(wanted, "dim")), say(_axes_text(sweep))]
    if len(sweep.sides) == 1:
        blocks.append(_one_way_table(sweep, figures))
    else:
        blocks.append(_two_way_table(sweep, figures, lambda point: point.value))
        blocks += _limit_tables(sweep, figures)
    blocks.append(_heat_map(sweep))
    return [*blocks, say(" ".join(_footnotes(sweep)))]


def _missing_text(side: SweptSide) -> str:
    among = f" with {side.given}" if side.given else ""
    values = "value" if side.missing == 1 else "values"
    return f"the {count_text(side.missing)} missing {values}{among}"


def _axes_text(sweep: Sweep) -> str:
    event = "passing `up_to`" if sweep.claim.kind == "mean" else "the event"
    shift = f"the odds ratio of {event} among" if sweep.by_odds_ratio else "the delta added to"
    sentences = [
        f"{axis}: {shift} {_missing_text(side)}." for axis, side in zip(("Rows", "Columns"), sweep.sides, strict=False)
    ]
    given = sweep.claim.at_random.given
    at_random = f"missing at random given {listing(given, most=8)}" if given else "missing completely at random"
    return f"{' '.join(sentences)} {sweep.no_shift} is {at_random}."


def _one_way_table(sweep: Sweep, figures: ClaimFigures) -> Table:
    header = [sweep.shift_name, "value"]
    rows: list[list[str | Span]] = [
        [number_in_words(point.given), figures.number(point.value)] for point in sweep.points
    ]
    if sweep.has_intervals:
        header.append(f"{_interval_name(sweep)}s")
        for row, point in zip(rows, sweep.points, strict=True):
            row.append(figures.interval(point.interval, marked=False))
    numeric = tuple(header)
    if sweep.claim.thresholds:
        header.append("claim")
        for row, point in zip(rows, sweep.points, strict=True):
            row.append(judged({True: "holds", False: "fails", None: "undecided"}[point.holds]))
    return Table(header, rows, numeric=numeric)


def _rows_of(sweep: Sweep) -> list[tuple[SweepPoint, ...]]:
    width = len(sweep.points) // len(sweep.sides[0].shifts)
    return [sweep.points[start : start + width] for start in range(0, len(sweep.points), width)]


def _interval_name(sweep: Sweep) -> str:
    return "bound" if sweep.confidence is None else f"{number_in_words(100 * sweep.confidence)}% limit"


def _limit_tables(sweep: Sweep, figures: ClaimFigures) -> Iterator[Block]:
    """One for each end of the intervals that faces a threshold, or for both if there is none."""
    for end, name in enumerate(("lower", "upper") if sweep.has_intervals else ()):
        if not sweep.claim.thresholds or threshold_on(sweep.claim.thresholds, 2 * end - 1) is not None:
            yield say(f"The {name} {_interval_name(sweep)}s:")
            yield _two_way_table(sweep, figures, partial(_end, end))


def _end(end: int, point: SweepPoint) -> Number | None:
    return None if point.interval is None else point.interval[end]


def _two_way_table(sweep: Sweep, figures: ClaimFigures, figure: Callable[[SweepPoint], Number | None]) -> Table:
    def cell(point: SweepPoint) -> Span:
        text = figures.number(figure(point), marked=False)
        if point.holds is None:
            return Span(text)
        return Span(f"{_HOLDS}{text}", "good") if point.holds else Span(text, "bad")

    header = ["", *map(number_in_words, sweep.sides[1].shifts)]
    rows: list[list[str | Span]] = [[number_in_words(row[0].given), *map(cell, row)] for row in _rows_of(sweep)]
    return Table(header, rows, numeric=header)


def _heat_map(sweep: Sweep) -> HeatMap:
    rows = _rows_of(sweep)[::-1]  # A heat map counts its rows from the bottom.
    row_shifts = sweep.sides[0].shifts[::-1]
    labels = [f"{sweep.shift_name} for {side.given or 'the missing values'}" for side in sweep.sides]
    columns = sweep.sides[1].shifts if len(sweep.sides) > 1 else ()
    origin = None
    if all(sweep.no_shift in side.shifts for side in sweep.sides):
        origin_column = columns.index(sweep.no_shift) if columns else 0
        origin = row_shifts.index(sweep.no_shift), origin_column
    return HeatMap(
        title=f"{sweep.claim.name}: {sweep.claim.scale} under each shift",
        x_label=labels[1] if columns else "",
        y_label=labels[0],
        x_ticks=[number_in_words(shift) for shift in columns] or [""],
        y_ticks=[number_in_words(shift) for shift in row_shifts],
        values=[[None if point.value is None else as_float(point.value) for point in row] for row in rows],
        holds=[[point.holds for point in row] for row in rows],
        origin=origin,
    )


def _footnotes(sweep: Sweep) -> list[str]:
    sentences = []
    if sweep.confidence is None:
        judged_by = "for these cases only, without sampling error"
    else:
        judged_by = f"by its {number_in_words(100 * sweep.confidence)}% confidence limits"
    verdicts = {point.holds for point in sweep.points}
    if verdicts == {True}:
        sentences.append(f"The claim holds on the whole grid, {judged_by}.")
    elif verdicts == {False}:
        sentences.append(f"The claim holds nowhere on the grid, {judged_by}.")
    elif False in verdicts and len(sweep.sides) > 1:
        sentences.append(f"{_HOLDS} marks where the claim holds, {judged_by}.")
    elif False in verdicts:
        sentences.append(f"The claim is judged {judged_by}.")
    for side in sweep.sides:
        if side.tipping is not None:
            alone = ", if the other side is not shifted" if len(sweep.sides) > 1 else ""
            shift = f"{'an' if sweep.by_odds_ratio else 'a'} {sweep.shift_name} of {short(float(side.tipping), 4)}"
            sentences.append(f"The verdict changes at {shift} for {_missing_text(side)}{alone}.")
    if sweep.sets_aside:
        sentences.append("The shifts take the place of the spec's `bias` and assumptions.")
    if not sweep.by_odds_ratio:
        sentences.append("A shifted value is not cut to the declared range.")
    return sentences
