import ninja
from ninja import Router, Schema
from ninja.errors import HttpError

from monitor.accounts.auth import OPERATORS, UserRequest
from monitor.exercise.errors import AlreadyRunningError, ExerciseError
from monitor.exercise.launch import launch
from monitor.exercise.removal import remove_exercises
from monitor.ingest.schemas import Problem
from monitor.system.address import in_url, recorded_address

router = Router(tags=["Exercises"], auth=OPERATORS)


class Started(Schema):
    detail: str = "The exercise has started."


class Removed(Schema):
    drones: int
    uploads: int
    incidents: int


@router.post("/exercise", response={202: Started, frozenset({409, 503}): Problem})
def start_exercise(request: UserRequest) -> ninja.Status[Started]:
    """Simulated drones patrol generated country for a few minutes, and find a fire."""
    # Without `up`, the socket that this request came in on. Never the Host header, which the caller chooses.
    own_socket = f"http://{in_url(request.META['SERVER_NAME'])}:{request.META['SERVER_PORT']}"
    try:
        launch(recorded_address() or own_socket)
    except ExerciseError as error:
        raise HttpError(409 if isinstance(error, AlreadyRunningError) else 503, str(error)) from error
    return ninja.Status(202, Started())


@router.delete("/exercise", response={200: Removed, 503: Problem})
def remove_exercise(request: UserRequest) -> Removed:
    """Stops a running exercise, and removes all that exercises have made."""
    try:
        return Removed(**remove_exercises())
    except ExerciseError as error:
        raise HttpError(503, str(error)) from error
