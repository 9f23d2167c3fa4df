"""The `emberwatch` command, which is also `manage.py`."""

import logging
import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "monitor.settings"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the arrays are small, and idle BLAS threads spin
    logging.captureWarnings(True)  # so that a JSON log holds nothing else
    from django.core.management import execute_from_command_line

    execute_from_command_line(["emberwatch", *sys.argv[1:]])
