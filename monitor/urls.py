from django.contrib import admin
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_required
from django.urls import include, path, re_path

from monitor.accounts import views as accounts
from monitor.api import api
from monitor.console import views as console
from monitor.ingest import health
from monitor.live.consumer import LiveConsumer
from monitor.operations.metrics import metrics

admin.autodiscover()
admin.site.site_header = admin.site.site_title = "Emberwatch"
admin.site.login = login_required(accounts.admins_only)  # type: ignore[assignment, method-assign]

urlpatterns = [
    path("", console.console, name="console"),
    path("login/", accounts.Login.as_view(), name="login"),
    path("logout/", auth_views.LogoutView.as_view(), name="logout"),
    path("setup/<token>/", accounts.first_admin, name="first_admin"),
    path("password/<uidb64>/<token>/", accounts.ChoosePassword.as_view(), name="choose_password"),
    path("", include("monitor.history.urls")),
    path("", include("monitor.dispatch.urls")),
    path("lab/", include("monitor.lab.urls")),
    path("admin/", admin.site.urls),
    path("api/v1/", api.urls),
    path("livez", health.livez),
    path("healthz", health.healthz),
    path("metrics", metrics),
]
sockets = [re_path(r"^ws/live/?$", LiveConsumer.as_asgi())]
