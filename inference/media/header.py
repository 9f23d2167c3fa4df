"""What a still's header says. Needs only Pillow, so the web process can refuse a bad upload cheaply."""

from typing import BinaryIO

from PIL import Image

from inference.media.errors import UnreadableMedia

MAX_PIXELS = 100_000_000
DNG_VERSION = 50706

# Pillow's JPEG reader also opens MPO, which is what DJI cameras write.
SIGNATURES = {
    "JPEG": (b"\xff\xd8\xff",),
    "PNG": (b"\x89PNG",),
    "TIFF": (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"),
    "WEBP": (b"WEBP",),
}


def probe(file: BinaryIO, max_pixels: int = MAX_PIXELS) -> str:
    """The format's name. Refuses an empty, oversized or non-picture file without decoding it, and rewinds."""
    try:
        image = open_header(file, max_pixels)
    finally:
        file.seek(0)
    return "JPEG" if image.format == "MPO" else str(image.format)


def open_header(file: BinaryIO, max_pixels: int = MAX_PIXELS) -> Image.Image:
    name = format_of(file)
    too_large = f"over the limit of {max_pixels / 1e6:g} megapixels"
    try:
        image = Image.open(file, formats=[name])
        is_sequence = _is_sequence(image)
    except Image.DecompressionBombError as error:
        raise UnreadableMedia(f"The picture is {too_large}.") from error
    except Exception as error:  # Pillow's readers raise almost anything on a damaged header
        raise UnreadableMedia(f"The {name} file is truncated, corrupt or of an unsupported kind.") from error
    if is_sequence:
        raise UnreadableMedia(f"The {name} file holds a sequence of pictures. Send each as a file of its own.")
    if DNG_VERSION in getattr(image, "tag_v2", ()):  # what Pillow would show of it is a thumbnail
        raise UnreadableMedia("The file is a raw DNG, which cannot be analysed. Send the camera's JPEG.")
    if image.width * image.height > max_pixels:
        raise UnreadableMedia(f"The picture is {image.width} x {image.height} pixels, {too_large}.")
    return image


def _is_sequence(image: Image.Image) -> bool:
    """A JPEG's or a TIFF's further pictures may be only previews."""
    if image.format == "MPO" or not getattr(image, "is_animated", False):
        return False
    if image.format != "TIFF":
        return True
    size_wh = image.size
    image.seek(1)
    is_same_size = image.size == size_wh
    image.seek(0)
    return is_same_size


def format_of(file: BinaryIO) -> str:
    file.seek(0)
    head = file.read(12)
    file.seek(0)
    if not head:
        raise UnreadableMedia("The file is empty.")
    if name := still_format(head):
        return name
    raise UnreadableMedia("The file is not a picture: expected JPEG, PNG, TIFF or WebP.")


def still_format(head: bytes) -> str | None:
    """One of SIGNATURES, from the first 12 bytes of a file or more."""
    kind = head[8:] if head.startswith(b"RIFF") else head
    return next((name for name, signatures in SIGNATURES.items() if kind.startswith(signatures)), None)
