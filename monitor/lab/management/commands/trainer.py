import signal
from contextlib import suppress
from typing import Any

from monitor.lab.trainer.loop import Trainer
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor


class Command(DatabaseCommand):
    help = "Runs the lab's jobs and its shadow, at the lowest priority. A second one waits for the first to end."

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with suppress(KeyboardInterrupt):
            stop_with_supervisor()
            while True:
                Trainer().work()
