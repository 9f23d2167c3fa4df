"""This site's folders, limits and choices."""

import os
from pathlib import Path

import environ
from platformdirs import user_data_path

env = environ.Env()

PACKAGE_DIR = Path(__file__).parents[1]
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("EMBERWATCH_DATA_DIR", "") or user_data_path("emberwatch")).expanduser().absolute()

MODELS_DIR = env.str("EMBERWATCH_MODELS_DIR", "")
SENSITIVITY = env.str("EMBERWATCH_SENSITIVITY", "normal")
OPENVINO_DEVICE = env.str("EMBERWATCH_DEVICE", "CPU")
ANALYSERS = env.int("EMBERWATCH_ANALYSERS", min(os.cpu_count() or 1, 4))
ANALYSIS_DEADLINE_S = env.float("EMBERWATCH_ANALYSIS_DEADLINE_S", 20)
MAX_STILL_BYTES = env.int("EMBERWATCH_MAX_STILL_MB", 200) * 10**6
MAX_STILL_PIXELS = env.int("EMBERWATCH_MAX_STILL_MEGAPIXELS", 100) * 10**6
MAX_VIDEO_BYTES = round(env.float("EMBERWATCH_MAX_VIDEO_GB", 32) * 10**9)
MAX_TERRAIN_BYTES = env.int("EMBERWATCH_MAX_TERRAIN_MB", 4000) * 10**6
MAX_LAB_UPLOAD_BYTES = round(env.float("EMBERWATCH_MAX_LAB_UPLOAD_GB", 8) * 10**9)
DISK_WARNING_GB: float | None = env.float("EMBERWATCH_DISK_WARNING_GB", None)
MERGE_DISTANCE_M: float = env.float("EMBERWATCH_MERGE_DISTANCE_M", 150)
CLAIM_MINUTES: float = env.float("EMBERWATCH_CLAIM_MINUTES", 5)

# None unless configured: a camera's clock is then of unknown zone, and arrival time is used instead.
SITE_TIME_ZONE = env.str("EMBERWATCH_TIME_ZONE", "") or None
TIME_ZONE = SITE_TIME_ZONE or "UTC"
USE_I18N = False

BASE_MAP = {
    "tiles": env.str("EMBERWATCH_TILE_URL", "https://tile.openstreetmap.org/{z}/{x}/{y}.png"),
    "attribution": env.str(
        "EMBERWATCH_TILE_ATTRIBUTION", '© <a href="https://www.openstreetmap.org/copyright">OpenStreetMap</a>'
    ),
}
