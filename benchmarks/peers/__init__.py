import inference  # noqa: F401 - before Ultralytics and OpenVINO, whose analytics it turns off
