"""The specs that `safeprob init` writes."""

import textwrap
from collections.abc import Iterator

from safeprob_cli.commands.init.result import Draft, VariableGuess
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

_WIDTH = 80
_SHOWN_NAMES = 4


def draft_text(draft: Draft, file: str) -> str:
    """The claim has no threshold: one that was fitted to the data would pass by construction, and assure nothing."""
    lines = [
        *_comment("A draft: everything here was guessed from the data, so read it through."),
        *_comment("Add any label that is possible but did not occur."),
        "outcomes:",
        *(line for guess in draft.variables for line in _declaration(guess)),
        *(line for name, why in draft.left_out for line in _comment(f"Left out {mention(name)}: {why}.", "  ")),
        "",
        "observed:",
        f"  file: {scalar(file)}",
        *_keys(draft),
        *_columns(draft),
        *_questions(draft),
        "",
        *_comment("There is no gate yet. A claim becomes one when you give it a threshold."),
        "claims:",
        *_claim(draft.subject),
        "    # at_least: 0.5",
    ]
    return "".join(f"{line}\n" for line in lines)


def _comment(text: str, indent: str = "") -> list[str]:
    return textwrap.wrap(visible(text), _WIDTH, initial_indent=f"{indent}# ", subsequent_indent=f"{indent}# ")


def _declaration(guess: VariableGuess) -> Iterator[str]:
    if guess.evidence:
        yield from _comment(f"{guess.name}: {' '.join(guess.evidence)}", "  ")
    if guess.labels is None:
        yield f"  {scalar(guess.name)}: {{range: [-inf, inf]}}"
        return
    line = f"  {scalar(guess.name)}: ["
    for number, label in enumerate(map(scalar, guess.labels)):
        if number and len(line) + len(label) >= _WIDTH:
            yield line.rstrip()
            line = "    "
        line += f"{label}, "
    yield line.removesuffix(", ") + "]"


def _keys(draft: Draft) -> Iterator[str]:
    for key, value, evidence in draft.keys:
        yield from _comment(evidence, "  ")
        yield f"  {key}: {scalar(value)}"
    if not any(guess.key in ("count", "weight") for guess in draft.keys):
        yield from _comment("Each row is one case. If not, name a column as `count` or `weight`.", "  ")
    yield from _comment("Allows for sampling error. Delete it if these cases are all that matter.", "  ")
    yield "  confidence: 0.95"
    others = [guess.name for guess in draft.variables if guess.labels and guess is not draft.subject]
    examples = f", such as {', '.join(others[:_SHOWN_NAMES])}" if others else ""
    yield from _comment(f'List what "missing at random" should condition on{examples}.', "  ")
    yield "  adjust: []"


def _columns(draft: Draft) -> Iterator[str]:
    lines = []
    for guess in draft.variables:
        keys = {key: value for key, value in guess.column.items() if (key, value) != ("name", guess.name)}
        if keys:
            lines.append(f"    {scalar(guess.name)}: {flow(keys)}")
    if lines:
        yield "  columns:"
        yield from lines


def _questions(draft: Draft) -> Iterator[str]:
    if draft.questions:
        yield from _comment("A wrong guess at these could narrow the bounds. Settle each, then delete it.", "  ")
        yield "  confirm:"
        yield from (f"    - {scalar(question)}" for question in draft.questions)


def _claim(subject: VariableGuess) -> Iterator[str]:
    if subject.claimed is None:
        yield f"  {scalar(f'typical {subject.name}')}:"
        yield f"    median: {scalar(subject.name)}"
    else:
        yield f"  {scalar(f'{subject.name} is {subject.claimed}')}:"
        yield f"    event: {flow({subject.name: subject.claimed})}"
