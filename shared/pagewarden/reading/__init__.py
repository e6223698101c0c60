"""From a page to a reading: gather claims, arbitrate, verify, and say how sure the result is."""

from pagewarden.reading.pipeline import read_page

__all__ = ["read_page"]
