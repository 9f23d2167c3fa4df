from typing import Any

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models


class Event(models.Model):
    seq = models.BigIntegerField(primary_key=True)
    type = models.CharField(max_length=40)
    payload = models.JSONField(encoder=DjangoJSONEncoder)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.seq} {self.type}"

    def as_json(self) -> dict[str, Any]:
        return {"seq": self.seq, "type": self.type, "at": self.created_at.isoformat(), **self.payload}
