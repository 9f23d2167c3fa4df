from django.utils.functional import lazy

from monitor.settings.site import DATA_DIR, env
from monitor.system.secret import stored_secret_key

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
