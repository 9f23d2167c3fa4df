"""The `emberwatch` command, which is also `manage.py`."""

import logging.config
import os
import sys


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "monitor.settings"
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the arrays are small, and idle BLAS threads spin
    logging.captureWarnings(True)  # so that a JSON log holds nothing else
    from django.conf import settings
    from django.core.management import execute_from_command_line, load_command_class

    arguments = ["emberwatch", *sys.argv[1:]]
    if arguments[1:2] == ["detect"]:  # it uses no database, and loading the apps would be a quarter of a short run
        logging.config.dictConfig(settings.LOGGING)
        load_command_class("monitor.ingest", "detect").run_from_argv(arguments)
    else:
        execute_from_command_line(arguments)
