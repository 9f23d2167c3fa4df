"""Files in S3, for processes that share no folder."""
