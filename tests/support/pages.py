"""Reading safeprob's formats back with a parser."""

import re
from html.parser import HTMLParser
from urllib.parse import unquote
from xml.etree import ElementTree

from markdown_it import MarkdownIt

from safeprob_cli.report.answer import Answer, Findings
from safeprob_cli.report.view import View


class Page(HTMLParser):
    """The tags of a page with their attributes, and its runs of text, which comments do not part."""

    def __init__(self, text):
        super().__init__()
        self.elements, self.texts = [], [""]
        self.feed(text)
        self.tags = {tag for tag, _ in self.elements}

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))
        self.texts.append("")

    def handle_endtag(self, tag):
        self.texts.append("")

    def handle_data(self, data):
        self.texts[-1] += data


def from_markdown(text):
    return Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text))


def annotations(output, kind="error"):
    """As GitHub's runner reads them."""
    found = []
    for properties, message in re.findall(rf"^::{kind} (.*?)::(.*)$", output, re.MULTILINE):
        pairs = (pair.split("=", 1) for pair in properties.split(","))
        found.append({key: unquote(value) for key, value in pairs} | {"message": unquote(message)})
    return found


def cases(output):
    return list(ElementTree.fromstring(output).iter("testcase"))


def rendered(module, *blocks, **view):
    """These blocks as the page of a spec, in the format of this module."""
    return module.render([Answer("", "name", Findings(lambda _: list(blocks)))], View(**view), None)
