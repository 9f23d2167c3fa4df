from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache


@login_required
@never_cache
def console(request: HttpRequest) -> HttpResponse:
    request.session.modified = True  # a shift that starts here gets a full session, not the end of an old one
    return render(request, "console/console.html")
