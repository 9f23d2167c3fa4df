"""What a quick refit on half of a set of real false alarms does to the other half, and what it costs in recall."""
