"""The currency of the price that was settled on."""

from collections.abc import Iterator

from pagewarden.kinds.definition import Field
from pagewarden.values.currency import code_fits_mark, settle_currency
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry

_MARK_STRENGTH = 0.7


def _shown_price(inquiry: Inquiry) -> Claim | None:
    winner = inquiry.verdict("price").winner
    return next((c for c in winner.claims if c.mark and c.witness != "declared"), None) if winner else None


def mark_of_price(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    shown = _shown_price(inquiry)
    if shown and (code := settle_currency(shown.mark, inquiry.page.locale)):
        yield Claim("layout", code, shown.origin, shown.snippet, _MARK_STRENGTH)


def fits_the_price(inquiry: Inquiry, claim: Claim) -> str | None:
    """A shop may declare one currency and show the visitor another. The code must be that of the amount that ships."""
    winner = inquiry.verdict("price").winner
    if winner is None:
        return None
    declared = [each.mark for each in winner.claims if each.witness == "declared"]
    shown = _shown_price(inquiry)
    marks = declared or [shown.mark if shown else None]
    fits = any(code_fits_mark(str(claim.value), mark) for mark in marks)
    return (
        None
        if fits or not any(settle_currency(m, inquiry.page.locale) or not declared for m in marks)
        else f"the price is given in {marks[0]}"
    )
