"""Keeps what each watch expects at its address. A single read cannot be asked to accept a page, so it forgets."""

import time

from pagewarden.contracts.messages import Check
from pagewarden.digests import digest_of_data
from pagewarden.errors import Failure
from pagewarden.extraction.continuity import remembered, with_refused
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.result import Expectation
from pagewarden.platform.store import Collection, Row, Store
from pagewarden.records.known_page import KnownPage, Notes, Sketch
from pagewarden.records.watch import state_key

# An edit of any of these may rightly give another page. It also starts the watch's baselines afresh.
_REACHES_THE_PAGE = {"url", "fetch", "headers", "cookies", "steps", "method", "body"}
_READS_REMEMBER_FOR = 3600
_READS_REFUSED = 3


class KnownPages:
    def __init__(self, store: Store) -> None:
        self._pages = Collection(store, KnownPage)

    async def opened(self, row: Row | None, page: Page) -> KnownPage | None:
        entry = None if page.is_continuation else await self._pages.opened(row)
        known = entry.document if entry else None
        if known is None or known.expires is None:
            return known
        is_recent = 0 < known.expires - time.time() <= _READS_REMEMBER_FOR
        return known if is_recent and known.refusals < _READS_REFUSED else None

    async def remember(self, check: Check, page: Page, known: KnownPage | None, sketch: Sketch, notes: Notes) -> None:
        """After a page was read. A probe's plain copy of a rendered page is not what the watch sees."""
        if page.is_continuation or check.reason == "probe":
            return
        expected = expectation(check, page, known)
        new = KnownPage(
            request=_request(check),
            sketch=remembered(expected.sketch, sketch),
            notes=(known.notes if known and expected.sketch else {}) | {page.snapshot.method: notes},
            accepted=max(_accepted(check), known.accepted if known else 0),
            accepted_url=page.snapshot.url if expected.accepts else expected.accepted_url,
            expires=None if check.scope.watch else time.time() + _READS_REMEMBER_FOR,
        )
        if new != known:
            await self._pages.put(known_page_key(check), new)

    async def keep_notes(self, check: Check, page: Page, notes: Notes) -> None:
        """Only once a reading is final: the repairer must find the notes that the extractor found."""
        if not page.is_continuation and check.reason != "probe":
            own = {page.snapshot.method: notes}
            await self._pages.update(
                known_page_key(check), lambda old: old and old.model_copy(update={"notes": old.notes | own})
            )

    async def refuse(self, check: Check, known: KnownPage | None, failure: Failure, sketch: Sketch | None) -> Failure:
        """After a page was refused. Gives the failure, with the way out if there is one."""
        if failure.code not in ("wrong_page", "unavailable"):
            return failure
        if watch := check.scope.watch:
            if known and sketch and (noted := with_refused(known.sketch, sketch)) != known.sketch:
                await self._pages.put(known_page_key(check), known.model_copy(update={"sketch": noted}))
            way_out = f"To watch the page as it is now, accept it: pagewarden watch accept {watch}"
            return Failure(code=failure.code, message=f"{failure.message}. {way_out}")
        if known and not check.hops:
            await self._pages.put(known_page_key(check), known.model_copy(update={"refusals": known.refusals + 1}))
        return failure


def expectation(check: Check, page: Page, known: KnownPage | None) -> Expectation:
    if _accepted(check) > (known.accepted if known else 0):
        return Expectation(accepts=True)
    if known is None or known.request != _request(check):
        return Expectation()
    notes = known.notes.get(page.snapshot.method, {})
    return Expectation(known.sketch, accepted_url=known.accepted_url, tested=frozenset(check.wanted), notes=notes)


def _accepted(check: Check) -> int:
    return check.ticket.accepted if check.ticket else 0


def _request(check: Check) -> str:
    return digest_of_data(check.request.model_dump(mode="json", include=_REACHES_THE_PAGE, exclude_defaults=True))


def known_page_key(check: Check) -> str:
    team, watch = check.scope.team, check.scope.watch
    if watch is None:
        return f"{team}//{_request(check)}"
    return state_key(team, watch, check.ticket.incarnation if check.ticket else "")
