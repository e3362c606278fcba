"""The grammar of the Bayesian Interchange Format: text in, blocks of tokens out."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from safeprob_cli.errors import Fault, InputError
from safeprob_cli.labels import cite

_SPACE = re.compile(r"(?:\s+|//[^\n]*|/\*.*?\*/)*+", re.DOTALL)
_TOKEN = re.compile(r'"([^"\n]*)"|([][{}(),;|])|(?:[^][{}(),;|"\s/]|/(?![/*]))++')
_PROPERTY = re.compile(r'(?:"[^"\n]*"|"[^";]*"|[^;\n])*+;')


class BifToken(NamedTuple):
    text: str
    offset: int
    is_word: bool
    """False for punctuation, and for the end of the file, whose text is empty."""
    follows_word: bool = False
    """Whether only space parts it from the word before it in a list."""


class BlockEntry(NamedTuple):
    start: BifToken
    """`table`, `default`, or the bracket that opens a row."""
    states: list[BifToken]
    numbers: list[BifToken]


class ProbabilityBlock(NamedTuple):
    child: BifToken
    parents: list[BifToken]
    entries: list[BlockEntry]


class BifCursor:
    """A cursor over the text of a file."""

    def __init__(self, file: Path, text: str) -> None:
        self.file, self.text = file, text
        self._offset = 0

    def fault(self, offset: int, message: str, hint: str | None = None) -> InputError:
        line = self.text.count("\n", 0, offset) + 1
        column = offset - self.text.rfind("\n", 0, offset)
        return InputError([Fault(message, hint=hint, file=str(self.file), line=line, column=column)])

    def take(self) -> BifToken:
        space = _SPACE.match(self.text, self._offset)
        assert space
        start = space.end()
        if start == len(self.text):
            return BifToken("", start, False)
        match = _TOKEN.match(self.text, start)
        if not match:
            raise self.fault(start, f"this {'quote' if self.text[start] == chr(34) else 'comment'} never ends")
        self._offset = match.end()
        return BifToken(match[0] if match[1] is None else match[1], start, match[2] is None)

    def unexpected(self, token: BifToken, wanted: str) -> InputError:
        found = cite(token.text) if token.text or token.is_word else "the end of the file"
        return self.fault(token.offset, f"expected {wanted}, not {found}")

    def expect(self, *texts: str) -> BifToken:
        """The next token, which must be one of these keywords or marks; it comes back in lower case."""
        token = self.take()
        text = token.text.lower()
        if text not in texts or token.is_word != text.isalpha():
            raise self.unexpected(token, " or ".join(cite(text) for text in texts if text))
        return token._replace(text=text)

    def word(self) -> BifToken:
        token = self.take()
        if not token.is_word:
            raise self.unexpected(token, "a name")
        return token

    def words(self, end: str, first_separator: str = ",") -> list[BifToken]:
        """The words up to `end`. Old files leave out the separators."""
        words: list[BifToken] = []
        separated = True
        while (token := self.take()).is_word or token.text != end:
            if token.is_word:
                words.append(token._replace(follows_word=not separated))
            elif separated or token.text not in (",", first_separator if len(words) == 1 else ","):
                raise self.unexpected(token, cite(end) if not separated else "a name or a number")
            separated = not token.is_word
        return words

    def statement(self, *texts: str) -> BifToken | None:
        """The start of the block's next statement, past any properties; None at the end of the block."""
        while (token := self.expect(*texts, "property", "}")).text == "property":
            match = _PROPERTY.match(self.text, self._offset)
            if not match:
                raise self.fault(token.offset, "this property does not end with ';'")
            self._offset = match.end()
        return None if token.text == "}" else token


def phrases(words: Sequence[BifToken]) -> list[BifToken]:
    """The same list if only commas part its entries, as in `full time, part time`."""
    joined: list[BifToken] = []
    for word in words:
        if word.follows_word:
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {word.text}")
        else:
            joined.append(word)
    return joined


def parse(source: BifCursor) -> tuple[list[tuple[BifToken, list[BifToken]]], list[ProbabilityBlock]]:
    """The name and the states of each variable, and the `probability` blocks."""
    variables, blocks = [], []
    for keyword in iter(lambda: source.expect("network", "variable", "probability", "").text, ""):
        if keyword == "network":
            source.words("{")
            source.statement()
        elif keyword == "variable":
            variables.append(_variable(source))
        else:
            blocks.append(_block(source))
    return variables, blocks


def _variable(source: BifCursor) -> tuple[BifToken, list[BifToken]]:
    name = source.word()
    source.expect("{")
    if not source.statement("type"):
        raise source.fault(name.offset, f"{cite(name.text)} has no type", "add `type discrete [2] {yes, no};`")
    source.expect("discrete")
    source.expect("[")
    size = source.word()
    source.expect("]")
    source.expect("{")
    states = source.words("}")
    if size.text.lstrip("0") != str(len(states)):
        states = phrases(states)
    if not states or size.text.lstrip("0") != str(len(states)):
        message = f"{cite(name.text)} declares {cite(size.text)} states and lists {len(states)}"
        raise source.fault(size.offset, message, "put commas between the states")
    source.expect(";")
    source.statement()
    return name, states


def _block(source: BifCursor) -> ProbabilityBlock:
    bracket = source.expect("(")
    names = source.words(")", "|")
    if not names:
        raise source.fault(bracket.offset, "this block names no variable")
    source.expect("{")
    entries = []
    for start in iter(lambda: source.statement("table", "default", "("), None):
        states = source.words(")") if start.text == "(" else []
        entries.append(BlockEntry(start, states, source.words(";")))
    return ProbabilityBlock(names[0], names[1:], entries)
