from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from monitor.lab.views import comparisons, datasets, editor, jobs, registry, shadow
from monitor.lab.views.common import View, for_admins

PAGES: list[tuple[str, View, str]] = [
    ("", registry.overview, "models"),
    ("models/<int:pk>/", registry.detail, "version"),
    ("models/<int:pk>/package", registry.package, "package"),
    ("comparisons/<int:pk>/", comparisons.detail, "comparison"),
    ("shadow/", shadow.latest, "shadows"),
    ("shadow/<int:pk>/", shadow.detail, "shadow"),
    ("datasets/", datasets.overview, "datasets"),
    ("datasets/<int:pk>/", datasets.detail, "dataset"),
    ("datasets/<int:pk>/yolo", datasets.export, "export"),
    ("datasets/<int:pk>/frames/", editor.frames, "frames"),
    ("pictures/<int:pk>/", editor.detail, "picture"),
    ("pictures/<int:pk>/view", editor.view, "view"),
    ("train/", jobs.train, "train"),
    ("train/estimate", jobs.estimate, "estimate"),
    ("jobs/", jobs.overview, "jobs"),
    ("jobs/<int:pk>/", jobs.detail, "job"),
]
ACTIONS: list[tuple[str, View, str]] = [
    ("models/upload", registry.upload, "upload"),
    ("models/<int:pk>/promote", registry.promote, "promote"),
    ("models/<int:pk>/compare", comparisons.start, "compare"),
    ("models/<int:pk>/shadow", shadow.start, "start_shadow"),
    ("models/<int:pk>/delete", registry.delete, "delete_version"),
    ("promotions/<int:pk>/roll-back", registry.roll_back, "roll_back"),
    ("shadow/<int:pk>/stop", shadow.stop, "stop_shadow"),
    ("datasets/import", datasets.import_archive, "import"),
    ("datasets/build", datasets.build, "build"),
    ("datasets/<int:pk>/collect", datasets.collect, "collect"),
    ("datasets/<int:pk>/delete", datasets.delete, "delete_dataset"),
    ("datasets/<int:pk>/frames/<int:frame_id>/add", editor.add_frame, "add_frame"),
    ("pictures/<int:pk>/save", editor.save, "save_picture"),
    ("train/start", jobs.start, "start"),
    ("jobs/<int:pk>/answer", jobs.answer, "answer"),
    ("jobs/<int:pk>/cancel", jobs.cancel, "cancel"),
    ("jobs/<int:pk>/resume", jobs.resume, "resume"),
    ("jobs/<int:pk>/discard", jobs.discard, "discard"),
]

app_name = "lab"
urlpatterns = [
    path(route, for_admins(methods(view)), name=name)
    for methods, routes in ((require_safe, PAGES), (require_POST, ACTIONS))
    for route, view, name in routes
]
