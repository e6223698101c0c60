"""The currency of the price that was settled on."""

import re
from collections.abc import Iterator

from pagewarden.kinds.definition import Field
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.values.currency import code_fits_mark, codes_for, settle_currency
from pagewarden.witnesses.claim import Candidate, Claim
from pagewarden.witnesses.inquiry import Inquiry

_MARK_STRENGTH = 0.7
# It opens with plain letters, which makes the search of a whole page quick.
_CURRENCY_SETTING = re.compile(r"""urrency(?:_?[cC]ode|_?[iI]so\w{0,5})?\W{1,8}(?:active\W{1,6})?([A-Z]{3})["'\\]""")


def _shown_price(inquiry: Inquiry) -> Claim | None:
    winner = inquiry.verdict("price").winner
    return next((c for c in winner.claims if c.mark and c.witness != "declared"), None) if winner else None


def mark_of_price(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    shown = _shown_price(inquiry)
    if shown and (code := _meaning(inquiry, shown.mark)):
        yield Claim("layout", code, shown.origin, shown.snippet, _MARK_STRENGTH)


def _meaning(inquiry: Inquiry, mark: str | None) -> str | None:
    """A shared sign means what the page's scripts say. Its language tag is often only the theme's."""
    local, codes = settle_currency(mark, inquiry.page.locale), codes_for(mark)
    winner = inquiry.verdict("price").winner
    if len(codes) < 2 or (winner and any(claim.mark for claim in winner.claims if claim.witness == "declared")):
        return local
    named = _codes_in_scripts(inquiry.page).intersection(codes)
    if not named or local in named:
        return local
    # Scripts of third parties come with dollars filled in.
    return named.pop() if len(named) == 1 and not (local and "USD" in named) else None


@computed_once
def _codes_in_scripts(page: Page) -> set[str]:
    return set(_CURRENCY_SETTING.findall(page.source))


def _is_plainly_another(price: Candidate, declared: list[str | None]) -> bool:
    """A template may have its currency written in, while the same figure is shown with the sign of another."""
    shown = [claim.mark for claim in price.claims if claim.witness == "layout" and claim.mark]
    stated = {code for mark in declared for code in codes_for(mark)}
    # Any money may be written with a dollar sign.
    return bool(shown) and all(mark != "$" and stated.isdisjoint(codes_for(mark)) for mark in shown)


def fits_the_price(inquiry: Inquiry, claim: Claim) -> str | None:
    """A shop may declare one currency and show the visitor another. The code must be that of the amount that ships."""
    winner = inquiry.verdict("price").winner
    if winner is None:
        return None
    declared = [each.mark for each in winner.claims if each.witness == "declared"]
    shown = _shown_price(inquiry)
    if shown and _is_plainly_another(winner, declared):
        declared = []
    marks = declared or [shown.mark if shown else None]
    fits = any(code_fits_mark(str(claim.value), mark) for mark in marks)
    return (
        None
        if fits or not any(settle_currency(m, inquiry.page.locale) or not declared for m in marks)
        else f"the price is given in {marks[0]}"
    )
