"""Where a check goes once a page has been read: to its end, to the browser, to a model, or to a plain probe."""

import asyncio
import time

from pagewarden.checking.llm_policy import LlmPolicy, OpenFields
from pagewarden.checking.shells import has_little_text, is_shell, may_render_more
from pagewarden.checking.strategy import Strategy, lacks_wanted, strategy_key, wanted_fields
from pagewarden.contracts.messages import Check, Comparison, ConsultJob, Fetched, FetchJob, Result, Sighting
from pagewarden.contracts.reading import Reading
from pagewarden.errors import Failure
from pagewarden.extraction.documents.page import Page
from pagewarden.platform.settings import Settings
from pagewarden.platform.store import Collection, Store

Routed = Result | FetchJob | Comparison | ConsultJob

_IN_ANY_SHELL = {"product_name", "title"}
_SHELL = Failure(
    code="needs_browser",
    message="the page is empty until its scripts run, and it was not read in a browser",
)


class Router:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._policy = LlmPolicy(store, settings.model)
        self._strategies = Collection(store, Strategy)
        self._probe_interval = settings.system.probe_interval.total_seconds()
        self.has_browser = (settings.fetch.browser or "").lower() != "off"

    async def route(self, job: Fetched, page: Page, reading: Reading) -> Routed:
        check, rendered = job.check, job.snapshots[0].method == "browser"
        is_auto = check.request.fetch == "auto" and check.request.may_render
        can_render = self.has_browser and is_auto and job.snapshots[0].method == "http"
        may_be_shell = not rendered and _may_be_a_shell(check, reading, can_render=can_render)
        if may_be_shell and await asyncio.to_thread(lambda: has_little_text(page.tree)):
            if await asyncio.to_thread(is_shell, page.tree):
                reading = Reading(entity=check.request.kind, error=_SHELL, trace=reading.trace)
            # Another script could make a shell of it, and the fetcher's comparison would not see that.
            reading = reading.model_copy(update={"page_digest": None})
        sighting = job.sighting(reading)
        if check.earlier and check.reason == "probe":
            return Comparison(check=check, plain=sighting, rendered=check.earlier)
        free_to_choose = is_auto and not check.request.steps and sighting.method != "file"
        may_switch = check.reason == "check" and free_to_choose
        questions = await self._policy.open_questions(check, page, reading)
        needs_model = await self._needs_model(check, questions)
        if may_switch and not rendered and not check.model and await self._browser_may_help(check, page, reading):
            waiting = check.model_copy(update={"model": "waits" if needs_model else None})
            return FetchJob(check=waiting.again("render", sighting), pool="browser")
        if needs_model:
            return ConsultJob(
                check=check, snapshots=job.snapshots, at=job.at, body_digest=job.body_digest, reading=reading
            )
        if check.earlier and check.reason == "render":
            if any(note.tokens for note in reading.repairs):
                # What a model found in the rendered page may be in the plain one too.
                return FetchJob(check=check.again("probe", sighting), pool="http")
            return Comparison(check=check, plain=check.earlier, rendered=sighting)
        if may_switch and rendered and await self._probe_is_due(check, sighting):
            return FetchJob(check=check.again("probe", sighting), pool="http")
        if lacks_wanted(check, reading) or questions.unsettled:
            # The same bytes may render a value tomorrow, or find a model at hand, so they must be looked at again.
            sighting = sighting.model_copy(update={"memo": None})
        return Result(check=check, sighting=sighting, next_pool="browser" if rendered else "http")

    async def _needs_model(self, check: Check, questions: OpenFields) -> bool:
        """A second fetch that confirms an alert verifies with the recipe alone."""
        return check.reason != "confirm" and check.model != "heard" and bool(await self._policy.due(check, questions))

    async def _fresh_strategy(self, check: Check) -> Strategy | None:
        strategy = await self._strategies.get(strategy_key(check))
        return strategy if strategy and time.time() - strategy.decided_at < self._probe_interval else None

    async def _probe_is_due(self, check: Check, sighting: Sighting) -> bool:
        if sighting.reading.error:
            return False
        strategy = await self._fresh_strategy(check)
        return strategy is None or strategy.pool == "http"

    async def _browser_may_help(self, check: Check, page: Page, reading: Reading) -> bool:
        if not self.has_browser or not lacks_wanted(check, reading):
            return False
        if not await asyncio.to_thread(lambda: may_render_more(page.tree)):
            return False
        strategy = await self._fresh_strategy(check)
        return reading.error is not None or strategy is None or not strategy.spares_browser(check.request.url)


def _may_be_a_shell(check: Check, reading: Reading, *, can_render: bool) -> bool:
    """Whether the page gave none of the wanted values. A shell whose embedded state gave them needs no browser."""
    if reading.error:
        return lacks_wanted(check, reading) and (check.request.kind != "page" or can_render)
    if reading.entity == "page" and not check.request.fields:
        # A shell has some text too, but not the text that was meant.
        return check.request.kind is None or can_render
    wanted = wanted_fields(check, reading)
    telling = (wanted - _IN_ANY_SHELL or wanted) | {"in_stock"}
    return all(reading.values.get(name) is None for name in telling)
