"""Cards. The server plans and keeps the account, so that a page and an agent can each be killed and go on."""

import hashlib
from typing import Annotated, Any
from uuid import UUID

from django.db import transaction
from django.db.models import Case, Count, Exists, F, OuterRef, Q, QuerySet, Subquery, TextField, Value, When
from django.db.models.functions import Coalesce, Concat, NullIf
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.pagination import LimitOffsetPagination, paginate
from pydantic import BaseModel, field_validator

from inference.analysis import Verdict
from monitor.accounts.auth import ANYONE, SENDERS, ApiRequest
from monitor.accounts.models import Principal, User, key_of
from monitor.fleet.models import Flight, Mode
from monitor.ingest.models import Frame, Status, most_telling
from monitor.transfer.models import Card, CardFile, Outcome
from monitor.transfer.planning import plan

router = Router(tags=["Cards"])

LISTED_AT_ONCE = 1000

Text = Annotated[str, Field(min_length=1, pattern=r"^[^\x00]*$")]


class Listed(BaseModel):
    path: Text = Field(max_length=1024, description="Within the card, with forward slashes")
    size: int = Field(ge=0, lt=2**63)
    modified: int = Field(
        0, description="Seconds since 1970; it tells this card from an earlier one with the same names"
    )


class Manifest(BaseModel):
    name: Text = Field(max_length=255)
    archive: bool = False
    mode: Mode | None = None
    flight: Text | None = Field(None, max_length=120)
    files: list[Listed] = Field(min_length=1, max_length=50_000)

    @field_validator("files")
    @classmethod
    def _in_order(cls, files: list[Listed]) -> list[Listed]:
        if len({file.path for file in files}) < len(files):
            raise ValueError("a path is listed twice")
        return sorted(files, key=lambda file: file.path)


class CardOut(Schema):
    id: UUID
    name: str
    archive: bool
    finished: bool
    alerts: int = Field(description="How many of its files show fire")
    unsure: int = Field(description="How many hold a picture that was sent to review")
    unseen: int = Field(description="How many hold a picture too dark, blurred or washed out to judge")
    counts: dict[Outcome, int]
    flights: list[str]


class CardFileOut(Schema):
    id: int
    path: str
    size: int
    is_telemetry: bool
    outcome: Outcome
    reason: str | None
    upload_id: UUID | None
    verdict: str | None


class Complaint(Schema):
    reason: Text = Field(max_length=1000)


class Page(LimitOffsetPagination):
    class Input(Schema):
        limit: int = Field(100, ge=1, le=5000)
        offset: int = Field(0, ge=0, le=10**9)


@router.post("/cards", auth=SENDERS, response=CardOut)
def open_card(request: ApiRequest, manifest: Manifest) -> dict[str, Any]:
    """Lists a card's files, all of them. The same list gets the same card again, which is how an import resumes."""
    sender = key_of(request.auth)
    fingerprint = hashlib.sha256(f"{sender} {manifest.model_dump_json()}".encode()).hexdigest()
    details = manifest.model_dump(exclude={"files"}, exclude_none=True)
    card, _ = Card.objects.get_or_create({"sender": sender, **details}, fingerprint=fingerprint)
    _list_files(card, manifest)
    with transaction.atomic():
        unread = card.files.filter(failed_at_sender=True)
        card.files.filter(sidecar_path__in=unread.values("path")).update(upload=None)  # it went without its positions
        unread.update(failed_at_sender=False, problem="")
    return _summary(card)


@router.get("/cards/{card_id}", auth=ANYONE, response=CardOut)
def card_status(request: ApiRequest, card_id: UUID) -> dict[str, Any]:
    return _summary(_find(request.auth, card_id))


