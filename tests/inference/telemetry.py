from inference.media.telemetry import read_telemetry


def read_as(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_telemetry(path)
