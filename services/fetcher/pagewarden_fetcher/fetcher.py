"""Fetches pages politely and safely, over plain HTTP or in the browser."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from functools import partial
from typing import TYPE_CHECKING, Literal, Self

import structlog

from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.contracts.snapshot import Snapshot, Validators
from pagewarden.digests import digest
from pagewarden.errors import PageError
from pagewarden.platform.net import guarded_client
from pagewarden.platform.periodic import PeriodicTask
from pagewarden.platform.settings import FetchSettings
from pagewarden.platform.store import Collection, Store
from pagewarden.records.secrets import Secret
from pagewarden_fetcher import metrics
from pagewarden_fetcher.browser.finding import find_chromium
from pagewarden_fetcher.browser.trace import Plan
from pagewarden_fetcher.frames import FrameReader
from pagewarden_fetcher.identity import Identity, look_up
from pagewarden_fetcher.paging import follow_pages
from pagewarden_fetcher.plain import PlainSession
from pagewarden_fetcher.robots import RobotsCache
from pagewarden_fetcher.sign_in.reader import SignedInReader
from pagewarden_fetcher.sign_in.repository import SignIns
from pagewarden_fetcher.stored_fetches import StoredFetches
from pagewarden_fetcher.turns import RENEW_EVERY, HostTurns, Job
from pagewarden_fetcher.urls import host_of, web_url
from pagewarden_fetcher.visit import Visit, Web

if TYPE_CHECKING:
    from pagewarden_fetcher.browser.pool import BrowserPool

log = structlog.get_logger()

_EXPIRE_EVERY = 600.0
_EXPIRE_SIGN_INS_EVERY = 60.0


class Fetcher:
    """An async context manager. Its methods raise PageError when there is no page, and NotYetError to be called again.

    A `deadline` is the Unix time by which the host's turn must have come.
    """

    def __init__(self, settings: FetchSettings, store: Store) -> None:
        proxy = settings.proxy.get_secret_value() if settings.proxy else None
        client = guarded_client(settings.allow_networks, contact=settings.contact, proxy=proxy, timeout=None)
        self._web = Web(settings, client, HostTurns(store), RobotsCache(store))
        self.stored = StoredFetches(store)
        self._secrets = Collection(store, Secret)
        self._sign_ins = SignIns(store)
        self._browsers: BrowserPool | None = None
        self._closing = AsyncExitStack()

    async def __aenter__(self) -> Self:
        await self._closing.enter_async_context(self._web.client)
        tasks = (
            PeriodicTask("renew turns", self._web.turns.renew, RENEW_EVERY),
            PeriodicTask("expire", self._expire, _EXPIRE_EVERY),
            PeriodicTask("expire sign-ins", self._sign_ins.expire, _EXPIRE_SIGN_INS_EVERY),
        )
        for task in tasks:
            task.start(at_once=False)
            self._closing.push_async_callback(task.stop)
        return self

    async def __aexit__(self, *failure: object) -> None:
        await self._closing.aclose()

    async def fetch(
        self,
        request: ReadRequest,
        scope: Scope,
        *,
        method: Literal["http", "browser"],
        deadline: float,
        validators: Validators | None = None,
        screenshot: bool = False,
        ticket: str | None = None,
    ) -> list[Snapshot]:
        """One snapshot for each page of the list, or one with the status 304 if `validators` still hold.

        Jobs with one `ticket` have one place in the host's line.
        """
        identity = await look_up(request, scope.team, self._secrets)
        job = Job(ticket or _ticket(scope, method, request.url), deadline)
        async with self._visiting(identity, method, job) as visit:
            if method == "browser":
                pages = await self._rendered(visit, identity, scope.team, screenshot=screenshot)
            else:
                session = PlainSession(visit, identity)
                # An unchanged first page says nothing about the later ones.
                first = await session.first_page(validators if request.max_pages == 1 else None)
                frames = FrameReader(session.frame, visit.settings.max_page_size)
                pages = [
                    await frames.complete(page) for page in await follow_pages(first, request.max_pages, session.page)
                ]
        redactor = identity.redactor_with_tokens()
        if not redactor.pattern:
            return pages
        return [await asyncio.to_thread(redactor.snapshot, page) for page in pages]  # a PDF is slow to read

    async def fetch_image(self, url: str, scope: Scope, *, deadline: float) -> tuple[str, bytes]:
        """The media type and bytes of a JPEG, PNG, WebP or GIF."""
        identity = Identity(ReadRequest.model_construct(url=str(web_url(url, fault="invalid_request"))), {})
        async with self._visiting(identity, "image", Job(_ticket(scope, "image", url), deadline)) as visit:
            return await PlainSession(visit, identity).image(identity.url)

    @asynccontextmanager
    async def _visiting(self, identity: Identity, method: str, job: Job) -> AsyncIterator[Visit]:
        started = time.monotonic()
        async with aclosing(Visit(self._web, job)) as visit:
            try:
                yield visit
            except PageError as error:
                code = error.failure.code
                if code == "blocked":
                    metrics.BLOCKS.labels(error.vendor or "other").inc()
                    visit.back_off("it answered with a block page")
                _count(method, code, started)
                log.info("fetch_failed", host=host_of(identity.url), method=method, code=code)
                raise PageError(code, identity.redactor_with_tokens().text(str(error)), vendor=error.vendor) from None
        _count(method, "ok", started)

    async def _rendered(self, visit: Visit, identity: Identity, team: str, *, screenshot: bool) -> list[Snapshot]:
        pool, steps = self._browser_pool(), identity.request.steps
        plan, render = (
            Plan(identity.url, range(len(steps)), screenshot=screenshot),
            partial(pool.render, visit, identity),
        )
        async with pool.places:
            await visit.admit(identity.url)  # a job that must wait costs no context
            if any(step.action == "fill" for step in steps):
                return await SignedInReader(self._sign_ins, team, identity, plan, render).read()
            return (await render(plan)).result()

    def _browser_pool(self) -> "BrowserPool":
        if self._browsers is None:
            executable = find_chromium(self._web.settings.browser)
            from pagewarden_fetcher.browser.pool import BrowserPool  # Playwright is slow to load

            self._browsers = BrowserPool(executable, self._web.settings)
            self._closing.push_async_callback(self._browsers.aclose)
        return self._browsers

    async def _expire(self) -> None:
        await self._web.turns.expire()
        await self._web.robots.expire()
        await self.stored.expire()


def _ticket(scope: Scope, method: str, url: str) -> str:
    return digest(scope.team, scope.watch or "", method, url)


def _count(method: str, outcome: str, started: float) -> None:
    metrics.FETCHES.labels(method, outcome).inc()
    metrics.FETCH_SECONDS.labels(method).observe(time.monotonic() - started)
