"""XML through ElementTree, which escapes markup but lets control characters through."""

from xml.etree.ElementTree import Element, SubElement, tostring

from monitor.dispatch.formats.text import printable


def add(parent: Element, tag: str, text: str | None = None, /, **attributes: str) -> Element:
    child = SubElement(parent, tag, {name: printable(value) for name, value in attributes.items()})
    if text is not None:
        child.text = printable(text)
    return child


def document(root: Element) -> bytes:
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}'.encode()
