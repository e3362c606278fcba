"""Which keys go together: those that need the grid of all variables, and those that need a data file."""

from collections.abc import Iterator

from safeprob_cli.compile.selectors import bias_of
from safeprob_cli.errors import Fault, InputError, KeyPath
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.spec.reading import ValidParts
from safeprob_cli.spec.sections.observed import ObservedCounts, ObservedFile
from safeprob_cli.spec.sections.statements import IndependenceEntry, StatementEntry
from safeprob_cli.spec.sections.top import Spec
from safeprob_cli.spec.validation import Section


def keys_that_need_grid(spec: Spec) -> Iterator[KeyPath]:
    """The places in a spec that speak of whole outcomes or rows."""
    for key in ("messages", "tasks", "updates", "expect", "decisions"):
        if getattr(spec, key):
            yield (key,)
    if spec.task_selector != "fixed":
        yield ("task_selector",)
    if not isinstance(spec.message_selector, str) and spec.message_selector.rules:
        yield ("message_selector", "rules")
    statements: dict[KeyPath, object] = {("assume", index): entry for index, entry in enumerate(spec.assume)}
    statements |= {("claims", name): entry for name, entry in spec.claims.items()}
    for path, entry in statements.items():
        if isinstance(entry, StatementEntry) and {"message", "report", "task"}.intersection(_event_keys(entry)):
            yield path


def _event_keys(node: object) -> Iterator[str]:
    """The variables and reserved words that the events in an entry use as keys, before they are read."""
    if isinstance(node, dict):
        yield from node
        yield from _event_keys(node.get("not"))
    elif isinstance(node, list | Section):
        for part in node if isinstance(node, list) else dict(node).values():
            yield from _event_keys(part)


def check_keys_about_gaps(parts: ValidParts) -> None:
    """`independent` and `complete_cases` speak of rows with gaps, which a data file or `missingness` must describe."""
    spec = parts.spec
    if spec.missingness or parts.faulty & {"observed", "missingness"}:
        return
    has_file = isinstance(spec.observed, ObservedFile)
    faults = []
    for index, entry in enumerate(spec.assume):
        if isinstance(entry, IndependenceEntry) and not has_file:
            message = "`independent` needs a data file, or `missingness`"
            faults.append(Fault(message, ("assume", index, "independent"), on_key=True))
    for name, claim in spec.claims.items():
        if claim.complete_cases and not (has_file and spec.marginal == "unknown"):
            message = "`complete_cases` needs a data file and an unknown marginal, or `missingness`"
            faults.append(Fault(message, ("claims", name, "complete_cases"), on_key=True))
    if faults:
        raise InputError(faults)


def check_beside_named(parts: ValidParts, named: NamedAssumptions) -> None:
    """Refuse each key that cannot be honoured together with assumptions by name."""
    spec = parts.spec
    beside = _key_in_words(named.path)
    faults = [
        Fault(f"{what} cannot stand beside {beside}", path, hint, on_key=True) for what, path, hint in _clashes(spec)
    ]
    if not (spec.claims or parts.has_forecasts) and "claims" not in parts.faulty:
        faults.append(Fault(f"{beside} serves claims, and there are none", named.path, "add `claims`", on_key=True))
    if spec.observed is None and "observed" not in parts.faulty:
        hint = "name a file under `observed`, or gate on `complete_cases: safe`, which needs none"
        for name, claim in spec.claims.items():
            for relation in list(claim.thresholds)[:1]:
                faults.append(Fault("a threshold needs data", ("claims", name, relation), hint, on_key=True))
    if faults:
        raise InputError(faults)


def _key_in_words(path: KeyPath) -> str:
    if path[0] == "assume":
        return "`independent`"
    is_a_column = path[:2] == ("observed", "columns") and len(path) == 3
    return f"the column of {path[-1]}" if is_a_column else f"`{path[-1]}`"


def _clashes(spec: Spec) -> Iterator[tuple[str, KeyPath, str]]:
    """What clashes with assumptions by name, its place, and a hint."""
    for path in keys_that_need_grid(spec):
        if path[0] in ("assume", "claims"):
            yield "a statement about `message`, `report` or `task`", path, "speak of gaps with {missing: variable}"
        else:
            yield f"`{path[-1]}`", path, "assumptions by name serve claims alone, so make two specs"
    if spec.marginal != "unknown":
        yield "a marginal", ("marginal",), "leave it out, and say what is known under `assume`"
    observed = spec.observed
    if isinstance(observed, ObservedCounts):
        yield "`counts`", ("observed", "counts"), "put them in a data file, with a `count` column"
    if not isinstance(observed, ObservedFile):
        return
    if observed.has("smoothing"):
        yield "`smoothing`", ("observed", "smoothing"), "it shapes only updates, so leave it out"
    if observed.has("dropouts"):
        yield "`dropouts`", ("observed", "dropouts"), "both say what the gaps hide, so keep one"
    if observed.has("adjust") and bias_of(spec.message_selector) is None:
        yield "`adjust` without `bias`", ("observed", "adjust"), "list what a gap depends on under `missingness`"
