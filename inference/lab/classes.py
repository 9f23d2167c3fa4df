"""What other people's class names mean here."""

import re
from collections.abc import Iterable, Mapping
from enum import StrEnum

from inference.lab.errors import UnknownClassesError


class Meaning(StrEnum):
    FIRE = "fire"
    SMOKE = "smoke"
    HARMLESS = "harmless"
    LEAVE_OUT = "leave out"


USUAL_NAMES = {
    Meaning.FIRE: "(wild|forest)?(fire|flame)s?",
    Meaning.SMOKE: "smoke",
    Meaning.HARMLESS: "(no|non|not|without)(wild|forest)?fire|neutral|normal|background",
}


def usual_meaning(name: str) -> str:
    """Empty for any other name. Taking an unknown class as harmless could teach a model to pass over fire."""
    letters = re.sub("[^a-z/]|images?$", "", name.lower())
    return next((meaning for meaning, names in USUAL_NAMES.items() if re.fullmatch(names, letters)), "")


def meanings_of(names: Iterable[str], stated: Mapping[str, str]) -> dict[str, str]:
    meanings = {name: stated.get(name) or usual_meaning(name) for name in names}
    if not all(meanings.values()):
        raise UnknownClassesError(meanings)
    return meanings


def printable(text: str) -> str:
    """A stranger's name for something, without what a page cannot show or a database cannot hold."""
    return "".join(filter(str.isprintable, text)).strip()


def numbered(index: int) -> str:
    """For a class that its file does not name."""
    return f"class {index}"
