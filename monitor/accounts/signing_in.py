"""The login form, which makes a guesser wait."""

from datetime import timedelta
from typing import Any

from django.contrib.auth.forms import AuthenticationForm
from django.core.exceptions import ValidationError
from django.utils import timezone

from monitor.accounts.models import LoginAttempt

MOST_ATTEMPTS, MOST_FROM_AN_ADDRESS, WINDOW = 10, 100, timedelta(minutes=5)


class ThrottledLogin(AuthenticationForm):
    """Never counts by name alone, so that a stranger cannot lock an operator out in the middle of a fire."""

    def clean(self) -> dict[str, Any]:
        assert self.request
        who = {"username": self.cleaned_data.get("username", ""), "address": self.request.META.get("REMOTE_ADDR", "")}
        LoginAttempt.objects.filter(at__lt=timezone.now() - WINDOW).delete()
        attempt = LoginAttempt.objects.create(**who)  # before the slow check, so that guesses sent together all count
        attempts = LoginAttempt.objects.filter(**who)
        from_there = LoginAttempt.objects.filter(address=who["address"])  # one password tried on many names
        if attempts.count() > MOST_ATTEMPTS or from_there.count() > MOST_FROM_AN_ADDRESS:
            attempt.delete()
            raise ValidationError(f"Too many wrong passwords. Try again in {WINDOW.seconds // 60} minutes.")
        cleaned = super().clean()
        if self.user_cache:
            attempts.delete()
        return cleaned
