"""Users' text in XML and HTML."""

import html

from safeprob_cli.report.escaping import visible


def escaped(text: str) -> str:
    return html.escape(visible(text))


def inert(markup: str) -> str:
    """The same document to a parser, with nothing that a CI runner would take for a command."""
    return markup.replace("::", ":&#58;").replace("##", "#&#35;")
