from django.apps import AppConfig


class HistoryConfig(AppConfig):
    name = "monitor.history"

    def ready(self) -> None:
        from monitor.history import tallies
        from monitor.ingest.flights import flights_joined
        from monitor.ingest.signals import frame_recorded

        frame_recorded.connect(tallies.count_frame)
        flights_joined.connect(tallies.join_flights)
