"""One thing to send, and its place in the queue."""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from agent.files import File


class Rank(IntEnum):
    """The lowest goes first."""

    ALERT = 0
    REVIEW = 1
    SAMPLE = 2
    """One of the few clear frames that show the operator what the drone sees."""
    NEW = 3
    BACKLOG = 4
    CLEAR = 5

    def interrupts(self, in_progress: "Rank") -> bool:
        """Live frames do not interrupt each other, or on a slow link none would ever arrive."""
        return self < in_progress and (self == Rank.ALERT or self < Rank.BACKLOG <= in_progress)


@dataclass(frozen=True)
class Parcel:
    name: str
    file: File | None
    """None for a frame from a stream, whose bytes are in the spool."""
    size: int
    rank: Rank
    turn: float
    """Within a rank, the lowest goes first."""
    taken_at: float
    fields: dict[str, Any] = field(default_factory=dict)
    is_video: bool = False
    to_screen: bool = False
    attempts: int = 0
    id: int = 0
