"""A frame with its boxes drawn in, for readers who have no console to draw them."""

import logging
from io import BytesIO

from django.conf import settings
from PIL import Image, ImageDraw

from inference.media.errors import UnreadableMedia
from inference.media.still import open_still
from monitor.ingest.models import Frame

logger = logging.getLogger(__name__)

SIDE = 1280


def boxed_picture(frame_id: int) -> bytes | None:
    """A JPEG, or None where the file is gone: a lost picture must not hold up the position."""
    frame = Frame.objects.select_related("upload").filter(id=frame_id).first()
    if not frame or not frame.still:
        return None
    try:
        with frame.still.open() as file:
            still = open_still(file.read(), modality=frame.upload.fields.modality, max_pixels=settings.MAX_STILL_PIXELS)
        image = Image.fromarray(still.crop((0, 0, *still.size_wh), SIDE)).convert("RGB")
    except (OSError, UnreadableMedia) as error:
        logger.warning("%s has no picture to send: %s", frame, error)
        return None
    image.thumbnail((SIDE, SIDE), Image.Resampling.BILINEAR)
    _draw_boxes(image, frame)
    image.save(encoded := BytesIO(), "JPEG", quality=85)
    return encoded.getvalue()


def _draw_boxes(image: Image.Image, frame: Frame) -> None:
    """White on black, which shows on flame and on smoke, and when printed in grey."""
    canvas, scale, pen = ImageDraw.Draw(image), image.width / frame.width, image.width // 400 + 1
    for detection in frame.detections:
        left, top, right, bottom = (edge * scale for edge in detection["box"])
        canvas.rectangle((left - pen, top - pen, right + pen, bottom + pen), outline="black", width=3 * pen)
        canvas.rectangle((left, top, right, bottom), outline="white", width=pen)
        corner = (left + pen, max(top - 15 * pen, pen))
        canvas.text(corner, detection["label"], font_size=12 * pen, stroke_width=pen, stroke_fill="black")
    for x, y in filter(None, frame.sightings.values_list("marked_xy", flat=True)):
        canvas.circle((x * scale, y * scale), 10 * pen, outline="black", width=3 * pen)
        canvas.circle((x * scale, y * scale), 9 * pen, outline="white", width=pen)
