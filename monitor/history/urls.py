from django.urls import path

from monitor.history import views

app_name = "history"
urlpatterns = [
    *(path(f"{name}/", views.page, {"name": name}, name) for name in ("wall", "history", "charts")),
    path("flights/", views.flights, name="flights"),
    path("flights/<int:flight_id>/", views.flight, {"name": "replay"}, "replay"),
    path("flights/<int:flight_id>/mop-up/", views.flight, {"name": "mop_up"}, "mop_up"),
]
