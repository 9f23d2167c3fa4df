from monitor.accounts.redaction import hide_links
from monitor.settings.site import env
from monitor.system.logs import LineFormatter, add_upload_id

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
