"""The model lab's work on files: no database, and whatever is slow or reads a stranger's file is done in a child."""
