"""Settings for the store, the bus, schedules and delivery."""

from datetime import timedelta
from pathlib import Path

from platformdirs import user_data_path
from pydantic import Field, SecretStr

from pagewarden.durations import Duration
from pagewarden.settings.base import Networks, SettingsGroup


class SystemSettings(SettingsGroup, frozen=True):
    home: Path = Field(default_factory=lambda: user_data_path("pagewarden"), description="Embedded data")
    nats_url: SecretStr | None = Field(None, description="The bus. Unset: the one that `up` starts")
    mongo_url: SecretStr | None = Field(None, description="MongoDB, database name included. Unset: SQLite")
    min_interval: Duration = Field(timedelta(seconds=30), description="Shortest gap between a watch's checks")
    allow_webhook_networks: Networks = Field((), description="Private ranges that webhook receivers may be in")
