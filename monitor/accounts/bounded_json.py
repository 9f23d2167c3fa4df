from typing import Any

from django.core.exceptions import RequestDataTooBig
from django.http import HttpRequest
from ninja.parser import Parser

MOST_VALUES = 500_000  # a full card lists 50,000 files, with three values each


class BoundedJson(Parser):
    """Parsed, `[{},{},…]` takes 25 times its size, so values are counted first."""

    def parse_body(self, request: HttpRequest) -> dict[str, Any]:
        if sum(map(request.body.count, b",[{")) > MOST_VALUES:
            raise RequestDataTooBig(f"The request is over the limit of {MOST_VALUES} values.")
        return super().parse_body(request)
