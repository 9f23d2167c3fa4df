"""A backup is a folder: the rows, the stored files, the rest of the data folder, and last a manifest."""
