"""How cameras name their files. A name says whether a file is worth opening; only its content says what it is."""

STILL_SUFFIXES = {".jpg", ".jpeg", ".mpo", ".png", ".tif", ".tiff", ".webp"}
VIDEO_SUFFIXES = {".mp4", ".mov", ".m4v", ".ts", ".mts", ".m2ts"}
PREVIEW_SUFFIXES = {".lrf", ".lrv"}  # a small copy of the video beside it
THUMBNAIL_SUFFIXES = {".thm", ".scr"}
SIDECAR_SUFFIXES = (".srt", ".ass", ".csv")  # the first is preferred
