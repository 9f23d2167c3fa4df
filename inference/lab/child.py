"""Each order gets a process of its own at the lowest priority. A crash, a hang or a cancellation costs only that."""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from inference.child import give_way
from inference.datasets import DatasetError
from inference.lab.errors import LabError, UnknownClassesError, require_train_extra
from inference.lab.orders import Admit, Compare, FineTune, Import, Keep, Order, Refit, Report, Step
from inference.media.errors import UnreadableMedia
from inference.serving.package import PackageError
from inference.training.recipe import RecipeError

logger = logging.getLogger(__name__)

PULSE_S = 0.5
EXPLAINED = (LabError, DatasetError, PackageError, RecipeError, UnreadableMedia, OSError)


def perform_apart(order: Order, scratch: Path, pulse: Callable[[Step | None], None]) -> Any:
    """Calls `pulse` with each step, and with None while there is none. It may raise, which kills the child."""
    context = multiprocessing.get_context("spawn")
    pipe, far_end = context.Pipe()
    with tempfile.TemporaryDirectory(dir=scratch) as temporary, pipe:
        process = context.Process(target=_serve, args=(far_end, order, temporary))
        process.start()
        far_end.close()
        try:
            while (answer := pipe.recv() if pipe.poll(PULSE_S) else None) is None or isinstance(answer, Step):
                pulse(answer)
        except (EOFError, ConnectionError):
            process.join()
            cause = "ran out of memory or was killed" if process.exitcode == -signal.SIGKILL else "crashed"
            raise LabError(f"The process that did the work {cause}.") from None
        finally:
            process.kill()
            process.join()
    if isinstance(answer, Exception):
        raise answer
    return answer


def perform(order: Order, report: Report) -> object:
    """Imports only what the order needs: a package is admitted without torch."""
    match order:
        case Admit():
            from inference.lab.uploads.admission import admit

            return admit(order, report)
        case Import() | Keep():
            from inference.lab.importing import import_archive, keep_all

            return import_archive(order, report) if isinstance(order, Import) else keep_all(order, report)
        case Compare():
            from inference.lab.comparing import compare

            return compare(order, report)
        case Refit():
            require_train_extra("A refit")
            from inference.lab.refit.refitting import refit

            return refit(order, report)
        case FineTune():
            require_train_extra("Fine-tuning")
            from inference.lab.fine_tuning import fine_tune

            return fine_tune(order, report)


def _serve(pipe: Connection, order: Order, temporary: str) -> None:
    give_way()
    tempfile.tempdir = temporary  # the parent removes it, however this process ends
    threading.Thread(target=_end_with_parent, args=(pipe,), daemon=True).start()
    try:
        pipe.send(perform(order, pipe.send))
    except UnknownClassesError as question:
        pipe.send(question)
    except EXPLAINED as error:
        pipe.send(LabError(str(error)))
    except Exception as error:
        logger.exception("%s failed", type(order).__name__)
        pipe.send(LabError(f"It failed with {type(error).__name__}: {error}"))


def _end_with_parent(pipe: Connection) -> None:
    pipe.poll(None)  # the parent never writes, so this returns when it has gone
    os._exit(1)
