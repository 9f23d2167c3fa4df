import base64
import secrets
import uuid

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone

from monitor.incidents.models import Incident


def new_signing_secret() -> str:
    return f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"


class Destination(models.Model):
    """Someone to tell, and what about."""

    class Kind(models.TextChoices):
        APPRISE = "apprise", "Email, SMS or chat (Apprise)"
        WEBHOOK = "webhook", "Signed webhook"
        TAK = "tak", "TAK server"

    class When(models.TextChoices):
        ALARM = "alarm", "As soon as it alarms"
        UNCLAIMED = "unclaimed", "Only if nobody claims it in time"
        CONFIRMED = "confirmed", "Only once a person confirms it"

    class Severity(models.TextChoices):
        LOW = "low", "Low: every incident"
        MEDIUM = "medium", "Medium: smoke, flame or heat"
        HIGH = "high", "High: flame or heat"

    name = models.CharField(max_length=80, unique=True)
    kind = models.CharField(max_length=7, choices=Kind, default=Kind.APPRISE)
    url = models.CharField("address", max_length=2000)
    """Holds passwords and tokens, so it is never shown once saved."""
    is_active = models.BooleanField("active", default=True)

    when = models.CharField("tell of a fire", max_length=9, choices=When, default=When.ALARM)
    min_severity = models.CharField(
        "lowest severity",
        max_length=6,
        choices=Severity,
        default=Severity.LOW,
        help_text="A confirmed wildfire is sent whatever its severity.",
    )
    area = models.JSONField(null=True, blank=True)
    escalate_after_min = models.PositiveSmallIntegerField(
        "minutes to claim",
        default=5,
        validators=[MinValueValidator(1), MaxValueValidator(1440)],
        help_text="An alarm that is still unclaimed after this long is sent again, marked as unclaimed.",
    )
    wants_faults = models.BooleanField(
        "tell of faults", default=True, help_text="Such as a dead worker, or a drone gone silent in flight."
    )
    wants_pictures = models.BooleanField("attach the picture", default=False, help_text="Where the service takes one.")

    signing_secret = models.CharField(max_length=60, default=new_signing_secret, editable=False)
    tls_authority = models.TextField("certificate authority", blank=True)
    tls_identity = models.TextField("client certificate and key", blank=True)

    lease = models.UUIDField(null=True, editable=False)
    leased_until = models.DateTimeField(default=timezone.now, editable=False)
    """Until then, the courier that holds the lease is sending to it and no other may."""

    def __str__(self) -> str:
        return self.name


class Briefing(models.Model):
    """What a destination has been told of an incident, and when to see whether that is still true."""

    destination = models.ForeignKey(Destination, models.CASCADE, related_name="briefings")
    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    told = models.JSONField(null=True)
    """`Facts`, as of the last message."""
    told_at = models.DateTimeField(null=True)
    escalated = models.BooleanField(default=False)
    """It has been told that the present alarm is unclaimed."""
    inherited = models.BooleanField(default=False)
    """This one took in, or was split from, an incident that it had been told of."""
    review_at = models.DateTimeField(null=True, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["destination", "incident"], name="one_briefing_each")]

    def __str__(self) -> str:
        return f"{self.destination} on incident {self.incident_id}"


class Delivery(models.Model):
    """One message to one destination: first a place in its queue, then a line of the log."""

    class Kind(models.TextChoices):
        ALERT = "incident.alert", "Alert"
        ESCALATION = "incident.escalation", "Escalation"
        UPDATE = "incident.update", "Update"
        CANCELLATION = "incident.cancellation", "Cancellation"
        FAULT = "fault.began", "Fault"
        RECOVERY = "fault.ended", "End of fault"
        TEST = "test", "Test"

    class State(models.TextChoices):
        WAITING = "waiting"
        SENT = "sent"
        DROPPED = "dropped", "Not sent"

    uid = models.UUIDField(default=uuid.uuid4, editable=False)
    destination = models.ForeignKey(Destination, models.CASCADE, related_name="deliveries")
    kind = models.CharField(max_length=24, choices=Kind)
    subject = models.CharField(max_length=40, db_index=True)
    """Messages on one subject arrive in order."""
    title = models.TextField()
    body = models.TextField()
    facts = models.JSONField(null=True)
    created_at = models.DateTimeField("written", default=timezone.now)

    state = models.CharField(max_length=7, choices=State, default=State.WAITING)
    due_at = models.DateTimeField("next attempt", default=timezone.now)
    attempts = models.PositiveIntegerField(default=0)
    error = models.TextField(blank=True)
    sent_at = models.DateTimeField("sent", null=True)

    class Meta:
        verbose_name, verbose_name_plural = "message", "delivery log"
        indexes = [models.Index(fields=["destination", "id"], condition=Q(state="waiting"), name="delivery_queue")]

    def __str__(self) -> str:
        return self.title


class Cursor(models.Model):
    """One row: how far the event log has been read."""

    seq = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return str(self.seq)


class Outage(models.Model):
    """A fault, for as long as it holds or its end is untold."""

    key = models.CharField(max_length=200, unique=True)
    text = models.TextField()
    began_at = models.DateTimeField()
    gone_at = models.DateTimeField(null=True)
    announced = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class CapEdition(models.Model):
    """A CAP message that was handed out, which later ones must refer to."""

    incident = models.ForeignKey(Incident, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)
    cancels = models.BooleanField(default=False)
    sent_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"CAP edition {self.pk}"


def waiting() -> models.QuerySet[Delivery]:
    return Delivery.objects.filter(state=Delivery.State.WAITING, destination__is_active=True)


def subject_of(incident_id: int) -> str:
    return f"incident {incident_id}"
