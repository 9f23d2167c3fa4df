import warnings

from monitor.settings.site import ASSETS_DIR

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

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
warnings.filterwarnings("ignore", "StreamingHttpResponse must consume synchronous iterators")  # WhiteNoise's files
