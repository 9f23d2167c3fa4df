"""Which stream addresses are accepted. No message repeats the address: it may hold a password or a key."""

from urllib.parse import urlsplit

# For each scheme, all that FFmpeg may use. A server's redirect or session description cannot lead it to anything else.
PROTOCOLS = {
    "rtsp": "tcp,udp,rtp",
    "rtsps": "tls,tcp,udp,rtp",
    "rtmp": "rtmp,tcp",
    "rtmps": "rtmps,tls,tcp",
    "srt": "srt",
}


def check_address(url: str, listen: bool = False) -> None:
    if " " in url or not url.isprintable():
        raise ValueError("A stream address cannot hold spaces or control characters.")
    scheme = url.partition("://")[0].lower()
    if scheme not in PROTOCOLS or "://" not in url:
        raise ValueError("A stream address must start with rtsp://, rtsps://, rtmp://, rtmps:// or srt://.")
    try:
        parts = urlsplit(url)
        host, port = parts.hostname, parts.port
    except ValueError:
        raise ValueError("The stream address has a malformed host or port.") from None
    if not host:
        raise ValueError("The stream address names no host.")
    if port == 0 or (scheme == "srt" and port is None):
        raise ValueError("The stream address needs a port from 1 to 65535.")
    if listen and scheme in ("rtsps", "rtmps"):
        raise ValueError(
            f"Waiting for a drone on {scheme}:// would need a certificate. Use {scheme[:-1]}:// or srt://."
        )
