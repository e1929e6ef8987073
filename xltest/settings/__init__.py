"""xltest.toml: where the data is, which programs may run, and what must never be shown."""

from xltest.settings.read import load_settings
from xltest.settings.settings import Settings

__all__ = ["Settings", "load_settings"]
