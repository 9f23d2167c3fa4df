"""Looking after a site: backups, check-ups, retention and metrics."""
