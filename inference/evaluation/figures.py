"""Pictures of an evaluation. Drawn with Pillow, so they need nothing beyond a serving install."""

import math
from collections.abc import Sequence

from PIL import Image, ImageDraw, ImageFont, ImageOps

from inference.annotate import annotated
from inference.evaluation.metrics import precision_recall
from inference.evaluation.outcomes import Outcome

TILE_WH, CAPTION_H, COLUMNS, MOST_TILES = (320, 220), 18, 6, 120
PLOT_SIDE, MARGIN = 480, 60


def contact_sheet(outcomes: Sequence[Outcome]) -> Image.Image:
    """The first MOST_TILES of them, with their boxes and scores."""
    shown = outcomes[:MOST_TILES]
    width, height = TILE_WH[0], TILE_WH[1] + CAPTION_H
    sheet = Image.new("RGB", (COLUMNS * width, math.ceil(len(shown) / COLUMNS) * height))
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(13)
    for index, outcome in enumerate(shown):
        row, column = divmod(index, COLUMNS)
        picture, analysis = outcome.picture, outcome.analysis
        tile = ImageOps.contain(annotated(picture.pixels(), analysis), TILE_WH)
        sheet.paste(tile, (column * width, row * height + CAPTION_H))
        caption = f"{picture.path.name}  {analysis.verdict} {analysis.score:.2f}"
        draw.text((column * width + 2, row * height + 2), caption, "white", font)
    return sheet


def precision_recall_plot(outcomes: Sequence[Outcome]) -> Image.Image:
    """Of whole frames, as the alert threshold moves."""
    burning = [outcome.picture.has_fire for outcome in outcomes]
    precision, recall = precision_recall([outcome.analysis.score for outcome in outcomes], burning, sum(burning))
    plot = Image.new("RGB", (PLOT_SIDE + 2 * MARGIN,) * 2, "white")
    draw, font = ImageDraw.Draw(plot), ImageFont.load_default(14)

    def at(x: float, y: float) -> tuple[float, float]:
        return MARGIN + x * PLOT_SIDE, MARGIN + (1 - y) * PLOT_SIDE

    for tick in (step / 5 for step in range(6)):
        draw.line([at(tick, 0), at(tick, 1)], "#ddd")
        draw.line([at(0, tick), at(1, tick)], "#ddd")
        draw.text(at(tick, -0.02), f"{tick:g}", "black", font, anchor="ma")
        draw.text(at(-0.02, tick), f"{tick:g}", "black", font, anchor="rm")
    draw.text(at(0.5, -0.07), "Recall", "black", font, anchor="ma")
    draw.text(at(0, 1.03), "Precision", "black", font, anchor="md")
    draw.line([at(0, precision[0]), *map(at, recall, precision)], "#c81e1e", 3)
    return plot
