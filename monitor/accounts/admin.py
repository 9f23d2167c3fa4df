from typing import Any

from django.conf import settings
from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth.models import Group
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.utils import timezone

from monitor.accounts import audit
from monitor.accounts.hiding import show_once
from monitor.accounts.links import choose_password_path
from monitor.accounts.models import AuditEntry, Token, User
from monitor.fleet.models import Drone

admin.site.unregister(Group)


@admin.action(description="Issue a new API token")
def issue_tokens(model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, owners: Any) -> HttpResponse:
    issued = [(owner, Token.issue(owner)) for owner in owners]
    advice = "Copy each token now. Only its hash is kept, so it cannot be shown again."
    return show_once(model_admin, request, "API token", advice, issued)


@admin.action(description="Make a link for choosing a new password")
def issue_password_links(model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, users: Any) -> HttpResponse:
    site = settings.PUBLIC_URL or request.build_absolute_uri("/").rstrip("/")
    issued = [(user, site + choose_password_path(user)) for user in users]
    advice = "Give each link to its owner only. It works once, within three days."
    return show_once(model_admin, request, "password link", advice, issued)


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "role", "is_active", "last_login"]
    list_filter = ["role", "is_active"]
    fieldsets = [(None, {"fields": ["username", "password", "role", "is_active", "first_name", "last_name", "email"]})]
    add_fieldsets = [(None, {"fields": ["username", "role", "usable_password", "password1", "password2"]})]
    actions = [issue_tokens, issue_password_links]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if not change or "role" in form.changed_data:
            audit.record(request.user, f"Gave “{obj}” the role {obj.role}.")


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
        for token in (live := tokens.filter(revoked_at=None)):
            self.log_change(request, token, f"Revoked a token of {token.owner}.")
        count = live.update(revoked_at=timezone.now())
        self.message_user(request, f"Revoked {count}.")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Token | None = None) -> bool:
        return obj is None


@admin.register(AuditEntry)
class AuditLog(admin.ModelAdmin):  # type: ignore[type-arg]
    """What admins have done. Nobody can change it here."""

    list_display = ["at", "who", "what"]
    list_filter = ["who"]
    search_fields = ["what"]
    list_display_links = None

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Audit log"})

    def has_add_permission(self, request: HttpRequest, obj: AuditEntry | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
