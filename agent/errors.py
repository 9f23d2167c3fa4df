class PushError(Exception):
    """Trying again will not help: the pilot has to change something."""


class LinkDownError(Exception):
    """Nothing can be sent for now."""

    def __init__(self, reason: str, retry_after_s: float = 0) -> None:
        super().__init__(reason)
        self.retry_after_s = retry_after_s


class TryLaterError(Exception):
    """The server cannot take this request for now, but may take others."""


class RefusedError(Exception):
    """The server will never take this."""


class UnreadableError(Exception):
    """A file here is gone, damaged, or no longer what it was when it was queued."""
