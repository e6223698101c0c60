"""Rules that several kinds use."""

from collections.abc import Sequence

from pagewarden.witnesses.claim import CLOSE, SURE, Candidate, Ruling
from pagewarden.witnesses.inquiry import Inquiry

# For a sign that may back a value, and never ships alone.
CORROBORATING = 0.4


def shown_wins(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    """For what declarations word for search engines, and readers know by the page."""
    return _first_sure(rivals, ("layout", "declared"))


def declared_then_shown(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    return _first_sure(rivals, ("declared", "layout"))


def _first_sure(rivals: Sequence[Candidate], witnesses: tuple[str, ...]) -> Ruling | None:
    """The choice of the first witness that is sure of anything. If it cannot choose, nobody does."""
    for witness in witnesses:
        if (top := max(rival.strength(witness) for rival in rivals)) >= SURE:
            best = [rival for rival in rivals if top - rival.strength(witness) < CLOSE]
            return Ruling(best[0], f"the {witness} witness wins for this field") if len(best) == 1 else None
    return None
