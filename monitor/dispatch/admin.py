from typing import Any

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import linebreaksbr
from django.urls import URLPattern, path, reverse
from django.utils import timezone
from django.utils.html import format_html
from django.views.decorators.http import require_POST
from shapely.geometry import shape

from monitor.accounts.hiding import show_once
from monitor.dispatch import briefings, courier, wording
from monitor.dispatch.forms import CIRCLE, DestinationForm
from monitor.dispatch.models import Delivery, Destination, new_signing_secret, waiting

LEASE_FIELDS = {"id", "lease", "leased_until"}


@admin.register(Destination)
class DestinationAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    form = DestinationForm
    list_display = ["name", "service", "when", "min_severity", "covers", "is_active", "latest", "test"]
    ordering = ["name"]
    readonly_fields = ["covers"]
    actions = ["replace_signing_secrets"]
    fieldsets = [
        (None, {"fields": ["name", "is_active", "kind", "url", "tls_authority", "tls_identity"]}),
        ("What", {"fields": ["when", "min_severity", "escalate_after_min", "wants_faults", "wants_pictures"]}),
        ("Where", {"fields": ["covers", "area_file", CIRCLE, "everywhere"]}),
    ]

    class Media:
        css = {"all": ["dispatch/admin.css"]}

    def service(self, destination: Destination) -> str:
        return destination.url.partition(":")[0]

    @admin.display(description="Area")
    def covers(self, destination: Destination) -> str:
        if not destination.area:
            return "Everywhere"
        west, south, east, north = shape(destination.area).bounds
        return f"Within {south:.3f}, {west:.3f} to {north:.3f}, {east:.3f}"

    @admin.action(description="Replace the signing secret of webhooks")
    def replace_signing_secrets(self, request: HttpRequest, chosen: QuerySet[Destination]) -> HttpResponse | None:
        if not (webhooks := list(chosen.filter(kind=Destination.Kind.WEBHOOK))):
            messages.error(request, "Only a webhook has a signing secret.")
            return None
        for webhook in webhooks:
            webhook.signing_secret = new_signing_secret()
            webhook.save(update_fields=["signing_secret"])
        return self._show_signing_secrets(request, webhooks)

    def response_add(
        self, request: HttpRequest, obj: Destination, post_url_continue: str | None = None
    ) -> HttpResponse:
        if obj.kind == Destination.Kind.WEBHOOK:
            messages.success(request, f"The destination “{obj}” was added successfully.")
            return self._show_signing_secrets(request, [obj])
        return super().response_add(request, obj, post_url_continue)

    def _show_signing_secrets(self, request: HttpRequest, webhooks: list[Destination]) -> HttpResponse:
        advice = "Copy each secret to its receiver now. Messages are signed with it, and it is not shown again."
        return show_once(self, request, "signing secret", advice, [(each, each.signing_secret) for each in webhooks])

    @admin.display(description="Messages")
    def latest(self, destination: Destination) -> str:
        queue = destination.deliveries.filter(state=Delivery.State.WAITING).order_by("id")
        if first := queue.first():
            text = f"{queue.count()} waiting. {first.error}"
        elif last := destination.deliveries.order_by("id").last():
            text = f"Sent {wording.moment(last.sent_at)}" if last.sent_at else f"Not sent. {last.error}"
        else:
            text = "None yet"
        log = reverse("admin:dispatch_delivery_changelist", query={"destination__id__exact": destination.id})
        return format_html('<a href="{}">{}</a>', log, text)

    def test(self, destination: Destination) -> str:
        url = reverse("admin:dispatch_destination_test", args=[destination.id])
        return format_html('<button class="button" formaction="{}">Send a test</button>', url)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(require_POST(self._send_test))
        return [path("<int:destination_id>/test/", view, name="dispatch_destination_test"), *super().get_urls()]

    def _send_test(self, request: HttpRequest, destination_id: int) -> HttpResponse:
        """A view of its own: the form's runs in a transaction, which must not wait for a network."""
        delivery = courier.send_test(destination := get_object_or_404(Destination, id=destination_id))
        if delivery.sent_at:
            messages.success(request, f"The test was handed to {destination}. Check that it arrived.")
        else:
            messages.error(request, f"The test did not reach {destination}: {delivery.error}")
        return redirect("admin:dispatch_destination_changelist")

    def save_model(self, request: HttpRequest, obj: Destination, form: Any, change: bool) -> None:
        edited = {field.name for field in obj._meta.fields} - LEASE_FIELDS  # a courier may be at work
        if change and not Destination.objects.filter(id=obj.id, kind=obj.kind, url=obj.url).exists():
            obj.briefings.update(told=None, told_at=None, inherited=False)  # whoever is there now has heard nothing
        obj.save(update_fields=edited if change else None)
        obj.deliveries.filter(state=Delivery.State.WAITING).update(due_at=timezone.now())
        briefings.catch_up(obj)

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        """Its log goes with it, although no line can be deleted alone."""
        counts = {"destinations": len(objs), "messages": Delivery.objects.filter(destination__in=objs).count()}
        return [str(destination) for destination in objs], counts, set(), []


@admin.register(Delivery)
class DeliveryAdmin(admin.ModelAdmin):  # type: ignore[type-arg]
    list_display = ["written", "destination", "title", "state", "attempts", "error"]
    list_display_links = ["title"]
    list_filter = ["state", "destination", "kind"]
    list_select_related = ["destination"]
    search_fields = ["title"]
    fields = ["destination", "kind", "title", "text", "created_at", "state", "attempts", "error", "sent_at"]
    actions = ["retry", "give_up"]

    Media = DestinationAdmin.Media

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return super().changelist_view(request, {"title": "Delivery log"})

    @admin.display(ordering="created_at")
    def written(self, delivery: Delivery) -> str:
        return wording.moment(delivery.created_at)

    def text(self, delivery: Delivery) -> str:
        return linebreaksbr(delivery.body)

    @admin.action(description="Try the waiting ones again now")
    def retry(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        count = waiting().filter(id__in=deliveries).update(due_at=timezone.now())
        self.message_user(request, f"Trying {count} again.")

    @admin.action(description="Give up on the waiting ones")
    def give_up(self, request: HttpRequest, deliveries: QuerySet[Delivery]) -> None:
        queued = deliveries.filter(state=Delivery.State.WAITING)
        count = queued.update(state=Delivery.State.DROPPED, error=f"{request.user} gave up on it.")
        self.message_user(request, f"Gave up on {count}.")

    def has_add_permission(self, request: HttpRequest, obj: Delivery | None = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission
