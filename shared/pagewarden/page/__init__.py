"""The page model: one parse, and the views of it that witnesses share."""

from pagewarden.page.model import Page

__all__ = ["Page"]
