from typing import Any

from django.apps import AppConfig


class IncidentsConfig(AppConfig):
    name = "monitor.incidents"

    def ready(self) -> None:
        from monitor.ingest.signals import frame_recorded

        frame_recorded.connect(_group)


def _group(**arguments: Any) -> None:
    from monitor.incidents.grouping import group  # late, so that commands which record nothing start sooner

    group(arguments["frame"], arguments["detections"])
