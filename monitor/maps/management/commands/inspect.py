import json
from argparse import ArgumentParser
from dataclasses import asdict, fields
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from inference.media.errors import UnreadableMedia
from inference.media.metadata import Pose
from inference.media.still import open_still
from inference.media.telemetry import HEAD_BYTES, looks_like_telemetry, read_telemetry

Record = dict[str, Any]


class Command(BaseCommand):
    help = "Show what is read from a still, a subtitle file or a flight log."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--json", action="store_true", help="one line for a still, or a line for each fix")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with file.open("rb") as opened:
                is_telemetry = looks_like_telemetry(opened.read(HEAD_BYTES))
            records = [asdict(fix) for fix in read_telemetry(file)] if is_telemetry else [describe_still(file)]
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror}") from error
        except UnreadableMedia as error:
            raise CommandError(f"{file}: {error}") from error

        if options["json"]:
            lines = [json.dumps(record, default=datetime.isoformat) for record in records]
        else:
            lines = aligned(row_per_record(records) if is_telemetry else row_per_field(records[0]))
        self.stdout.write("\n".join(lines))


def describe_still(file: Path) -> Record:
    zone = ZoneInfo(settings.SITE_TIME_ZONE) if settings.SITE_TIME_ZONE else None
    frame = open_still(file, zone=zone, max_pixels=settings.MAX_STILL_PIXELS)
    metadata = frame.metadata
    camera = asdict(metadata.camera)
    width, height = camera.pop("size_wh")
    return {
        "file": str(file),
        "modality": frame.modality,
        "width": width,
        "height": height,
        "captured_at": metadata.captured_at,
        "clock": metadata.clock,
        **(asdict(metadata.pose) if metadata.pose else dict.fromkeys(field.name for field in fields(Pose))),
        **camera,
        "thermal": frame.thermal.summary() if frame.thermal else None,
    }


def row_per_field(record: Record, prefix: str = "") -> list[list[str]]:
    rows = []
    for name, value in record.items():
        rows += row_per_field(value, f"{name}.") if isinstance(value, dict) else [[prefix + name, cell(value)]]
    return rows


def row_per_record(records: list[Record]) -> list[list[str]]:
    names = [name for name in records[0] if any(record[name] is not None for record in records)]
    return [names, *([cell(record[name]) for name in names] for record in records)]


def cell(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(map(cell, value))
    return "-" if value is None else str(round(value, 7) if isinstance(value, float) else value)


def aligned(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
