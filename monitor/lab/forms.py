from collections.abc import Mapping
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from pydantic import TypeAdapter

from inference.datasets import CLASSES
from inference.lab.classes import Meaning
from inference.lab.errors import LabError
from inference.lab.examples import Label
from inference.lab.formats.contents import unit_box
from monitor.lab import pictures, serving
from monitor.lab.estimates import Estimate, estimate
from monitor.lab.models import Dataset, Imagery, Job, Role

ARCHIVES = ".zip,.tar,.gz,.tgz"
JUDGES = {Imagery.RGB.value: Role.RGB_VERIFY, Imagery.THERMAL.value: Role.THERMAL_CLASSIFY}
LABELS = TypeAdapter(list[Label])
MOST_BOXES = 200


class UploadForm(forms.Form):
    file = forms.FileField()
    name = forms.CharField(max_length=60, required=False, widget=forms.TextInput({"placeholder": "As the file"}))
    modality = forms.ChoiceField(label="Imagery", choices=Imagery.choices)


class ModelUploadForm(UploadForm):
    file = forms.FileField(label="Model file", widget=forms.FileInput({"accept": f".onnx,.pt,{ARCHIVES}"}))


class ArchiveForm(UploadForm):
    file = forms.FileField(label="Archive", widget=forms.FileInput({"accept": ARCHIVES}))


class CollectForm(forms.Form):
    name = forms.CharField(label="Dataset name", max_length=60)
    modality = forms.ChoiceField(label="Imagery", choices=Imagery.choices)


class MeaningsForm(forms.Form):
    def __init__(self, job: Job, data: Mapping[str, Any] | None) -> None:
        super().__init__(data)
        choices = [("", "Choose"), (Meaning.FIRE, "Fire"), (Meaning.SMOKE, "Smoke"), (Meaning.HARMLESS, "Harmless")]
        choices += [(Meaning.LEAVE_OUT, "Leave these pictures out")] if job.kind == Job.Kind.IMPORT else []
        self._names = sorted(job.meanings)
        for index, name in enumerate(self._names):
            self.fields[f"class{index}"] = forms.ChoiceField(label=name, choices=choices, initial=job.meanings[name])

    @property
    def meanings(self) -> dict[str, str]:
        return {name: self.cleaned_data[f"class{index}"] for index, name in enumerate(self._names)}


class DatasetsField(forms.ModelMultipleChoiceField):  # type: ignore[type-arg]
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Dataset) -> str:
        return (
            f"{obj} ({obj.pictures.filter(is_left_out=False).count():,} pictures, {obj.get_modality_display().lower()})"
        )


class CompareForm(forms.Form):
    def __init__(self, role: str, data: Mapping[str, Any] | None = None) -> None:
        super().__init__(data)
        self.fitting = Dataset.objects.filter(modality=Role(role).modality).order_by("id")
        self.fields["datasets"] = DatasetsField(self.fitting, initial=self.fitting, label="On the test split of")


class TrainForm(forms.Form):
    kind = forms.ChoiceField(choices=[(each, each.label) for each in Job.TRAINING], initial=Job.Kind.REFIT)
    datasets = DatasetsField(Dataset.objects.order_by("id"), error_messages={"required": "Choose a dataset."})
    role = forms.ChoiceField(label="Model to fine-tune", choices=Role.choices, initial=Role.RGB_DETECT)
    epochs = forms.IntegerField(min_value=1, max_value=300, initial=15)
    name = forms.CharField(
        label="Name of the new model",
        max_length=60,
        required=False,
        widget=forms.TextInput({"placeholder": "Optional"}),
    )
    estimate: Estimate

    def clean(self) -> None:
        if self.errors:
            return
        given = self.cleaned_data
        modality, *others = {each.modality for each in given["datasets"]}
        if given["kind"] == Job.Kind.REFIT:
            given.update(role=JUDGES[modality], epochs=0)
        if others or Role(given["role"]).modality != modality:
            raise ValidationError("The datasets and the model must all be of visible light, or all thermal.")
        self.start = serving.served()[given["role"]]
        if not self.start.can_be_trained:
            raise ValidationError(f"{self.start.name} came without weights to train from. Roll it back first.")
        chosen = pictures.to_learn_from(given["datasets"], given["role"])
        try:
            pictures.check_enough(given["kind"], chosen)
        except LabError as error:
            raise ValidationError(str(error)) from error
        self.pictures = chosen.count()
        self.estimate = estimate(given["kind"], given["role"], self.pictures, given["epochs"])


class PictureForm(forms.Form):
    shows = forms.ChoiceField(choices=[(each, each) for each in ("fire", "clear", "left out")])
    labels = forms.CharField()

    def clean_labels(self) -> tuple[Label, ...]:
        try:
            labels = [
                Label(kind, *unit_box(*edges)) for kind, *edges in LABELS.validate_json(self.cleaned_data["labels"])
            ]
        except ValueError as error:
            raise ValidationError("A box must lie inside the picture, and have an area.") from error
        if len(labels) > MOST_BOXES or any(each.kind not in CLASSES for each in labels):
            raise ValidationError(f"A picture takes up to {MOST_BOXES} boxes, each of fire or of smoke.")
        return tuple(labels)
