"""The page model: one parse, and the views of it that witnesses share."""

from pagewarden.page.model import Page, per_page

__all__ = ["Page", "per_page"]
