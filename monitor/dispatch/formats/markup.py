"""XML, without the control characters that escaping lets through. A tree for one message; strings for long lists."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import escape

from monitor.dispatch.formats.text import printable


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    if text is not None:
        child.text = printable(text)
    return child


def document(root: Element) -> bytes:
    return joined([tostring(root, encoding="unicode")])


def element(tag: str, text: str) -> str:
    """The only way for text into a document that is `joined`."""
    return f"<{tag}>{escape(printable(text))}</{tag}>"


def joined(parts: Iterable[str]) -> bytes:
    return "".join(['<?xml version="1.0" encoding="UTF-8"?>\n', *parts]).encode()
