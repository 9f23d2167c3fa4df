"""The database, the broker, the channel layer and the stored files."""

from typing import Any

from monitor.settings.site import ANALYSERS, DATA_DIR, env
from monitor.system.bucket.address import bucket_options

DATABASES: dict[str, dict[str, Any]] = {
    "default": env.db_url_config(url)
    if (url := env.str("DATABASE_URL", ""))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "emberwatch.sqlite3"}
}
if "sqlite" in DATABASES["default"]["ENGINE"]:
    DATABASES["default"]["OPTIONS"] = {
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        "transaction_mode": "IMMEDIATE",
        "timeout": 20,
    }
    DATABASES["default"]["CONN_MAX_AGE"] = None  # each opening reads the whole schema
else:
    DATABASES["default"]["ENGINE"] = "monitor.system.postgresql"
    DATABASES["default"]["OPTIONS"] = {
        "connect_timeout": 5,
        "pool": {
            "min_size": 1,
            "max_size": max(16, ANALYSERS + 4),  # four more of a worker's threads keep one each
            "timeout": 10,
            # Starting afresh every 3 s, or the pause between attempts would double to minutes.
            "reconnect_timeout": 3,
            "reconnect_failed": lambda pool: pool.check(),
        },
        **DATABASES["default"].get("OPTIONS", {}),
    }
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = env.str("REDIS_URL", "")
CHANNEL_LAYERS: dict[str, dict[str, Any]]
CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any]
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_connect_timeout": 1, "socket_timeout": 5, "max_retries": 0}
    CELERY_BROKER_TRANSPORT_OPTIONS["ack_emulation"] = False  # two round trips a task, to guard what may be lost
    CHANNEL_LAYERS = {
        "default": {
            "BACKEND": "monitor.live.layer.ForgivingLayer",
            "CONFIG": {
                # Longer than the layer's own 5 s blocking read, which the client's default timeout cuts short.
                "hosts": [{"address": REDIS_URL, "socket_timeout": 15, "socket_connect_timeout": 1}],
                "group_expiry": 60,  # open sockets keep renewing; those of a killed server would be sent to for a day
            },
        }
    }
else:
    CELERY_BROKER_URL = "folder://localhost"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": DATA_DIR / "broker"}
    CHANNEL_LAYERS = {"default": {"BACKEND": "channels.layers.InMemoryChannelLayer"}}

CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_WORKER_REDIRECT_STDOUTS = False
# Unlimited: tasks are only hints, and a polling transport stalls for seconds on reaching a prefetch limit.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

MEDIA_ROOT = DATA_DIR / "media"
STORAGES: dict[str, dict[str, Any]] = {
    "default": {"BACKEND": "monitor.system.folder.FolderStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if S3_URL := env.str("EMBERWATCH_S3_URL", ""):
    if lacking := [name for name in ("S3_KEY_ID", "S3_SECRET", "SECRET_KEY") if not env.str(f"EMBERWATCH_{name}", "")]:
        raise SystemExit(f"With EMBERWATCH_S3_URL, set EMBERWATCH_{lacking[0]} too, the same for every process.")
    STORAGES["default"] = {
        "BACKEND": "monitor.system.bucket.storage.BucketStorage",
        "OPTIONS": {
            **bucket_options(S3_URL),
            "access_key": env.str("EMBERWATCH_S3_KEY_ID").strip(),
            "secret_key": env.str("EMBERWATCH_S3_SECRET").strip(),
            "region_name": env.str("EMBERWATCH_S3_REGION", "") or "us-east-1",
        },
    }
CACHE_BYTES = round(env.float("EMBERWATCH_CACHE_GB", 20) * 10**9)
