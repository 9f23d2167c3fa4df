from django import forms
from shapely import Polygon, union_all
from shapely.geometry import mapping

from inference.geo.earth import Place
from monitor.accounts.hiding import SecretInput
from monitor.dispatch.formats.features import circle
from monitor.dispatch.models import Destination
from monitor.dispatch.transports import TRANSPORTS
from monitor.incidents.zones.files import MOST_BYTES, ZoneError, checked_area, read_zones

ADDRESS_HELP = """
<span data-kind="apprise">Any Apprise address with one recipient, such as
<code>mailtos://USER:PASSWORD@mail.example.org?from=watch@example.org&amp;to=duty@example.org</code>,
<code>twilio://SID:TOKEN@FROM/TO</code> or <code>tgram://TOKEN/CHAT</code>.</span>
<span data-kind="webhook">Such as <code>https://cad.example.org/emberwatch</code>.</span>
<span data-kind="tak"><code>tls://HOST:8089</code> or <code>tcp://HOST:8087</code>. Add <code>?name=takserver</code> if
its certificate bears another name, and <code>&amp;password=…</code> if the key has one.</span>
<br>It is never shown again. Once saved, leave it empty to keep it.
"""
CONNECTION = ("kind", "url", "tls_authority", "tls_identity")
CIRCLE = ("lat", "lon", "radius_km")


class DestinationForm(forms.ModelForm):  # type: ignore[type-arg]
    url = forms.CharField(
        label="Address", max_length=2000, required=False, widget=SecretInput(2), help_text=ADDRESS_HELP
    )
    tls_identity = forms.CharField(
        label="Client certificate and key",
        required=False,
        widget=SecretInput(5),
        help_text="Both, in PEM form. They are never shown again. Once saved, leave it empty to keep them.",
    )
    area_file = forms.FileField(label="Polygons", required=False, help_text="A GeoJSON, KML or KMZ file.")
    lat = forms.FloatField(label="Or a circle at latitude", required=False, min_value=-85, max_value=85)
    lon = forms.FloatField(label="Longitude", required=False, min_value=-180, max_value=180)
    radius_km = forms.FloatField(label="Radius (km)", required=False, min_value=0.1, max_value=50)
    everywhere = forms.BooleanField(label="Or everywhere", required=False)

    class Meta:
        model = Destination
        fields = ["name", *CONNECTION]
        widgets = {"tls_authority": forms.Textarea({"rows": 5, "class": "vLargeTextField"})}
        help_texts = {"tls_authority": "In PEM form. Empty for a server with a public certificate."}

    def clean_url(self) -> str:
        if not (url := self.cleaned_data["url"] or self.instance.url):
            raise forms.ValidationError("Enter the address. It is not kept after an error.")
        if not url.isprintable():
            raise forms.ValidationError("An address is one line.")
        return str(url)

    def clean_tls_identity(self) -> str:
        is_kept = self.cleaned_data.get("url", "").startswith("tls:")
        return str(self.cleaned_data["tls_identity"] or (self.instance.tls_identity if is_kept else ""))

    def clean(self) -> None:
        try:
            self._take_area()
        except ZoneError as error:
            self.add_error("area_file" if self.cleaned_data.get("area_file") else "radius_km", str(error))
        if self.errors.keys().isdisjoint(CONNECTION):
            candidate = Destination(**{name: self.cleaned_data[name] for name in CONNECTION})
            TRANSPORTS[candidate.kind].check(candidate)

    def _take_area(self) -> None:
        file, everywhere = self.cleaned_data.get("area_file"), self.cleaned_data["everywhere"]
        numbers = [number for name in CIRCLE if (number := self.cleaned_data.get(name)) is not None]
        if sum(map(bool, [file, numbers, everywhere])) > 1:
            raise ZoneError("Give a file, a circle or everywhere, but only one of them.")
        if file:
            self.instance.area = mapping(union_all([zone.area for zone in read_zones(file.read(MOST_BYTES + 1))]))
        elif len(numbers) == len(CIRCLE):
            lat, lon, radius_km = numbers
            ring = Polygon(circle(Place(lat, lon), radius_km * 1000))
            self.instance.area = mapping(checked_area(ring, "The circle"))
        elif numbers:
            raise ZoneError("A circle needs a latitude, a longitude and a radius.")
        elif everywhere:
            self.instance.area = None
