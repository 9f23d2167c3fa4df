from datetime import datetime
from typing import Any, Self
from uuid import UUID

from django.urls import reverse
from ninja import Field, Schema

from monitor.ingest.models import Frame, Kind, Realm, Status, Upload, most_telling


class Problem(Schema):
    detail: str


class Accepted(Schema):
    id: UUID


class UploadOut(Schema):
    id: UUID
    name: str
    kind: Kind
    realm: Realm
    sender: str
    received_at: datetime
    status: Status
    alert: bool | None = Field(description="Null until it has been analysed: only `false` means no alert")
    verdict: str | None
    could_not_see: str | None = Field(description="Why the picture could not be judged; `clear` then means little")
    error: str | None
    warning: str | None = Field(description="Such as that a video was cut off, or its telemetry could not be read")
    frame_id: int | None = Field(description="For a video, the frame with the worst verdict")

    @classmethod
    def of(cls, upload: Upload) -> Self:
        frame = most_telling(upload.frames.all()).first() if upload.status == Status.DONE else None
        return cls(
            id=upload.id,
            name=upload.name,
            kind=Kind(upload.kind),
            realm=Realm(upload.realm),
            sender=upload.sender_name,
            received_at=upload.received_at,
            status=Status(upload.status),
            alert=frame.verdict == "alert" if frame else None,
            verdict=frame.verdict if frame else None,
            could_not_see=frame.could_not_see or None if frame else None,
            error=upload.error or None,
            warning=upload.warning or None,
            frame_id=frame.id if frame else None,
        )


class FrameOut(Schema):
    id: int
    upload_id: UUID
    name: str
    sender: str
    captured_at: datetime
    modality: str
    width: int
    height: int
    lat: float | None = Field(description="Of the drone")
    lon: float | None
    footprint: list[tuple[float, float]] | None = Field(description="The ground in view, as lon, lat")
    thermal: dict[str, Any] | None
    verdict: str
    score: float
    could_not_see: str
    detections: list[dict[str, Any]]
    heat_map: list[list[int]] | None = Field(description="The classifier's belief in fire, 0 to 255, row by row")
    partner_id: int | None = Field(description="The other picture of the same shot")
    clip_s: float | None = Field(description="Its moment in the video, if it is from one")
    picture_url: str | None = Field(description="Null for a clear frame of video, and for one that has expired")
    original_url: str = Field(description="For a video, it ends in `#t=` and that moment")

    @classmethod
    def of(cls, frame: Frame) -> Self:
        moment = "" if frame.clip_s is None else f"#t={frame.clip_s:.2f}"
        derived: dict[str, Any] = {
            "name": frame.upload.name,
            "sender": frame.upload.sender_name,
            "picture_url": reverse("api:picture", args=[frame.id]) if frame.still else None,
            "original_url": reverse("api:original", args=[frame.upload_id]) + moment,
        }
        return cls(**{name: getattr(frame, name) for name in cls.model_fields.keys() - derived}, **derived)
