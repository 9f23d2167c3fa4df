"""Each page is a frame that its script fills from the API."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from monitor.fleet.models import Flight
from monitor.history.flights import FlightOut, find_flight, senders


@login_required
def page(request: HttpRequest, name: str) -> HttpResponse:
    return render(request, f"history/{name}.html")


@login_required
def flights(request: HttpRequest) -> HttpResponse:
    keys = set(Flight.objects.values_list("sender", flat=True).distinct())
    return render(request, "history/flights.html", {"senders": [each for each in senders() if each.key in keys]})


@login_required
def flight(request: HttpRequest, flight_id: int, name: str) -> HttpResponse:
    return render(request, f"history/{name}.html", {"flight": FlightOut.of([find_flight(flight_id)])[0], "tab": name})
