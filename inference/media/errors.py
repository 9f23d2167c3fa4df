class UnreadableMedia(Exception):  # noqa: N818
    """A file that cannot be analysed. The message names the cause in words fit to show an operator."""
