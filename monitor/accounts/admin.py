from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils import timezone
from django.utils.cache import add_never_cache_headers

from monitor.accounts.models import Principal, Token, User
from monitor.fleet.models import Drone

admin.site.unregister(Group)


@admin.action(description="Issue a new API token")
def issue_tokens(model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, owners: Any) -> HttpResponse:
    issued: list[tuple[Principal, str]] = [(owner, Token.issue(owner)) for owner in owners]
    context = {**model_admin.admin_site.each_context(request), "title": "New tokens", "issued": issued}
    response = TemplateResponse(request, "admin/issued_tokens.html", context)
    add_never_cache_headers(response)
    return response


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active", "first_name", "last_name", "email"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "usable_password", "password1", "password2"]})]
    actions = [issue_tokens]


@admin.register(Drone)
class DroneAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["name", "is_active", "last_frame_at"]
    actions = [issue_tokens]

    def response_add(self, request: HttpRequest, obj: Drone, post_url_continue: str | None = None) -> HttpResponse:
        return issue_tokens(self, request, [obj])


@admin.register(Token)
class TokenAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["__str__", "owner", "created_at", "revoked_at"]
    list_select_related = ["user", "drone"]
    list_display_links = None
    actions = ["revoke"]

    @admin.action(description="Revoke")
    def revoke(self, request: HttpRequest, tokens: QuerySet[Token]) -> None:
        count = tokens.filter(revoked_at=None).update(revoked_at=timezone.now())
        self.message_user(request, f"Revoked {count}.")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return obj is None