@router.get("/cards/{card_id}/files", auth=ANYONE, response=list[CardFileOut])
@paginate(Page)
def card_files(request: ApiRequest, card_id: UUID, outcome: Query[list[Outcome] | None] = None) -> QuerySet[Any]:
    """In the order to send them. Send each `unsent` one as an upload with `card_file` set to its id."""
    reasons = (
        NullIf(F(name), Value(""), output_field=TextField()) for name in ("problem", "upload__error", "upload__warning")
    )
    frames = most_telling(Frame.objects.filter(upload=OuterRef("upload"), upload__status=Status.DONE))
    unseen = frames.annotate(
        words=Case(When(~Q(could_not_see=""), then=Concat(Value("Could not see: "), "could_not_see")))
    )
    files = _with_outcome(_find(request.auth, card_id)).annotate(
        reason=Coalesce(*reasons, Subquery(unseen.values("words")[:1]), output_field=TextField()),
        verdict=Subquery(frames.values("verdict")[:1]),
    )
    wanted: QuerySet[Any] = files.filter(outcome__in=outcome) if outcome else files
    return wanted.order_by("-is_telemetry", "id")


@router.post("/cards/{card_id}/files/{int:file_id}/unreadable", auth=SENDERS)
def report_unreadable(request: ApiRequest, card_id: UUID, file_id: int, complaint: Complaint) -> Complaint:
    """For a file that the sender itself cannot read."""
    file = get_object_or_404(CardFile, id=file_id, card=card_id, card__sender=key_of(request.auth))
    CardFile.objects.filter(id=file.id, upload=None, problem="").update(problem=complaint.reason, failed_at_sender=True)
    return complaint


def _list_files(card: Card, manifest: Manifest) -> None:
    """A few at a time, since live frames wait for SQLite's one writer. What a crash left out is added on resuming."""
    files = [CardFile(card=card, path=file.path, size=file.size) for file in manifest.files]
    plan(files)
    listed = 0
    while listed < len(files):
        with transaction.atomic():
            listed = Card.objects.select_for_update().get(id=card.id).files.count()
            CardFile.objects.bulk_create(files[listed : listed + LISTED_AT_ONCE])


def _find(asker: Principal, card_id: UUID) -> Card:
    """A drone sees only its own."""
    return get_object_or_404(Card, Q() if isinstance(asker, User) else Q(sender=key_of(asker)), id=card_id)


def _with_outcome(card: Card) -> QuerySet[Any]:
    conditions = {
        Outcome.SKIPPED: Q(is_skipped=True),
        Outcome.UNREADABLE: ~Q(problem="") | Q(upload__status=Status.FAILED),
        Outcome.UNSENT: Q(upload=None),
        Outcome.TELEMETRY: Q(is_telemetry=True),
        Outcome.WAITING: Q(upload__status__in=[Status.QUEUED, Status.ANALYSING]),
        Outcome.DUPLICATE: Q(is_duplicate=True),
        Outcome.ANALYSED: Q(Exists(Frame.objects.filter(upload=OuterRef("upload"), lat__isnull=False))),
    }
    first_that_holds = (When(condition, then=Value(str(outcome))) for outcome, condition in conditions.items())
    return card.files.annotate(outcome=Case(*first_that_holds, default=Value(str(Outcome.NO_POSITION))))


def _summary(card: Card) -> dict[str, Any]:
    counts = dict.fromkeys(Outcome, 0) | dict(_with_outcome(card).values_list("outcome").annotate(Count("id")))
    frames = Frame.objects.filter(upload=OuterRef("upload"))
    flights = Flight.objects.filter(id__in=card.files.values("upload__flight")).order_by("started_at")
    return {
        "id": card.id,
        "name": card.name,
        "archive": card.archive,
        "finished": not counts[Outcome.UNSENT] + counts[Outcome.WAITING],
        "alerts": card.files.filter(Exists(frames.filter(verdict=Verdict.ALERT))).count(),
        "unsure": card.files.filter(Exists(frames.filter(verdict=Verdict.REVIEW))).count(),
        "unseen": card.files.filter(Exists(frames.exclude(could_not_see=""))).count(),
        "counts": counts,
        "flights": [str(flight) for flight in flights],
    }
