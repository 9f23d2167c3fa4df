"""One connection to a live stream."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

import av
import av.logging
from av.container import InputContainer

from inference.media.header import MAX_PIXELS
from inference.stream.address import PROTOCOLS

OPEN_S = 8
STALL_S = 5
_STALL_US = str(STALL_S * 1_000_000)
_PROBE = {"analyzeduration": "500000", "fpsprobesize": "0", "max_pixels": str(MAX_PIXELS)}


class StreamError(Exception):
    """The message is fit to show: it never holds the address."""


@contextmanager
def connect(url: str, listen: bool) -> Iterator[InputContainer]:
    scheme, _, rest = url.partition("://")
    scheme = scheme.lower()
    url = f"{scheme}://{rest}"
    if scheme == "srt":
        with _relayed(url, listen) as container:
            yield container
        return
    options = _PROBE | {"protocol_whitelist": PROTOCOLS[scheme], "rw_timeout": _STALL_US}
    if scheme.startswith("rtsp"):
        demuxer = "rtsp"
        options |= {"rtsp_flags": "listen" if listen else "prefer_tcp", "timeout": _STALL_US}
        options |= {"listen_timeout": "86400"} if listen else {}  # FFmpeg 8 refuses its own default
    else:
        demuxer = "flv"
        options |= {"listen": "1"} if listen else {}
    av.logging.set_level(av.logging.WARNING)
    av.logging.set_skip_repeated(False)
    try:
        with av.logging.Capture() as log:
            timeouts = (None if listen else OPEN_S, STALL_S)
            container = av.open(url, "r", demuxer, options, metadata_errors="replace", timeout=timeouts)
    finally:
        av.logging.set_level(None)  # FFmpeg's messages quote the address
    with container:
        # FFmpeg's RTMP server takes any key, and only warns.
        if listen and any(message.startswith("Unexpected stream") for _, _, message in log):
            raise StreamError("A sender with the wrong stream key was turned away.")
        yield container


@contextmanager
def _relayed(url: str, listen: bool) -> Iterator[InputContainer]:
    """PyAV's wheels are built without SRT, so the system's FFmpeg receives it and passes it on undecoded."""
    if not (ffmpeg := shutil.which("ffmpeg")):
        raise StreamError("SRT streams need the ffmpeg program, which is not installed.")
    source = ["-protocol_whitelist", PROTOCOLS["srt"], "-mode", "listener" if listen else "caller"]
    source += ["-rw_timeout", _STALL_US, "-analyzeduration", "500000", "-f", "data", "-i", url]
    command = [ffmpeg, "-nostdin", "-v", "error", *source, "-map", "0", "-c", "copy", "-flush_packets", "1"]
    with subprocess.Popen([*command, "-f", "data", "-"], 0, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as relay:
        assert relay.stdout
        assert relay.stderr
        try:
            options = _PROBE | {"protocol_whitelist": "none"}
            try:
                container = av.open(relay.stdout, "r", "mpegts", options, metadata_errors="replace")
            except av.FFmpegError:
                relay.kill()
                if b"Protocol not found" in relay.stderr.read():
                    raise StreamError("The installed ffmpeg was built without SRT.") from None
                raise StreamError("No SRT stream came: check the address and the passphrase.") from None
            with container:
                yield container
        finally:
            relay.kill()
