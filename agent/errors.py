class PushError(Exception):
    """Trying again will not help: the pilot has to change something."""


class LinkDownError(Exception):
    """Nothing can be sent for now."""


class TryLaterError(Exception):
    """The server cannot take this request for now, but may take others."""


class RefusedError(Exception):
    """The server will never take this."""


class UnreadableError(Exception):
    """A file here is gone, damaged, or no longer what it was when it was queued."""
