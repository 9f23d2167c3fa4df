from urllib.parse import urlsplit

from django import forms
from django.contrib import admin

from monitor.accounts.hiding import SecretInput
from monitor.streams.models import Stream


class StreamForm(forms.ModelForm):  # type: ignore[type-arg]
    address = forms.CharField(
        max_length=1000,
        required=False,
        widget=SecretInput(2),
        help_text="rtsp://, rtmp:// or srt://. It is never shown again. Once saved, leave it empty to keep it.",
    )

    def clean_address(self) -> str:
        return str(self.cleaned_data["address"] or self.instance.address)


@admin.register(Stream)
class StreamAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = StreamForm
    list_display = ["drone", "server", "is_enabled", "state", "reason"]

    def server(self, stream: Stream) -> str:
        address = urlsplit(stream.address)
        return f"{address.scheme}://{address.netloc.rpartition('@')[2]}"
