import pytest
from django.core.management import CommandError, call_command

from monitor.accounts.models import Token
from monitor.exercise import lock
from monitor.exercise.drones import enrolled
from monitor.exercise.errors import ExerciseError
from monitor.exercise.imagery import Folder
from monitor.fleet.models import Drone
from tests.apps.scenes import jpeg


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "No `emberwatch up` is running"),
        (["--at", "Lisbon"], "not a position"),
        (["--at", "91,0"], "not a position"),
        (["--at", "nan,3"], "not a position"),
        (["--minutes", "0"], "not a number above 0"),
        (["--seed", "-1"], "not a whole number"),
        (["--drones", "0"], "invalid choice"),
    ],
)
def test_a_flight_that_cannot_start_says_why_and_enrols_nothing(db, arguments, cause):
    with pytest.raises(CommandError, match=cause):
        call_command("simulate", *arguments)
    assert not Drone.objects.exists()


def test_one_exercise_runs_at_a_time(db):
    with lock.running(), pytest.raises(CommandError, match="already running"):
        call_command("simulate")


def test_tokens_work_only_during_the_flight_however_it_ends(real):
    kept, tokens = Token.issue(real), {}

    def crash():
        with enrolled(2) as issued:
            tokens.update(issued)
            assert all(Token.owner_of(token).is_exercise for token in issued.values())
            raise RuntimeError

    with pytest.raises(RuntimeError):
        crash()
    assert [Token.owner_of(token) for token in (*tokens.values(), kept)] == [None, None, real]


def test_a_real_drone_is_never_taken_for_an_exercise(db):
    Drone.objects.create(name="Exercise 2")
    with pytest.raises(ExerciseError, match="A real drone is named Exercise 2"), enrolled(3):
        pass
    assert list(Drone.objects.values_list("name", "is_exercise")) == [("Exercise 2", False)]


def test_a_folder_is_flown_in_name_order_and_unreadable_files_are_reported(tmp_path):
    files = {"d.jpg": jpeg(), "a.jpg": jpeg(), "b.jpg": b"notes", "c.jpg": jpeg((640, 480))[:2000]}
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    said = []
    folder = Folder(tmp_path, said.append)

    assert [folder.take(None, 0) for _ in range(3)] == [("a.jpg", files["a.jpg"]), ("d.jpg", files["d.jpg"]), None]
    assert "b.jpg: The file is not a picture" in said[0]
    assert "c.jpg" in said[1]


@pytest.mark.parametrize(("name", "cause"), [(".", "no pictures"), ("missing", "not a folder")])
def test_a_folder_with_nothing_to_fly_is_refused(tmp_path, name, cause):
    with pytest.raises(ExerciseError, match=cause):
        Folder(tmp_path / name, print)
