"""Users' text stays text: it cannot move a cursor, reorder a line, or give a CI runner commands."""

import re

_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_LEADING_COLONS = re.compile(r"^([^\S\n]*):(?=:)", re.MULTILINE)
"""GitHub's commands."""
_HASH_COMMAND = re.compile(r"(##(?:vso|teamcity)?)\[")
"""Those of Azure Pipelines and TeamCity, and GitHub's older ones."""


def visible(text: str) -> str:
    """Control characters written out as escapes."""
    return text if text.isprintable() else _UNSAFE.sub(lambda match: ascii(match[0])[1:-1], text)


def defused(output: str) -> str:
    """Finished output, with `::` at the start of a line and `##[` anywhere escaped as in JSON and YAML strings."""
    if "::" not in output and "##" not in output:
        return output
    output = _LEADING_COLONS.sub(r"\1\\u003a", output)
    return _HASH_COMMAND.sub(r"\1\\u005b", output)
