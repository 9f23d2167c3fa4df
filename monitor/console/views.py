from django.conf import settings
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from monitor.accounts.models import User


@login_required
@never_cache
def console(request: HttpRequest) -> HttpResponse:
    assert isinstance(request.user, User)
    request.session.modified = True  # a shift that starts here gets a full session, not the end of an old one
    config = {"canOperate": request.user.can_operate, "baseMap": settings.BASE_MAP}
    return render(request, "console/console.html", {"config": config})
