"""Questions about processes, which may end while they are being asked."""

import psutil


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def children_with(argument, parent):
    try:
        return [child for child in parent.children() if argument in _arguments(child)]
    except psutil.NoSuchProcess:
        return []


def spawned_by(parent):
    """Through `multiprocessing`."""
    return children_with("--multiprocessing-fork", parent)


def _arguments(process):
    try:
        return process.cmdline()
    except psutil.Error:
        return []
