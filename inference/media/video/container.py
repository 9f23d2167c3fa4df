"""What can be said of a video without a decoder, so that the web process can refuse a bad upload cheaply."""

from dataclasses import dataclass

HEAD_BYTES = 1024
TS_SYNC = 0x47

# The same boxes also hold stills, raw photographs and sound.
_STILL_BRANDS = {b"heic", b"heix", b"heim", b"heis", b"hevc", b"mif1", b"mif2", b"msf1", b"avif", b"avis", b"crx "}
_SOUND_BRANDS = {b"M4A ", b"M4B ", b"M4P "}
_OLD_QUICKTIME_BOXES = {b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot"}


@dataclass(frozen=True)
class Survey:
    duration_s: float
    warning: str
    """Sentences for the operator, or nothing."""


def video_format(head: bytes) -> str | None:
    """One of "MP4", "MOV" and "TS", from the first HEAD_BYTES of a file."""
    size, box, brand = int.from_bytes(head[:4]), head[4:8], head[8:12]
    if box == b"ftyp":
        compatible = {head[start : start + 4] for start in range(16, min(size, len(head)), 4)}
        if brand in _STILL_BRANDS | _SOUND_BRANDS or compatible & _STILL_BRANDS:
            return None
        return "MOV" if brand == b"qt  " else "MP4"
    if box in _OLD_QUICKTIME_BOXES and (box == b"mdat" or size < 1 << 28):  # four letters of text make a larger size
        return "MOV"
    return "TS" if ts_packet_size(head) else None


def ts_packet_size(head: bytes) -> int | None:
    """M2TS puts four bytes before each packet, and a capture may begin in the middle of one."""
    head = head[:HEAD_BYTES]
    for size in (188, 192):
        for start in range(size):
            marks = head[start::size]
            # The mark is a G, so text could pass too; but not as packets that have content and are not scrambled.
            if len(marks) >= 4 and set(marks) == {TS_SYNC} and _are_packets(head, start, size):
                return size
    return None


def _are_packets(head: bytes, start: int, size: int) -> bool:
    return all(flags & 0x30 and not flags & 0xC0 for flags in head[start + 3 :: size])


def timecode(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
