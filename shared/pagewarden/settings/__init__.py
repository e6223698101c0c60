"""Settings. Each is read from the variable `PAGEWARDEN_<NAME>`, here and nowhere else."""

from pagewarden.settings.base import SettingsGroup
from pagewarden.settings.fetch import FetchSettings
from pagewarden.settings.model import ModelSettings
from pagewarden.settings.system import SystemSettings

__all__ = ["FetchSettings", "ModelSettings", "SettingsGroup", "SystemSettings"]
