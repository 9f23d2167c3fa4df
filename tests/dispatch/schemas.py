from functools import cache

from lxml import etree

from tests.shared import sample

FILES = {"kml": "ogckml22.xsd", "gpx": "gpx-1.1.xsd", "cap": "CAP-v1.2.xsd", "cot": "CoT-Event-2.0.xsd"}
HOSTILE = '=HYPERLINK("x")<script>alert(1)</script>]]>&amp;\r\nBcc: x@example.org\x1b[2J\x0b\u202e'


@cache
def _schema(name):
    return etree.XMLSchema(etree.parse(sample(f"schemas/{FILES[name]}"), etree.XMLParser(no_network=True)))


def valid(name, content):
    """The document, with its namespaces taken off once its schema has passed it."""
    root = etree.fromstring(content)
    _schema(name).assertValid(root)
    for element in root.iter():
        element.tag = etree.QName(element).localname
    return root
