"""Settings for fetching pages."""

from datetime import timedelta

from pydantic import Field

from pagewarden.durations import Duration
from pagewarden.settings.base import Networks, SettingsGroup


class FetchSettings(SettingsGroup, frozen=True):
    allow_networks: Networks = Field((), description="Comma-separated private ranges that pages may be in")
    browser: str | None = Field(None, description="Chromium's path, or `off`. Unset: it is looked for on PATH")
    host_delay: Duration = Field(timedelta(seconds=1), description="Least gap between requests to one host")
