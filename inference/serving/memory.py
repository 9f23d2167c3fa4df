import ctypes
import platform

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
LARGEST_REUSED, MOST_KEPT_FREE = 4 << 20, 16 << 20


def return_pictures_when_freed() -> None:
    """Left alone, glibc moves full-size pictures onto its heaps, which then fragment and grow with every frame.

    Working pictures are small enough to stay there, which saves faulting their pages in again for each frame.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, LARGEST_REUSED)
        mallopt(M_TRIM_THRESHOLD, MOST_KEPT_FREE)
