"""A secret that the site makes is shown once. One that an admin types is never shown."""

from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.cache import add_never_cache_headers


class SecretInput(forms.Textarea):
    """Never rendered with a value, not even after an error."""

    def __init__(self, rows: int) -> None:
        super().__init__({"rows": rows, "autocomplete": "off", "spellcheck": "false", "class": "vLargeTextField"})

    def format_value(self, value: Any) -> None:
        return None


def show_once(
    model_admin: "admin.ModelAdmin[Any]", request: HttpRequest, what: str, advice: str, issued: list[tuple[Any, str]]
) -> HttpResponse:
    for owner, _ in issued:
        model_admin.log_change(request, owner, f"Issued a new {what}.")
    context = {
        **model_admin.admin_site.each_context(request),
        "title": f"New {what}s",
        "advice": advice,
        "issued": issued,
    }
    response = TemplateResponse(request, "admin/issued.html", context)
    add_never_cache_headers(response)
    return response
