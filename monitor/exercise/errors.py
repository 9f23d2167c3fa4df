class ExerciseError(Exception):
    """Worded for whoever asked for the exercise."""


class AlreadyRunningError(ExerciseError):
    EXIT_STATUS = 3
