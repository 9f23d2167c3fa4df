"""A picture's tags and the sender's fields, as one Metadata."""

from datetime import tzinfo

from PIL import Image
from PIL.TiffImagePlugin import IMAGELENGTH, IMAGEWIDTH, TiffImageFile

from inference.media.metadata.camera import read_camera
from inference.media.metadata.clock import capture_time, in_zone, read_clock
from inference.media.metadata.makers import maker_of
from inference.media.metadata.overrides import Overrides
from inference.media.metadata.pose import read_pose
from inference.media.metadata.tags import Tags, read_tags
from inference.media.metadata.types import Metadata


def read_metadata(image: Image.Image, overrides: Overrides | None = None, zone: tzinfo | None = None) -> Metadata:
    """Read a picture that is open but not yet decoded. Whatever is damaged is left out; nothing is raised.

    `zone` is for a clock whose offset neither the file nor its GPS time gives away.
    """
    stored_wh = image.size
    if isinstance(image, TiffImageFile):  # the one format whose size Pillow reports already turned upright
        stored_wh = (image.tag_v2[IMAGEWIDTH], image.tag_v2[IMAGELENGTH])
    return interpret(read_tags(image), stored_wh, overrides, zone)


def metadata_for(size_wh: tuple[int, int], overrides: Overrides | None = None, zone: tzinfo | None = None) -> Metadata:
    """For a picture with no tags of its own, such as a frame of video."""
    return interpret(Tags(), size_wh, overrides, zone)


def interpret(tags: Tags, stored_wh: tuple[int, int], overrides: Overrides | None, zone: tzinfo | None) -> Metadata:
    form = overrides or Overrides()
    maker = maker_of(tags)
    clock = read_clock(tags)
    given_time = in_zone(form.captured_at, zone) if form.captured_at else None
    return Metadata(
        camera=read_camera(tags, maker, stored_wh, form.hfov),
        pose=read_pose(tags, maker, form),
        captured_at=given_time or capture_time(clock, tags, maker, zone),
        clock=clock.replace(tzinfo=None) if clock else None,
        xmp=tags.xmp,
    )
