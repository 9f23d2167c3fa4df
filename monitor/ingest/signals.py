from django.dispatch import Signal

frame_recorded = Signal()
"""Sent with `frame` and its `detections`, inside the transaction that holds the event log's lock."""
