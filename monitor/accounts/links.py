"""One-time links, which stand in for default passwords."""

from datetime import timedelta

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.tokens import default_token_generator
from django.core import signing
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from monitor.accounts.models import Role, User

FIRST_ADMIN_LIFETIME = timedelta(days=1)
SALT = "first-admin"


def first_admin_path() -> str | None:
    """None once there is an admin who can sign in."""
    if _has_admin():
        return None
    return reverse("first_admin", args=[signing.dumps(_newest_user_id(), salt=SALT)])


def opens_first_admin(token: str) -> bool:
    try:
        newest_then = signing.loads(token, salt=SALT, max_age=FIRST_ADMIN_LIFETIME)
    except signing.BadSignature:
        return False
    # A used link stays dead even if the admin it made is later demoted.
    used = _with_password().filter(pk__gt=newest_then).exists()
    return not used and not _has_admin()


def choose_password_path(user: User) -> str:
    user_id = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("choose_password", args=[user_id, default_token_generator.make_token(user)])


def _with_password() -> QuerySet[User]:
    return User.objects.exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)


def _has_admin() -> bool:
    return _with_password().filter(role=Role.ADMIN, is_active=True).exists()


def _newest_user_id() -> int:
    return User.objects.order_by("-pk").values_list("pk", flat=True).first() or 0
