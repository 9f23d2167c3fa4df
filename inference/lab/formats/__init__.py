"""The layouts in which datasets are handed out. Each reader says what a picture is labelled, in the file's words."""
