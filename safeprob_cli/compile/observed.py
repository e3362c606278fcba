"""`observed` on the grid of all variables: counts by report, or a data file whose distinct rows are the reports."""

from fractions import Fraction

import numpy as np

from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.messages import too_many_cells
from safeprob_cli.compile.scope import Scope, find_report
from safeprob_cli.compile.tables import common_scale
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_CELLS
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.problem import Observed, Reports
from safeprob_cli.model.projection import Needs, Patterns, TooManyCellsError, find_patterns, label_cells, set_bits
from safeprob_cli.model.space import row_part
from safeprob_cli.spec.sections.observed import ObservedCounts, ObservedFile

PATH = ("observed",)


def read_counts(scope: Scope, section: ObservedCounts) -> Observed:
    """The reports that are left out were seen 0 times."""
    path = (*PATH, "counts")
    counts: dict[int, Fraction] = {}

    def add(name: str, count: Fraction, where: KeyPath) -> None:
        report = find_report(scope, name, where, on_key=True)
        if report in counts:
            raise refuse(f"{cite(name)} is counted twice", where, on_key=True)
        if report is not None:
            counts[report] = count
        elif count:
            raise refuse(f"{cite(name)} was seen, but it is true of no possible outcome", where, on_key=True)

    read_entries(section.counts, path, add)
    if not any(counts.values()):
        raise refuse("the counts are all 0", path)
    reports = range(len(need(scope.reports).labels))
    numerators, scale = common_scale([counts.get(report, 0).as_integer_ratio() for report in reports], PATH)
    return Observed(numerators, scale, section.smoothing, section.confidence)


def lay_cases(scope: Scope, section: ObservedFile, cases: Cases) -> tuple[Reports, Observed]:
    """The distinct rows of a data file as reports, and how often each was seen."""
    declared = scope.variables.declared
    try:
        patterns = find_patterns(cases.columns, Needs(declared), MAX_CELLS)
        cells = label_cells(patterns, MAX_CELLS)
    except TooManyCellsError:
        raise too_many_cells((*PATH, "file")) from None
    assert cells.report is not None
    report = cells.report
    outcome = np.zeros(cells.size, dtype=np.int64)
    for variable in declared:
        outcome += cells.codes[variable].astype(np.int64) * scope.laid(variable).stride
    if scope.live is not None:
        possible = scope.live[outcome]
        report, outcome = report[possible], outcome[possible]

    names = _row_names(scope, patterns)
    reports = Reports(names, names, np.arange(patterns.size), report, outcome)
    if not reports.sizes.all():
        row = names[int(reports.sizes.argmin())]
        raise refuse(f"the file has the row {cite(row)}, which the marginal rules out", (*PATH, "file"))
    counts = patterns.total(cases.weight)
    observed = Observed(counts, cases.scale, section.smoothing, section.confidence, cases.accounting, cases.remarks)
    return reports, observed


def _row_names(scope: Scope, patterns: Patterns) -> Labels:
    """Such as `x=1, y=a|b, z=?`."""
    parts_by_variable = []
    for variable in scope.variables.declared:
        column = patterns.axes[variable]
        parts = [row_part(scope.laid(variable), set_bits(mask)) for mask in column.choices]
        parts_by_variable.append([parts[choice] for choice in column.choice.tolist()])
    return Labels(", ".join(parts) for parts in zip(*parts_by_variable, strict=True))
