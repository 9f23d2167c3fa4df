"""Each kind of job: the order that it gives the child, and what becomes of the answer."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from inference.lab.comparison import Compared
from inference.lab.errors import LabError
from inference.lab.examples import Split
from inference.lab.lineup import role_of
from inference.lab.orders import Admit, Compare, FineTune, Import, Imported, Keep, Order, Refit
from inference.media.frame import Modality
from inference.options import PipelineOptions
from inference.serving.package import Card
from monitor.ingest.models import Lineup
from monitor.ingest.promoted import current_lineup, served_options
from monitor.lab import pictures, serving, verdicts
from monitor.lab.models import (
    JOB_LASTS,
    Comparison,
    Dataset,
    Job,
    Picture,
    Version,
    lab_path,
    new_dataset_name,
    new_package_name,
)
from monitor.system.storage import storage

MOST_NAMED = 200  # files, for each problem in a report


class Task(NamedTuple):
    order: Order
    store: Callable[[Any], None]
    """Runs in the transaction that marks the job as done."""
    stored_as: str = ""
    """The folder in storage that takes the files of `output_of`, before that."""


def output_of(job: Job) -> Path:
    return job.folder / "output"


def task_of(job: Job) -> Task:
    shutil.rmtree(output_of(job), ignore_errors=True)
    job.folder.mkdir(parents=True, exist_ok=True)
    tasks = {Job.Kind.ADMIT: _admit, Job.Kind.IMPORT: _import, Job.Kind.COLLECT: _collect, Job.Kind.COMPARE: _compare}
    return tasks.get(Job.Kind(job.kind), _train)(job)


def _admit(job: Job) -> Task:
    order = Admit(_uploaded(job), job.name, Modality(job.modality), job.meanings, output_of(job))
    return _registering(job, order, f"Uploaded as {job.upload_name}")


def _import(job: Job) -> Task:
    order, stored_as = Import(_uploaded(job), Modality(job.modality), job.meanings, output_of(job)), new_dataset_name()

    def store(imported: Imported) -> None:
        problems = [
            {"problem": problem, "count": len(files), "files": files[:MOST_NAMED]}
            for problem, files in imported.problems.items()
        ]
        dataset = job.datasets.create(
            name=job.name, modality=job.modality, layout=imported.format, problems=problems, stored_as=stored_as
        )
        examples = (replace(each, scene=f"{dataset.id}/{each.scene}") for each in imported.examples)
        Picture.objects.bulk_create((Picture.of(dataset, each) for each in examples), 500)

    return Task(order, store, stored_as)


def _collect(job: Job) -> Task:
    dataset = job.datasets.get()
    found = verdicts.judged_frames(dataset)
    storage.local_paths([str(each.frame.still) for each in found], JOB_LASTS)

    def store(paths: list[Path | None]) -> None:
        verdicts.store(dataset, verdicts.kept_at(found, paths), {each.frame.id for each in found})
        lost = [each.example.name for each, path in zip(found, paths, strict=True) if not path]
        problem = {
            "problem": "Left out: its file is missing or damaged",
            "count": len(lost),
            "files": lost[:MOST_NAMED],
        }
        Dataset.objects.filter(id=dataset.id).update(problems=[problem] if lost else [])

    return Task(Keep([each.example for each in found], output_of(job)), store, dataset.stored_as)


def _train(job: Job) -> Task:
    datasets = list(job.datasets.all())
    chosen = pictures.to_learn_from(datasets, job.role)
    pictures.check_enough(job.kind, chosen)
    # Added to, not replaced: a resumed run has also learnt from pictures that have since been taken out.
    job.learnt = sorted(set(job.learnt).union(*map(pictures.marks_of, chosen)))
    job.save(update_fields=["learnt"])
    examples, output = pictures.fetched(chosen), output_of(job)
    start = job.start_version.folder if job.start_version else serving.served()[job.role].installed
    if job.kind == Job.Kind.REFIT:
        order: Order = Refit(job.name, examples, start, _kept_options(current_lineup()), output)
    else:
        order = FineTune(job.name, examples, start, job.epochs, job.folder / "run", lab_path("weights"), output)
    task = _registering(job, order, f"{job.get_kind_display()} on {', '.join(map(str, datasets))}")

    def store(card: Card) -> None:
        task.store(card)
        if pictures.in_use(datasets).filter(split=Split.TEST).exists():
            Job.queue(datasets, kind=Job.Kind.COMPARE, name=job.name, version=job.version, created_by=job.created_by)

    return task._replace(store=store)


def _compare(job: Job) -> Task:
    if not (version := job.version):
        raise LabError("The model has been deleted.")
    with serving.changing():  # so that all three are of the same models
        served, against, lineup = serving.served(), serving.fingerprint(), current_lineup()
    learnt = set(version.learnt).union(*(each.learnt for each in served.values()))
    tests = list({each.file: each for each in pictures.in_use(job.datasets.all()).filter(split=Split.TEST)}.values())
    if not (held_out := [each for each in tests if learnt.isdisjoint(pictures.marks_of(each))]):
        raise LabError(
            "These datasets have no test picture that is new both to the candidate and to the served models."
        )

    def store(compared: Compared) -> None:
        judged = {each.id: sides for each, sides in zip(held_out, compared.pictures, strict=True) if sides}
        job.comparison = Comparison.objects.create(
            version=version,
            against=against,
            rival=served[version.role].name,
            datasets=", ".join(map(str, job.datasets.all())),
            picture_ids=list(judged),
            verdicts=list(judged.values()),
            seen_before=len(tests) - len(judged),
            serving_ms=compared.serving_ms,
            candidate_ms=compared.candidate_ms,
        )
        job.save(update_fields=["comparison"])

    everything = Picture.objects.select_related("dataset").only("dataset__stored_as", "file")
    known = {each.file: each for each in everything if Path(each.file).stem in learnt}.values()
    storage.local_paths([each.view_stored_as for each in known], JOB_LASTS)
    order = Compare(pictures.fetched(held_out), _kept_options(lineup), version.folder, [each.path for each in known])
    return Task(order, store)


def _registering(job: Job, order: Order, origin: str) -> Task:
    stored_as = new_package_name()

    def store(card: Card) -> None:
        # A package that was made here, downloaded and uploaded again has still learnt what it learnt.
        twins = Version.objects.filter(card_json__sha256=card.sha256).values_list("learnt", flat=True)
        job.version = Version.objects.create(
            name=job.name,
            role=role_of(card),
            origin=origin[:200],
            card_json=card.model_dump(mode="json"),
            stored_as=stored_as,
            files=list(storage.names_in(stored_as)),
            learnt=sorted(set(job.learnt).union(*twins)),
            created_by=job.created_by,
        )
        job.save(update_fields=["version"])

    return Task(order, store, stored_as)


def _uploaded(job: Job) -> Path:
    return storage.local_path(str(job.upload), JOB_LASTS)


def _kept_options(lineup: Lineup) -> PipelineOptions:
    storage.local_paths(lineup.files, JOB_LASTS)
    return served_options(lineup)
