"""XMP as flat tags.

This is a scanner and not an XML parser, because DJI keeps a whole pose in the attributes of one element: to a
parser, one stray `&` or a packet cut short would lose all of it.
"""

import re
from html import unescape

_NAME = r"[\w.-]{1,80}:[\w.-]{1,80}"
_TOKEN = re.compile(
    rf"""<(?P<open>{_NAME})
       | (?P<close></{_NAME}|/(?=>))
       | \s(?P<attribute>{_NAME})\s*=\s*(?P<value>"[^"<]*"|'[^'<]*')
       | >(?P<text>[^<>]*)(?=</)""",
    re.VERBOSE,
)
_SYNTAX = ("x:", "rdf:", "xml:", "xmlns:")
_DEEPEST = 16
_NO_CHARACTER = re.compile(r"&#\d{20,}")  # `unescape` fails on thousands of digits


def flatten(packet: str) -> dict[str, str]:
    """Tags keyed `prefix:Name`, or `prefix:Struct/Field`. The items of a list are joined with commas."""
    tags: dict[str, str] = {}
    path: list[str] = []
    content = packet.partition("</rdf:RDF>")[0]  # kilobytes of padding follow
    for token in _TOKEN.finditer(_NO_CHARACTER.sub("&#0", content)):
        if token["open"]:
            path.append(token["open"])
        elif token["close"]:
            del path[-1:]
        elif len(path) > _DEEPEST:
            break
        elif token["attribute"]:
            if not token["attribute"].startswith(_SYNTAX):
                tags.setdefault(_key([*path, token["attribute"]]), unescape(token["value"][1:-1]).strip())
        elif (text := unescape(token["text"]).strip()) and (key := _key(path)):
            tags[key] = f"{tags[key]},{text}" if key in tags and path[-1] == "rdf:li" else text
    return tags


def _key(path: list[str]) -> str:
    names = [name for name in path if not name.startswith(_SYNTAX)]
    return "/".join(names[:1] + [name.partition(":")[2] for name in names[1:]])
