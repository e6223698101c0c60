"""One thing that was looked at."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    # `off` is a choice that the operator has made. Only `failed` makes the command fail.
    status: Literal["ok", "off", "warning", "failed"]
    found: str
    remedy: str | None = None
