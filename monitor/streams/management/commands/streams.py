import signal
import time
from contextlib import suppress
from typing import Any

from monitor.streams.watching import Watches
from monitor.system.database import DatabaseCommand
from monitor.system.supervisor import stop_with_supervisor

STEP_S = 0.1


class Command(DatabaseCommand):
    help = "Reads the drones' live streams alone. Run one of these for a site."

    def handle(self, *args: Any, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        watches = Watches()
        with suppress(KeyboardInterrupt):
            stop_with_supervisor()
            while True:
                watches.step()
                time.sleep(STEP_S)
        watches.stop()
