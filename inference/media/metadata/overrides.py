"""What a sender says about a picture, which takes precedence over what the file says."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

LOWEST_M, HIGHEST_M = -500.0, 10_000.0


def as_fix(lat: float | None, lon: float | None) -> tuple[float, float] | None:
    """The position, unless it is missing, impossible, or the 0,0 that receivers report before their first fix."""
    if lat is None or lon is None or abs(lat) > 90 or abs(lon) > 180 or max(abs(lat), abs(lon)) < 1e-4:
        return None
    return lat, lon


class Overrides(BaseModel):
    """Positions are WGS84, and angles are those of the camera."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    lat: float | None = Field(default=None, ge=-90, le=90, description="Latitude of the drone; 0,0 means no fix")
    lon: float | None = Field(default=None, ge=-180, le=180, description="Longitude of the drone")
    alt_m: float | None = Field(default=None, ge=LOWEST_M, le=HIGHEST_M, description="Metres above sea level")
    height_m: float | None = Field(default=None, ge=-3000, le=HIGHEST_M, description="Metres above the take-off point")
    home_lat: float | None = Field(default=None, ge=-90, le=90, description="Latitude of the take-off point")
    home_lon: float | None = Field(default=None, ge=-180, le=180, description="Longitude of the take-off point")
    yaw: float | None = Field(default=None, ge=-360, le=360, description="Degrees clockwise from true north")
    pitch: float | None = Field(default=None, ge=-180, le=180, description="0 at the horizon, -90 straight down")
    roll: float | None = Field(default=None, ge=-360, le=360, description="Degrees clockwise")
    hfov: float | None = Field(default=None, ge=0.05, le=179, description="Horizontal field of view, degrees")
    captured_at: datetime | None = Field(default=None, description="ISO 8601; with no offset, the configured zone")

    @field_validator("captured_at")
    @classmethod
    def _convertible_to_any_zone(cls, value: datetime | None) -> datetime | None:
        if value is not None and not 1900 < value.year < 9000:
            raise ValueError(f"the year {value.year} cannot be a capture time")
        return value

    @model_validator(mode="after")
    def _coordinates_come_in_pairs(self) -> Self:
        for lat, lon in (("lat", "lon"), ("home_lat", "home_lon")):
            if (getattr(self, lat) is None) != (getattr(self, lon) is None):
                raise ValueError(f"{lat} and {lon} must be given together")
        return self

    @property
    def fix(self) -> tuple[float, float] | None:
        return as_fix(self.lat, self.lon)

    @property
    def home(self) -> tuple[float, float] | None:
        return as_fix(self.home_lat, self.home_lon)
