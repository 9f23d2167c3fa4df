from django.urls import path

from monitor.dispatch import report

app_name = "dispatch"
urlpatterns = [
    path("incidents/<int:incident_id>/report/", report.report, name="report"),
    path("frames/<int:frame_id>/boxed.jpg", report.picture, name="picture"),
]
