from dataclasses import dataclass
from enum import StrEnum


class Grade(StrEnum):
    OK = "ok"
    WARNING = "warning"
    NOT_OFFLINE = "not offline"
    """Good enough with the internet, or at a desk, but not to take into the field."""
    FAILED = "failed"


@dataclass(frozen=True)
class Finding:
    grade: Grade
    text: str
    fix: str = ""
