"""Waits until a page has stopped changing."""

import asyncio
import time

from playwright.async_api import Error as BrowserError
from playwright.async_api import Page, Request

_POLL = 0.05
_QUIET = 0.4  # seconds with no request, change or short timer, after which the page has settled
_QUIET_BETWEEN_STEPS = 0.1
_FOR_SCRIPTS = 4.0  # clocks and carousels never stop, so changes and timers are waited for only this long
_FOR_NETWORK = 12.0  # nor does a long poll
_CARRIES_CONTENT = frozenset({"document", "script", "xhr", "fetch", "stylesheet"})
_ACTIVITY = "() => window[Symbol.for('pagewarden.activity')]?.() ?? null"


class Settler:
    """`navigating` is locked while one of the page's own documents is being fetched."""

    def __init__(self, page: Page, navigating: asyncio.Lock) -> None:
        self._page = page
        self._navigating = navigating
        self._requests: set[Request] = set()
        self._last_request = self._began = time.monotonic()
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)
        page.on("domcontentloaded", self._loaded)

    async def settle(self, *, between_steps: bool = False) -> None:
        quiet = _QUIET_BETWEEN_STEPS if between_steps else _QUIET
        self._began = last_change = time.monotonic()
        seen = None
        while True:
            await asyncio.sleep(_POLL)
            activity, now = await self._activity(), time.monotonic()
            if activity is None or self._navigating.locked():
                self._began = last_change = now
                continue
            changes, timers = activity
            if (changes != seen or timers) and not between_steps and now < self._began + _FOR_SCRIPTS:
                last_change = now
            seen = changes
            is_quiet = not self._requests and now - max(last_change, self._last_request) >= quiet
            if is_quiet or now > self._began + _FOR_NETWORK:
                self._requests.clear()  # whatever is still open is not waited for twice
                return

    async def _activity(self) -> list[int] | None:
        """How many changes the document has had and how many short timers it waits for. None while it loads."""
        try:
            activity: list[int] | None = await self._page.evaluate(_ACTIVITY)
        except BrowserError:  # between two documents; a crash ends the rendering by itself
            return None
        return activity

    def _started(self, request: Request) -> None:
        if request.resource_type in _CARRIES_CONTENT and request.frame is self._page.main_frame:
            self._requests.add(request)

    def _ended(self, request: Request) -> None:
        if request in self._requests:
            self._requests.remove(request)
            self._last_request = time.monotonic()

    def _loaded(self, _: Page) -> None:
        self._began = time.monotonic()
