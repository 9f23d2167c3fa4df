"""A backup is a folder: the rows, a copy of the data folder, and a manifest that is written last."""
