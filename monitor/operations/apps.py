from django.apps import AppConfig


class OperationsConfig(AppConfig):
    name = "monitor.operations"

    def ready(self) -> None:
        from monitor.ingest.signals import frame_recorded
        from monitor.operations import latency

        frame_recorded.connect(latency.count_frame)
