"""Live video from drones, read by the server."""
