"""The specs that `safeprob init` writes."""

import textwrap
from collections.abc import Iterator

from safeprob_cli.commands.init.guesses import Draft, Guess
from safeprob_cli.commands.shared.snippets import flow, scalar
from safeprob_cli.labels import mention
from safeprob_cli.report.escaping import visible

STARTER = """\
# An invented example to edit. One of three services has failed, and an alert
# narrows it down to two. Is it right to condition on what the alert says?

# What can be true: a list of labels, or `variable: [labels]` for several.
outcomes: [web, queue, database]

# How likely each is beforehand. Or write `uniform`, or give ranges.
marginal: {web: 1/2, queue: 1/4, database: 1/4}

# What you can be told, and the outcomes of which each message is true.
messages:
  slow pages: [web, database]
  stuck jobs: [queue, database]

# How a message is chosen when several are true. If you know, say so:
#   message_selector:
#     rules:
#       - {when: [database], choose: {slow pages: [0.4, 0.6]}}
message_selector: unknown

# What must be predicted: an event, or a variable.
tasks:
  database failed: [database]

# `safeprob check` exits with 1 if a claim or an expectation below is not met.
claims:
  slow pages point to web:
    event: [web]
    given: {message: slow pages}
    at_least: 0.6

expect:
  naive: unsafe    # conditions on the message's outcomes
  marginal: safe   # ignores the message
"""


def draft_text(draft: Draft, file: str, encoding: str | None) -> str:
    """The claim has no bound: one that was fitted to the data would pass by construction, and assure nothing."""
    subject, name = draft.subject, scalar(draft.subject.name)
    title = f"{subject.name} is {subject.claimed}"
    lines = [
        *_comment("A draft: everything here was guessed from the data, so read it through."),
        "outcomes:",
        *(line for guess in draft.variables for line in _declaration(guess)),
        *_left_out(draft),
        "",
        "observed:",
        f"  file: {scalar(file)}",
        *([f"  encoding: {scalar(encoding)}"] if encoding else []),
        *_observed(draft),
        "",
        "tasks:",
        f"  {name}: {name}",
        "",
        *_comment("There is no gate yet. A claim becomes one when you give it a bound."),
        "claims:",
        f"  {scalar(title)}:",
        f"    event: {{{name}: {scalar(subject.claimed)}}}",
        "    # at_least: 0.5",
    ]
    return "".join(f"{line}\n" for line in lines)


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(visible(text), 80, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _declaration(guess: Guess) -> Iterator[str]:
    if guess.notes:
        yield from _comment(f"{guess.name}: {' '.join(guess.notes)}", "  ")
    labels = flow(guess.labels)
    if len(guess.columns) > 1:
        numbers = [label for label in guess.labels if label[-1].isdigit()]
        labels = flow([f"{numbers[0]}..{numbers[-1]}", *guess.labels[len(numbers) :]])
    yield f"  {scalar(guess.name)}: {labels}"


def _left_out(draft: Draft) -> Iterator[str]:
    for name, reason in draft.left_out:
        yield from _comment(f"Left out {mention(name)}: {reason}.", "  ")
    if draft.spare:
        names = ", ".join(mention(column) for guess in draft.spare for column in guess.columns)
        yield from _comment(f"Left out to keep the outcomes few: {names}.", "  ")


def _observed(draft: Draft) -> Iterator[str]:
    if draft.weight is None:
        yield from _comment("Each row is one case. `weight: COLUMN` reads counts or weights.", "  ")
    else:
        yield from _comment("This column seems to hold counts or weights, not a variable.", "  ")
        yield from _comment("If each row is one case, delete the next line.", "  ")
        yield f"  weight: {scalar(draft.weight)}"
    if draft.missing:
        yield from _comment("These seem to hide a true value, as the empty cell and NA do.", "  ")
        yield f"  missing: {flow(draft.missing)}"
    else:
        yield from _comment("The empty cell and NA are missing values. `missing: [...]` adds others.", "  ")
    readings = {guess.name: lines for guess in draft.variables if (lines := list(_reading(guess)))}
    if readings:
        yield "  columns:"
    for name, lines in readings.items():
        yield f"    {scalar(name)}:"
        yield from (f"      {line}" for line in lines)


def _reading(guess: Guess) -> Iterator[str]:
    if len(guess.columns) > 1:
        yield from (f"from: {scalar(guess.columns[0])}", f"to: {scalar(guess.columns[1])}", "closed: both")
    elif guess.columns[0] != guess.name:
        yield f"name: {scalar(guess.columns[0])}"
    if guess.bins:
        yield "bins:  # low <= value < high"
        yield from (f"  {scalar(label)}: [{low}, {high}]" for label, (low, high) in guess.bins.items())
    if guess.codes:
        yield "codes:"
        yield from (f"  {scalar(text)}: {flow(labels)}" for text, labels in guess.codes.items())
