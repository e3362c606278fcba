"""JUnit XML: a suite for each spec, and a case for each gate."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import IO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from safeprob_cli.report.answer import Answer
from safeprob_cli.report.escaping import visible
from safeprob_cli.report.exits import STATUS, Exit
from safeprob_cli.report.formats.markup import inert
from safeprob_cli.report.summary import LogEntry, entries
from safeprob_cli.report.view import View


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    root = Element("testsuites", name="safeprob")
    for answer in answers:
        classname = _classname(answer.file)
        suite = SubElement(root, "testsuite", name=visible(answer.name), file=visible(answer.file))
        suite.extend(_case(classname, entry) for entry in _numbered(answer, entries(answer, view)))
        _add_counts(suite)
    _add_counts(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{inert(tostring(root, encoding="unicode"))}\n'


def _classname(file: str) -> str:
    """`specs.trial` for specs/trial.yaml. Jenkins takes what follows the last dot for the class."""
    if file == "-":
        return "stdin"
    path = PurePath(file)
    parts = [part for part in (*path.parent.parts, path.name.removesuffix(".yaml")) if part != path.anchor]
    return visible(".".join(part.replace(".", "_") for part in parts))


def _numbered(answer: Answer, found: list[LogEntry]) -> list[LogEntry]:
    """Readers keep only one of several cases with the same name, so a spec's faults are numbered."""
    if len(answer.faults) < 2:
        return found
    return [entry._replace(title=f"{entry.title} ({number})") for number, entry in enumerate(found, 1)]


def _case(classname: str, entry: LogEntry) -> Element:
    """What is undecided is an error, not a skip, which most readers would count as a pass."""
    case = Element("testcase", classname=classname, name=visible(entry.title))
    if entry.file:
        case.set("file", visible(entry.file))
    if entry.line:
        case.set("line", str(entry.line))
    if entry.status is not Exit.PASSED:
        tag = "failure" if entry.status is Exit.FAILED else "error"
        trouble = SubElement(case, tag, type=STATUS[entry.status].lower(), message=visible(entry.message))
        trouble.text = visible(entry.placed_message)
    elif entry.message:
        SubElement(case, "system-out").text = visible(entry.message)
    return case


def _add_counts(suite: Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(list(suite.iter(tag)))))
