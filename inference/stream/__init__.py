"""The newest picture of a live stream. A child process does the decoding, so importing this loads no decoder."""

from inference.stream.address import check_address
from inference.stream.reader import StreamReader
from inference.stream.report import Shot, StreamState

__all__ = ["Shot", "StreamReader", "StreamState", "check_address"]
