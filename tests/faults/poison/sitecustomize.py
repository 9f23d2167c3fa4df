"""Put on an analyser's PYTHONPATH, this gives its decoder two bugs, which marked pictures set off."""

import sys

if "--multiprocessing-fork" in sys.orig_argv:
    import ctypes
    import resource

    from PIL import JpegImagePlugin

    def _open(image, sound=JpegImagePlugin.JpegImageFile._open):
        sound(image)
        if image.info.get("comment", b"").startswith(b"crash"):
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            ctypes.string_at(0)
        if image.info.get("comment", b"").startswith(b"hang"):
            ctypes.PyDLL(None).sleep(600)  # in C, and holding the interpreter's lock

    JpegImagePlugin.JpegImageFile._open = _open
