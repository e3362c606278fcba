"""A drafted spec, as plain data and as text."""

import textwrap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from safeprob_cli.commands.shared.snippets import Tree, flow, scalar
from safeprob_cli.labels import mention
from safeprob_cli.report.escaping import visible


class VariableGuess(NamedTuple):
    """A variable, and how to read it."""

    name: str
    labels: Sequence[str] | None
    """None for a number."""
    column: Mapping[str, Tree]
    """Its keys under `observed.columns`."""
    gaps: int
    """How many rows leave it open."""
    evidence: Sequence[str] = ()
    claimed: str | None = None
    """The label that a first claim would be about."""
    questions: Sequence[str] = ()
    unordered: bool = False
    """Whether its labels are in an order that the draft made up."""
    is_probability: bool = False


class KeyGuess(NamedTuple):
    """A key of `observed`."""

    key: str
    value: str
    evidence: str


@dataclass
class Draft:
    """It is filled in steps. Each takes some columns, and leaves the rest to the next."""

    variables: list[VariableGuess] = field(default_factory=list)
    keys: list[KeyGuess] = field(default_factory=list)
    questions: list[str] = field(default_factory=list)
    """What the user must settle before `check` accepts the spec, since a wrong guess could narrow a bound."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """Columns, by the reason."""
    taken: set[str] = field(default_factory=set)
    subject: int | None = None
    """The place of the variable that the first claim is about, where some step knows it."""
    by: str | None = None

    def has(self, *keys: str) -> bool:
        return any(guess.key in keys for guess in self.keys)

    def add(self, guess: VariableGuess, *, is_subject: bool = False) -> None:
        if is_subject:
            self.subject = len(self.variables)
        self.variables.append(guess)
        self.taken.update(str(guess.column[key]) for key in ("name", "from", "to") if key in guess.column)
        self.questions += [question for question in guess.questions if question not in self.questions]

    def leave_out(self, names: Iterable[str], reason: str) -> None:
        for name in names:
            if name not in self.taken:
                self.left_out.setdefault(reason, []).append(name)
                self.taken.add(name)


_WIDTH = 80
_SHOWN_NAMES = 4
_ON_MEANS = "A mean has confidence limits only within a finite `range`, or if you assume `tails: light` beside it."


def draft_text(draft: Draft, file: str) -> str:
    """The claim has no threshold: one that was fitted to the data would pass by construction, and assure nothing."""
    with_most_gaps = max(draft.variables, key=lambda variable: variable.gaps)
    subject = with_most_gaps if with_most_gaps.gaps else draft.variables[-1]
    lines = [
        *_comment("A draft: everything here was guessed from the data, so read it through."),
        *_comment("Add any label that is possible but did not occur."),
        *(_comment(_ON_MEANS) if any(guess.labels is None for guess in draft.variables) else ()),
        "outcomes:",
        *(line for guess in draft.variables for line in _declaration(guess)),
        *(line for reason, names in draft.left_out.items() for line in _left_out(names, reason)),
        "",
        "observed:",
        f"  file: {scalar(file)}",
        *_keys(draft),
        *_columns(draft),
        *_questions(draft),
        *_forecast(draft.variables),
        "",
        *_comment("A claim becomes a gate when you give it a threshold."),
        "claims:",
        *_claim(subject if draft.subject is None else draft.variables[draft.subject]),
        *(f"    by: {scalar(guess.name)}" for guess in draft.variables if guess.name == draft.by),
        "    # at_least: 0.5",
    ]
    return "".join(f"{line}\n" for line in lines)


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(visible(text), _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _left_out(names: Sequence[str], reason: str) -> list[str]:
    rest = f" So are {len(names) - 1:,} more, up to {mention(names[-1])}." if len(names) > _SHOWN_NAMES else ""
    shown = names[:1] if rest else names
    return [line for name in shown for line in _comment(f"Left out {mention(name)}: {reason}.{rest}", "  ")]


def _declaration(guess: VariableGuess) -> Iterator[str]:
    if guess.evidence:
        yield from _comment(f"{guess.name}: {' '.join(guess.evidence)}", "  ")
    if guess.labels is None:
        yield f"  {scalar(guess.name)}: {{range: {'[0, 1]' if guess.is_probability else '[-inf, inf]'}}}"
    else:
        yield from _listing(guess.name, guess.labels)


def _listing(key: str, items: Sequence[str]) -> Iterator[str]:
    line = f"  {scalar(key)}: ["
    for number, label in enumerate(map(scalar, items)):
        if number and len(line) + len(label) >= _WIDTH:
            yield line.rstrip()
            line = "    "
        line += f"{label}, "
    yield line.removesuffix(", ") + "]"


def _keys(draft: Draft) -> Iterator[str]:
    for key, value, evidence in draft.keys:
        yield from _comment(evidence, "  ")
        yield f"  {key}: {scalar(value)}"
    if not draft.has("count", "weight", "case"):
        yield from _comment("Each row is one case. If not, name a column as `count` or `weight`.", "  ")
    yield from _comment("Allows for sampling error. Delete it if these cases are all that matter.", "  ")
    yield "  confidence: 0.95"
    yield from _comment('Under `adjust`, you may list what "missing at random" conditions on.', "  ")
    unordered = [guess.name for guess in draft.variables if guess.unordered]
    if unordered:
        yield from _comment("For a median of one of these, put its labels in order and delete it here.", "  ")
        yield from _listing("unordered", unordered)


def _columns(draft: Draft) -> list[str]:
    lines = []
    for guess in draft.variables:
        if keys := {key: value for key, value in guess.column.items() if (key, value) != ("name", guess.name)}:
            lines.append(f"    {scalar(guess.name)}: {flow(keys)}")
    return ["  columns:", *lines] if lines else []


def _questions(draft: Draft) -> Iterator[str]:
    if draft.questions:
        yield from _comment("A wrong guess at these could narrow the bounds. Settle each, then delete it.", "  ")
        yield "  confirm:"
        yield from (f"    - {scalar(question)}" for question in draft.questions)


def _forecast(variables: Sequence[VariableGuess]) -> list[str]:
    """The outcome is the variable of two labels that the probability is named after, or else the last."""
    score = next((guess.name for guess in variables if guess.is_probability), None)
    binary = [guess for guess in variables if guess.claimed and len(guess.labels or ()) == 2]
    if score is None or not binary:
        return []
    outcome = max(reversed(binary), key=lambda guess: guess.name.lower() in score.lower())
    tasks = flow({outcome.name: {"predict": {outcome.name: outcome.claimed}}})
    keys = [f"tasks: {tasks}", f"updates: {flow({'model': {'forecast': score}})}", "tolerance: 0.05"]
    guess = f"{mention(score)} seems to be the chance of this event. `check` fails unless it is safe at this tolerance."
    return ["", *_comment(guess), *keys]


def _claim(subject: VariableGuess) -> Iterator[str]:
    if subject.claimed is None:
        yield f"  {scalar(f'typical {subject.name}')}:"
        yield f"    median: {scalar(subject.name)}"
    else:
        yield f"  {scalar(f'{subject.name} is {subject.claimed}')}:"
        yield f"    event: {flow({subject.name: subject.claimed})}"
