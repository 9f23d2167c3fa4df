from enum import StrEnum
from typing import Any

from pydantic import Field, field_validator

from inference.media.frame import Modality
from inference.media.metadata import Overrides
from monitor.fleet.models import Mode


class Priority(StrEnum):
    LIVE = "live"
    BULK = "bulk"


class UploadFields(Overrides):
    """What a sender may say beside the file."""

    modality: Modality | None = Field(None, description="Recognised from the file if left out")
    flight: str | None = Field(None, max_length=120, pattern=r"^[^\x00]*$", description="Any name for this flight")
    mode: Mode | None = Field(None, description="In `mop-up`, faint heat is listed too. A flight remembers its mode")
    archive: bool | None = Field(None, description="Old imagery: its incidents are listed apart and sound no alarm")
    priority: Priority | None = Field(
        None, description="`bulk` waits for all that is `live`. A card's files are bulk by default, and video always"
    )

    @field_validator("*", mode="before")
    @classmethod
    def _blank_is_missing(cls, value: Any) -> Any:
        return (value.strip() or None) if isinstance(value, str) else value

    @property
    def meaning(self) -> dict[str, Any]:
        """What bears on the result, without what only says how the file travels."""
        kept = set(UploadFields.model_fields) - {"priority"} - (set() if self.archive else {"archive"})
        return self.model_dump(mode="json", include=kept, exclude_none=True)

    @property
    def overrides(self) -> Overrides:
        """As the plain library type, which an analyser can unpickle without Django."""
        return Overrides(**self.model_dump(include=set(Overrides.model_fields)))
