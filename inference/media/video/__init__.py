"""A video file to sampled Frames. The web process imports `container`, so nothing here may import PyAV."""
