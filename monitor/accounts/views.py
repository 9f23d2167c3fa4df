from typing import Any

from django.contrib.auth import login
from django.contrib.auth.forms import UserCreationForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy

from monitor.accounts import audit
from monitor.accounts.links import opens_first_admin
from monitor.accounts.models import Role, User
from monitor.accounts.signing_in import ThrottledLogin


class Login(LoginView):
    form_class = ThrottledLogin
    template_name = "accounts/login.html"


class FirstAdminForm(UserCreationForm):  # type: ignore[type-arg]
    class Meta:
        model = User
        fields = ["username"]


@transaction.atomic
def first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if not opens_first_admin(token):
        return render(request, "accounts/spent_link.html", status=404)
    form = FirstAdminForm(request.POST or None, instance=User(role=Role.ADMIN))
    if form.is_valid():
        login(request, form.save())
        audit.record(request.user, "Became the first admin, through the set-up link.")
        return redirect("console")
    return render(request, "accounts/first_admin.html", {"form": form})


class ChoosePassword(PasswordResetConfirmView):
    post_reset_login = True
    success_url = reverse_lazy("console")

    def form_valid(self, form: Any) -> HttpResponse:
        audit.record(form.user, "Chose a password, through a link.")
        return super().form_valid(form)

    def get_template_names(self) -> list[str]:
        return ["accounts/choose_password.html" if self.validlink else "accounts/spent_link.html"]


def admins_only(request: HttpRequest) -> HttpResponse:
    """Stands in for the admin's own login page, so that there is only one."""
    if not request.user.is_staff:
        raise PermissionDenied("This needs the admin role.")
    return redirect("admin:index")
