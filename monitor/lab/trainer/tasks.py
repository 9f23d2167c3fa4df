"""Each kind of job: the order that it gives the child, and what becomes of the answer."""

import shutil
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from inference.lab.comparison import Compared
from inference.lab.errors import LabError
from inference.lab.examples import Split
from inference.lab.lineup import role_of
from inference.lab.orders import Admit, Compare, FineTune, Import, Imported, Keep, Order, Refit
from inference.media.frame import Modality
from inference.serving.package import Card
from monitor.ingest.configuration import pipeline_options
from monitor.lab import pictures, serving, verdicts
from monitor.lab.models import Comparison, Dataset, Job, Picture, Version, lab_path

Task = tuple[Order, Callable[[Any], None]]
"""The second runs in the transaction that marks the job as done."""
MOST_NAMED = 200  # files, for each problem in a report


def task_of(job: Job) -> Task:
    tasks = {Job.Kind.ADMIT: _admit, Job.Kind.IMPORT: _import, Job.Kind.COLLECT: _collect, Job.Kind.COMPARE: _compare}
    return tasks.get(Job.Kind(job.kind), _train)(job)


def _admit(job: Job) -> Task:
    order = Admit(job.upload, job.name, Modality(job.modality), job.meanings, _output(job))
    return order, lambda card: _register(job, card, f"Uploaded as {job.upload_name}", order.folder)


def _import(job: Job) -> Task:
    order = Import(job.upload, Modality(job.modality), job.meanings, _output(job))

    def store(imported: Imported) -> None:
        problems = [
            {"problem": problem, "count": len(files), "files": files[:MOST_NAMED]}
            for problem, files in imported.problems.items()
        ]
        dataset = job.datasets.create(name=job.name, modality=job.modality, layout=imported.format, problems=problems)
        examples = (replace(each, scene=f"{dataset.id}/{each.scene}") for each in imported.examples)
        Picture.objects.bulk_create((Picture.of(dataset, each) for each in examples), 500)
        _move(order.folder, dataset.folder)

    return order, store


def _collect(job: Job) -> Task:
    dataset = job.datasets.get()
    found = verdicts.judged_frames(dataset)

    def store(paths: list[Path | None]) -> None:
        verdicts.store(dataset, verdicts.kept_at(found, paths), {each.frame.id for each in found})
        lost = [each.example.name for each, path in zip(found, paths, strict=True) if not path]
        problem = {
            "problem": "Left out: its file is missing or damaged",
            "count": len(lost),
            "files": lost[:MOST_NAMED],
        }
        Dataset.objects.filter(id=dataset.id).update(problems=[problem] if lost else [])

    return Keep([each.example for each in found], dataset.folder), store


def _train(job: Job) -> Task:
    datasets = list(job.datasets.all())
    chosen = pictures.to_learn_from(datasets, job.role)
    pictures.check_enough(job.kind, chosen)
    # Added to, not replaced: a resumed run has also learnt from pictures that have since been taken out.
    job.learnt = sorted(set(job.learnt).union(*map(pictures.marks_of, chosen)))
    job.save(update_fields=["learnt"])
    examples, start, output = [each.example() for each in chosen], Path(job.start_from), _output(job)

    def store(card: Card) -> None:
        _register(job, card, f"{job.get_kind_display()} on {', '.join(map(str, datasets))}", output)
        if pictures.in_use(datasets).filter(split=Split.TEST).exists():
            Job.queue(datasets, kind=Job.Kind.COMPARE, name=job.name, version=job.version, created_by=job.created_by)

    if job.kind == Job.Kind.REFIT:
        return Refit(job.name, examples, start, pipeline_options(), output), store
    return FineTune(job.name, examples, start, job.epochs, job.folder / "run", lab_path("weights"), output), store


def _compare(job: Job) -> Task:
    if not (version := job.version):
        raise LabError("The model has been deleted.")
    with serving.changing():  # so that all three are of the same models
        served, against, options = serving.served(), serving.fingerprint(), pipeline_options()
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

    known = {each.file: each.path for each in Picture.objects.only("dataset", "file") if each.path.stem in learnt}
    return Compare([each.example() for each in held_out], options, version.folder, list(known.values())), store


def _register(job: Job, card: Card, origin: str, package: Path) -> None:
    # A package that was made here, downloaded and uploaded again has still learnt what it learnt.
    twins = Version.objects.filter(card_json__sha256=card.sha256).values_list("learnt", flat=True)
    job.version = Version.objects.create(
        name=job.name,
        role=role_of(card),
        origin=origin[:200],
        card_json=card.model_dump(mode="json"),
        learnt=sorted(set(job.learnt).union(*twins)),
        created_by=job.created_by,
    )
    job.save(update_fields=["version"])
    _move(package, job.version.folder)


def _output(job: Job) -> Path:
    shutil.rmtree(folder := job.folder / "output", ignore_errors=True)
    return folder


def _move(folder: Path, to: Path) -> None:
    shutil.rmtree(to, ignore_errors=True)  # left by a transaction that did not commit
    to.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(to)
