import hashlib
import secrets
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models import Q

from monitor.fleet.models import Drone


class Role(models.TextChoices):
    VIEWER = "viewer"
    OPERATOR = "operator"
    ADMIN = "admin"


class User(AbstractUser):
    role = models.CharField(
        max_length=8,
        choices=Role,
        default=Role.VIEWER,
        help_text="Viewers watch. Operators also acknowledge and upload. Admins also manage the site.",
    )

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self._state.adding and self.is_superuser:  # Django's createsuperuser
            self.role = Role.ADMIN
        self.is_staff = self.is_superuser = self.role == Role.ADMIN
        super().save(*args, **kwargs)

    @property
    def can_operate(self) -> bool:
        return self.role in (Role.OPERATOR, Role.ADMIN)


Principal = User | Drone


def key_of(principal: Principal) -> str:
    return f"{principal._meta.model_name}:{principal.pk}"


class Token(models.Model):
    """An API credential. Only its hash is kept; the secret is random enough that a fast hash will do."""

    user = models.ForeignKey(User, models.CASCADE, null=True, blank=True, related_name="tokens")
    drone = models.ForeignKey(Drone, models.CASCADE, null=True, blank=True, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=8, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)
    revoked_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(user=None, drone__isnull=False) | Q(drone=None, user__isnull=False),
                name="token_has_one_owner",
            )
        ]

    def __str__(self) -> str:
        return f"{self.prefix}…"

    @classmethod
    def issue(cls, owner: Principal) -> str:
        secret = f"ew_{secrets.token_urlsafe(32)}"
        owner.tokens.create(digest=_digest(secret), prefix=secret[:8])
        return secret

    @classmethod
    def owner_of(cls, secret: str) -> Principal | None:
        token = cls.objects.select_related("user", "drone").filter(digest=_digest(secret), revoked_at=None).first()
        return token.owner if token and token.owner.is_active else None

    @property
    def owner(self) -> Principal:
        owner = self.user or self.drone
        assert owner
        return owner


class LoginAttempt(models.Model):
    """Kept for a few minutes, unless it succeeds."""

    username = models.CharField(max_length=150)
    address = models.CharField(max_length=64)
    at = models.DateTimeField(auto_now_add=True, db_index=True)

    def __str__(self) -> str:
        return f"{self.username} from {self.address}"


class AuditEntry(models.Model):
    """Names are kept as text, so that the record outlives what it names."""

    at = models.DateTimeField("when", auto_now_add=True)
    who = models.CharField(max_length=150)
    what = models.TextField()

    class Meta:
        verbose_name, verbose_name_plural = "audit entry", "audit log"

    def __str__(self) -> str:
        return f"{self.who}: {self.what}"


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
