"""What the rest of the site asks of dispatch."""

from collections.abc import Sequence
from typing import Any


def step(faults: Sequence[Any]) -> None:
    """Called by the scheduler. There are no destinations yet, so there is no one to tell."""


def undelivered() -> int:
    return 0
