"""The site's settings, in the form that the pipeline takes."""

from argparse import ArgumentParser
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from django.conf import settings
from django.core.management import CommandError

from inference.analysis import Sensitivity
from inference.options import PipelineOptions


def pipeline_options() -> PipelineOptions:
    if settings.SENSITIVITY not in list(Sensitivity):
        raise CommandError(f"EMBERWATCH_SENSITIVITY is {settings.SENSITIVITY!r}; use {', '.join(Sensitivity)}.")
    models_dir = Path(settings.MODELS_DIR) if settings.MODELS_DIR else promoted_models()
    return PipelineOptions(Sensitivity(settings.SENSITIVITY), models_dir, settings.OPENVINO_DEVICE)


def promoted_link() -> Path:
    """To the promoted packages that this machine last fetched. It is a file, so that `detect` needs no database."""
    return Path(settings.DATA_DIR, "cache", "promoted")


def promoted_models() -> Path | None:
    return promoted_link().resolve() if promoted_link().is_symlink() else None


def clock_zone(drone_zone: str = "") -> ZoneInfo | None:
    name = drone_zone or settings.SITE_TIME_ZONE
    return ZoneInfo(name) if name else None


def add_pipeline_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--sensitivity", type=Sensitivity, choices=list(Sensitivity))
    parser.add_argument("--models", type=Path, metavar="DIR", help="packages to use in place of the shipped ones")


def command_line_options(arguments: Mapping[str, Any]) -> PipelineOptions:
    site = pipeline_options()
    return replace(
        site,
        sensitivity=arguments["sensitivity"] or site.sensitivity,
        models_dir=arguments["models"] or site.models_dir,
        streams=settings.ANALYSERS,
    )
