"""Names the code that reads pages, so that no reading outlives the engine that made it."""

from functools import cache
from pathlib import Path

from pagewarden.digests import digest

_PACKAGE = Path(__file__).parent.parent
_FOLDERS = ("extraction", "markup", "values")


@cache
def engine_version() -> str:
    """A digest of the engine's code, words and weights. Nobody has to remember to raise it, and nothing is imported."""
    found = (file for folder in _FOLDERS for file in (_PACKAGE / folder).rglob("*") if file.suffix in (".py", ".toml"))
    return digest(*(file.read_bytes() for file in sorted(found)))[:12]
