"""What the process that decodes a stream tells its parent."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class StreamState(StrEnum):
    CONNECTING = "connecting"
    LIVE = "live"
    FROZEN = "frozen"
    DOWN = "down"


@dataclass(frozen=True)
class Shot:
    jpeg: bytes = field(repr=False)
    received_at: datetime
    """When its data arrived, not when it was decoded."""


@dataclass(frozen=True)
class Report:
    state: StreamState
    reason: str = ""
    shot: Shot | None = None
