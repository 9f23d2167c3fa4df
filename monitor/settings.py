"""Everything is set through the environment; docs/configuration.md lists the variables.

With no DATABASE_URL and no REDIS_URL, all state lives in the data folder and nothing else needs installing.
"""

import os
import warnings
from pathlib import Path
from typing import Any

import environ
from django.utils.functional import lazy
from platformdirs import user_data_path

from monitor.accounts.redaction import hide_links
from monitor.system.bucket.address import bucket_options
from monitor.system.logs import LineFormatter, add_upload_id
from monitor.system.secret import stored_secret_key

env = environ.Env()

PACKAGE_DIR = Path(__file__).parent
# A wheel carries templates/ and static/ inside the package; a checkout keeps them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("EMBERWATCH_DATA_DIR", "") or user_data_path("emberwatch")).expanduser().absolute()

# Analysis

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

# Database, broker, channel layer and files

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
STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")  # WhiteNoise's files

# Security

SECRET_KEY = env.str("EMBERWATCH_SECRET_KEY", "") or lazy(stored_secret_key, str)(DATA_DIR)
ALLOWED_HOSTS = env.list("EMBERWATCH_ALLOWED_HOSTS", default=["localhost", "127.0.0.1", "[::1]"])
PUBLIC_URL = env.str("EMBERWATCH_PUBLIC_URL", "").rstrip("/")
if PUBLIC_URL:
    ALLOWED_HOSTS.append(env.url("EMBERWATCH_PUBLIC_URL").hostname)
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_SSL_HOST = env.url("EMBERWATCH_PUBLIC_URL").netloc
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")  # whoever forges it only loses their own redirect
    # Health checks, scrapers and exercises come from beside the proxy. A redirect would also turn an upload into a GET.
    SECURE_REDIRECT_EXEMPT = [r"^(livez|healthz|metrics)$", r"^api/v1/(?!docs)"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]  # subdomains and preloading bind other hosts too
# OpenStreetMap refuses tile requests that carry no Referer.
SECURE_REFERRER_POLICY = "strict-origin-when-cross-origin"

AUTH_USER_MODEL = "accounts.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword", "NumericPassword", "UserAttributeSimilarity")
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "console"

# Django

DATA_UPLOAD_MAX_MEMORY_SIZE = 20 * 10**6  # the list of a full card
ROOT_URLCONF = "monitor.urls"
INSTALLED_APPS = [
    "monitor.system",
    "monitor.fleet",
    "monitor.accounts",
    "monitor.live",
    "monitor.maps",
    "monitor.lab",
    "monitor.ingest",
    "monitor.transfer",
    "monitor.streams",
    "monitor.incidents",
    "monitor.dispatch",
    "monitor.history",
    "monitor.console",
    "monitor.exercise",
    "monitor.operations",
    "monitor.bench",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "ninja",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "monitor.console.policy.ContentSecurityPolicy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "monitor.accounts.audit.AuditTrail",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "line": {"()": LineFormatter, "fmt": "{asctime} {levelname} {name}: {message}", "style": "{"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": "%(levelname)s %(name)s %(process)s %(message)s",
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": True,
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "formatter": "json" if env.bool("EMBERWATCH_LOG_JSON", False) else "line",
            "filters": [hide_links, add_upload_id],
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "monitor": {"level": "DEBUG" if env.bool("EMBERWATCH_LOG_UPLOADS", False) else "INFO"},
    },
}
