"""`observed.dropouts` and `standardise`, which need a data file that shows some variables in every case."""

from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import Labelled, Numeric, declared_behind, variables_of
from safeprob_cli.model.missingness import Dropouts
from safeprob_cli.model.projection import has_gaps, has_intervals, open_rows
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import total
from safeprob_cli.spec.sections.observed import ObservedFile
from safeprob_cli.spec.sections.top import Spec


def read_dropouts(spec: Spec, variables: VariableTable, cases: Cases | None) -> Dropouts | None:
    if not isinstance(spec.observed, ObservedFile) or spec.observed.dropouts is None or cases is None:
        return None
    entry, path = spec.observed.dropouts, ("observed", "dropouts")
    if not entry.visits:
        raise refuse("`visits` must name at least one number", (*path, "visits"))
    visits = []
    for index, visit in enumerate(variables.find_all(entry.visits, (*path, "visits"))):
        if not isinstance(visit, Numeric):
            hint = "declare it as {range: [low, high]}"
            raise refuse(f"a visit must be a number, and {cite(visit.name)} has labels", (*path, "visits", index), hint)
        visits.append(visit)
    first, last = (total(cases.size[open_rows(visit, cases.columns)]) for visit in (visits[0], visits[-1]))
    if first > 2 * last:
        message = f"the first visit, {cite(visits[0].name)}, is missed far more often than the last"
        raise refuse(message, (*path, "visits"), "list the visits in order of time")
    for number in variables.declared:
        if isinstance(number, Numeric) and has_intervals(number, cases.columns):
            raise refuse(f"`dropouts` needs exact numbers, and {cite(number.name)} has intervals", path, on_key=True)
    reference = []
    for name, label in entry.reference.items():
        where = (*path, "reference", name)
        arm = variables.find(name, where, on_key=True)
        if not isinstance(arm, Labelled):
            raise refuse("the reference arm needs a variable of `outcomes` that has labels", where, on_key=True)
        reference.append((arm, arm.labels.index(label, arm.name, where)))
    return Dropouts(entry.method, tuple(reference), tuple(visits))


def check_trial_keys(claim: Statement, dropouts: Dropouts | None, cases: Cases | None) -> None:
    """`cases` is None unless the claim is answered from a data file alone."""
    if claim.standardise:
        _check_standardised(claim, cases)
    if dropouts is not None and cases is not None:
        _check_follows_dropouts(claim, dropouts, cases)


def _check_follows_dropouts(claim: Statement, dropouts: Dropouts, cases: Cases) -> None:
    """A gap that is no visit would be filled at random, in a report that names the reference-based method."""
    behind = dict.fromkeys(own for variable in claim.variables for own in declared_behind(variable))
    with_gaps = [variable for variable in behind if has_gaps(variable, cases.columns)]
    wanted = [variable for variable in with_gaps if isinstance(variable, Numeric)] or with_gaps
    for variable in (own for own in wanted if own not in dropouts.visits):
        message = f"`dropouts` would not fill the gaps in {cite(variable.name)}, which is not among its `visits`"
        raise refuse(message, claim.path, "list it there, or move this claim to a spec of its own", on_key=True)


def _check_standardised(claim: Statement, cases: Cases | None) -> None:
    path = (*claim.path, "standardise")
    if claim.versus is None or claim.quantity.kind not in ("probability", "mean", "paired", "brier", "log_loss"):
        raise refuse("`standardise` needs `versus`, and a `mean` or an `event`", path, on_key=True)
    if cases is None:
        raise refuse("`standardise` needs a data file and an unknown marginal", path, on_key=True)
    for variable in (*claim.standardise, *claim.by, *(own for side in claim.sides for own in variables_of(side))):
        if has_gaps(variable, cases.columns):
            hint = "give its gaps a label of their own under `codes`, or leave those cases out with `where`"
            raise refuse(f"`standardise` needs {cite(variable.name)} to be seen in every case", path, hint, on_key=True)
