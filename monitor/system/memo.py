"""For answers that many consoles want at the same moment."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from concurrent.futures import Future


class Memo:
    """Unlike `lru_cache`, it makes each answer once: whoever asks meanwhile shares it, or its failure."""

    def __init__(self, most: int) -> None:
        self._most, self._lock = most, threading.Lock()
        self._answers: OrderedDict[Hashable, Future[bytes]] = OrderedDict()

    def get(self, key: Hashable, make: Callable[[], bytes]) -> bytes:
        with self._lock:
            answer = self._answers.setdefault(key, mine := Future[bytes]())
            self._answers.move_to_end(key)
            if len(self._answers) > self._most:
                self._answers.popitem(last=False)
        if answer is mine:
            try:
                mine.set_result(make())
            except BaseException as error:  # noqa: BLE001 - raised again below
                with self._lock:
                    self._answers.pop(key, None)
                mine.set_exception(error)
        return answer.result()
