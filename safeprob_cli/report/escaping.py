"""Users' text stays text: it cannot move a cursor, reorder a line, or give a CI runner commands."""

import re

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_COMMAND = re.compile(r"^([^\S\n]*):(?=:)|(##(?:vso|teamcity)?)\[", re.MULTILINE)


def visible(text: str) -> str:
    """Control characters written out as escapes."""
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def defused(output: str) -> str:
    """Finished output, with `::` at the start of a line and `##[` anywhere escaped as in JSON and YAML strings."""
    if "::" not in output and "##" not in output:
        return output
    return _COMMAND.sub(lambda m: f"{m[1]}\\u003a" if m[2] is None else f"{m[2]}\\u005b", output)
