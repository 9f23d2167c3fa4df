"""A radio link on loopback: a proxy that can be slow, can go down, and keeps its address when the server moves."""

import socket
import threading
import time
from contextlib import suppress
from urllib.parse import urlsplit

PACKET_BYTES = 1400


class Link:
    def __init__(self, site, bits_per_s=None):
        self.site, self.bits_per_s, self.is_up = site, bits_per_s, True
        self.carried = bytearray()
        """Everything that went towards the server."""
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._listener.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 8192)  # a radio queues little
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        self._airtime = {"up": threading.Lock(), "down": threading.Lock()}

    def __enter__(self):
        threading.Thread(target=self._accept, daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.is_up = False
        _hang_up(self._listener)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                threading.Thread(target=self._connect, args=[self._listener.accept()[0]], daemon=True).start()

    def _connect(self, near):
        with near, suppress(OSError), socket.create_connection(("127.0.0.1", urlsplit(self.site.url).port)) as far:
            for end in (near, far):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            answers = threading.Thread(target=self._carry, args=(far, near, "down"), daemon=True)
            answers.start()
            self._carry(near, far, "up")
            answers.join()

    def _carry(self, source, target, direction):
        with suppress(OSError):
            while (packet := source.recv(PACKET_BYTES if self.bits_per_s else 1 << 16)) and self.is_up:
                if rate := self.bits_per_s:
                    with self._airtime[direction]:  # all connections share it
                        time.sleep(8 * len(packet) / rate)
                target.sendall(packet)
                if direction == "up":
                    self.carried += packet
        _hang_up(source)
        _hang_up(target)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
