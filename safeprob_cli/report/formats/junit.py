"""JUnit XML: a suite for each spec, and a case for each gate."""

from collections.abc import Sequence
from typing import IO
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from safeprob_cli.report.answer import Answer, Exit
from safeprob_cli.report.escaping import visible
from safeprob_cli.report.formats.markup import inert
from safeprob_cli.report.pages import STATUS
from safeprob_cli.report.summary import NO_GATES, Entry, entries, lacks_gates
from safeprob_cli.report.view import View


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    root = Element("testsuites", name="safeprob")
    for answer in answers:
        suite = SubElement(root, "testsuite", name=visible(answer.name), file=visible(answer.file))
        suite.extend(_case(answer, entry) for entry in _numbered(answer, entries(answer, view)))
        if lacks_gates(answer):
            case = SubElement(suite, "testcase", classname=visible(answer.file), name=NO_GATES)
            SubElement(case, "skipped", message="The spec has no gates, so nothing in it can fail.")
        _count(suite)
    _count(root)
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{inert(tostring(root, encoding="unicode"))}\n'


def _numbered(answer: Answer, found: list[Entry]) -> list[Entry]:
    """Readers keep only one of several cases with the same name, so a spec's faults are numbered."""
    if len(answer.faults) < 2:
        return found
    return [entry._replace(title=f"{entry.title} ({number})") for number, entry in enumerate(found, 1)]


def _case(answer: Answer, entry: Entry) -> Element:
    """What is undecided is an error, not a skip, which most readers would count as a pass."""
    place = {key: visible(str(value)) for key, value in (("file", entry.file), ("line", entry.line)) if value}
    case = Element("testcase", {"classname": visible(answer.file), "name": visible(entry.title), **place})
    if entry.status is not Exit.PASSED:
        tag, message = "failure" if entry.status is Exit.FAILED else "error", visible(entry.message)
        trouble = SubElement(case, tag, type=STATUS[entry.status].lower(), message=message)
        trouble.text = f"{':'.join(place.values())}: {message}" if place else message
    return case


def _count(suite: Element) -> None:
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(name, str(len(list(suite.iter(tag)))))
