import errno
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from kombu import Connection

from monitor.system.broker import Transport

COUNT = 300


def open_queue(folder):
    return Connection(transport=Transport, transport_options={"folder": folder}).SimpleQueue("work", no_ack=True)


def test_racing_readers_get_each_message_exactly_once(tmp_path):
    def read():
        queue = open_queue(tmp_path)
        return list(iter(lambda: queue.get(timeout=30).payload["n"], None))

    with ThreadPoolExecutor(2) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        writer = open_queue(tmp_path)
        for n in [*range(COUNT), None, None]:
            writer.put({"n": n})

    assert sorted(readers[0].result() + readers[1].result()) == list(range(COUNT))


def test_a_full_disk_leaves_no_half_written_message(tmp_path, monkeypatch):
    def write_text(path, *_):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_text", write_text)
    with pytest.raises(OSError, match="No space"):
        open_queue(tmp_path).put({"n": 1})
    assert list((tmp_path / "work").iterdir()) == []


def test_a_message_emptied_by_a_power_cut_does_not_stop_the_reader(tmp_path):
    queue = open_queue(tmp_path)
    queue.put({"n": 1})
    (tmp_path / "work" / "0.json").touch()

    assert queue.get(timeout=30).payload == {"n": 1}
