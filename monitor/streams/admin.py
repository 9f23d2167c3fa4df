from django.contrib import admin

from monitor.streams.models import Stream


@admin.register(Stream)
class StreamAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["drone", "is_enabled", "state", "reason"]
