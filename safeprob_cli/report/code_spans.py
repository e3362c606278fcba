"""Telling safeprob's own code spans from backticks in users' text.

Sentences mix the two, and a label must never become markup. So a span is code only if it is made of a word of
safeprob's own, a spec key or an option, and then of nothing but what a short piece of YAML or a command needs.
"""

import functools
import re
from collections.abc import Iterable, Iterator

from safeprob_cli.report.blocks import Span

_WORD = r"-*[a-z_][a-z_-]*"
_REST = r"[ .:][\w .,:=/%{}\[\]-]*"
_BACKTICKED = re.compile(rf"(?<![\w`])`(?P<code>(?P<word>{_WORD})(?:{_REST})?)`(?![\w`])", re.ASCII)
_OPTION = re.compile(r"--[a-z]+")


def with_code_spans(parts: Iterable[str | Span]) -> Iterator[str | Span]:
    """The same text, with each of safeprob's code spans as a `code` Span of its own."""
    for part in parts:
        text = part if isinstance(part, str) else part.text
        is_code = isinstance(part, Span) and part.tone == "code"
        done = 0
        for match in _BACKTICKED.finditer("" if is_code else text):
            if _OPTION.fullmatch(match["word"]) or match["word"] in _own_words():
                yield _like(part, text[done : match.start()])
                yield Span(match["code"], "code")
                done = match.end()
        yield _like(part, text[done:])


def _like(part: str | Span, text: str) -> str | Span:
    return Span(text, part.tone) if isinstance(part, Span) and text else text


@functools.cache
def _own_words() -> frozenset[str]:
    """The program's name, and the keys and keywords of the spec language, as its schema has them."""
    from safeprob_cli.spec.schema import spec_schema

    return frozenset({"safeprob", *_schema_words(spec_schema())})


def _schema_words(schema: object) -> Iterator[str]:
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from map(str, schema.get("enum", ()))
        if "const" in schema:
            yield str(schema["const"])
        schema = list(schema.values())
    if isinstance(schema, list):
        for part in schema:
            yield from _schema_words(part)
