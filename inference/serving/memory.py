import ctypes
import platform

M_MMAP_THRESHOLD = -3
PICTURE_BYTES = 1 << 20


def return_pictures_when_freed() -> None:
    """Left alone, glibc moves picture-sized blocks onto its heaps, which then fragment and grow with every frame."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(M_MMAP_THRESHOLD, PICTURE_BYTES)
