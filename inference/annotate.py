from PIL import Image, ImageDraw, ImageFont

from inference.analysis import Analysis, Verdict
from inference.boxes import Pixels

SMOKE_COLOUR, FIRE_COLOUR = "#5ad1ff", "#ff5a36"


def annotated(pixels: Pixels, analysis: Analysis) -> Image.Image:
    """The picture, at any scale, with its boxes drawn on."""
    image = Image.fromarray(pixels)
    draw = ImageDraw.Draw(image)
    scale, stroke = image.width / analysis.size_wh[0], max(2, round(max(image.size) / 400))
    font = ImageFont.load_default(6 * stroke)
    for detection in reversed(analysis.detections):
        x0, y0, x1, y1 = (edge * scale for edge in detection.box)
        colour = SMOKE_COLOUR if detection.label == "smoke" else FIRE_COLOUR
        draw.rectangle((x0 - stroke, y0 - stroke, x1 + stroke, y1 + stroke), outline=colour, width=stroke)
        reading = f"{detection.score:.2f}" if detection.peak_c is None else f"{detection.peak_c:.0f} C"
        text = f"{detection.label}{'?' if detection.verdict == Verdict.REVIEW else ''} {reading}"
        corner = min(x0, image.width - draw.textlength(text, font)), max(y0 - 9 * stroke, 0)
        draw.text(corner, text, colour, font, stroke_width=stroke // 2, stroke_fill="black")
    return image
