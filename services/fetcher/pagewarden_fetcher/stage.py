"""The fetcher's step in a check."""

import asyncio
import time
from functools import partial

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.messages import (
    Check,
    Comparison,
    ConsultJob,
    Errand,
    ExtractJob,
    FetchJob,
    Memo,
    Picture,
    Result,
)
from pagewarden.contracts.page_digest import PageDigest
from pagewarden.contracts.snapshot import Snapshot, Validators
from pagewarden.digests import digest
from pagewarden.errors import PageError
from pagewarden.markup.normalise import is_unchanged
from pagewarden_fetcher import metrics
from pagewarden_fetcher.fetcher import Fetcher
from pagewarden_fetcher.sharing import SharedFetches, fresh_since, share_key

_NOT_MODIFIED = 304


class FetchStage:
    def __init__(self, fetcher: Fetcher) -> None:
        self._fetcher = fetcher
        self._shared = SharedFetches()

    async def handle(self, job: FetchJob) -> ExtractJob | Result | Comparison | ConsultJob | FetchJob:
        check, memo = job.check, job.memo
        if job.errand:
            return job.errand.done(await self._picture(check, job.errand))
        try:
            snapshots = await self._pages(job)
        except PageError as error:
            return _after_failure(job, error)
        first = snapshots[0]
        # A list's first page says nothing about its later ones, nor a shell about what it renders.
        comparable = job.pool == "http" and check.request.max_pages == 1
        body_digest = digest(first.url, first.content_type or "", first.framed or first.body) if comparable else None
        if memo and first.status == _NOT_MODIFIED:
            metrics.UNCHANGED.labels("not_modified").inc()
            return Result(check=check, sighting=None, next_pool=job.pool)
        known = _known_digest(memo) if memo and comparable else None
        if memo and (by := await _unchanged_by(first, body_digest == memo.body_digest, known)):
            metrics.UNCHANGED.labels(by).inc()
            memo = memo.model_copy(update={"body_digest": body_digest, "validators": first.validators})
            return Result(check=check, sighting=None, memo=memo, next_pool=job.pool)
        compared = known.digest if known else None
        return ExtractJob(
            check=check, snapshots=snapshots, at=time.time(), body_digest=body_digest, differs_from=compared
        )

    async def _pages(self, job: FetchJob) -> list[Snapshot]:
        """A whole page serves all jobs of its address, but "not modified" only those that would have asked the same."""
        key, own = share_key(job), job.memo.validators if job.memo else None
        pages = await self._fetch(job, key, own)
        if key and pages[0].status == _NOT_MODIFIED and _condition(pages[0].validators) != _condition(own):
            return await self._fetch(job, digest(key, "whole"), None)
        return pages

    async def _fetch(self, job: FetchJob, key: str | None, validators: Validators | None) -> list[Snapshot]:
        check = job.check
        load = partial(
            self._fetcher.fetch,
            check.request,
            check.scope,
            method=job.pool,
            deadline=check.deadline,
            validators=validators,
            ticket=key,
        )
        if key is None:
            return await load()
        in_this_process = partial(self._shared.fetch, key, since := fresh_since(job), load)
        return await (self._fetcher.stored.fetch(key, since, in_this_process) if job.is_shared else in_this_process())

    async def _picture(self, check: Check, errand: Errand) -> Picture | None:
        try:
            if errand.reason == "image":
                media_type, data = await self._fetcher.fetch_image(errand.url, check.scope, deadline=check.deadline)
                return Picture(media_type=media_type, data=data)
            request = check.request.model_copy(update={"max_pages": 1})
            pages = await self._fetcher.fetch(
                request, check.scope, method="browser", deadline=check.deadline, screenshot=True
            )
        except PageError:
            return None
        return Picture(media_type="image/jpeg", data=pages[0].screenshot) if pages[0].screenshot else None


def _condition(validators: Validators | None) -> str | None:
    """The one that a request sends."""
    return (validators.etag or validators.last_modified) if validators else None


def _known_digest(memo: Memo) -> PageDigest | None:
    """Only the engine that made a digest knows what it leaves out. In a rolling upgrade, this one may be another."""
    return PageDigest.model_validate_json(memo.page) if memo.page and memo.engine == engine_version() else None


async def _unchanged_by(page: Snapshot, has_same_bytes: bool, known: PageDigest | None) -> str | None:
    """What shows that the last reading stands. The second test is the one by which the extractor uses its cache."""
    if has_same_bytes:
        return "same_bytes"
    is_same = known is not None and await asyncio.to_thread(is_unchanged, page, known)
    return "same_but_tokens" if is_same else None


def _after_failure(job: FetchJob, error: PageError) -> Result | Comparison | FetchJob:
    """A failed second look does not spoil a good first one."""
    check, earlier = job.check, job.check.earlier
    failed = Result.failed(check, error, job.pool)
    if earlier and failed.sighting and check.reason == "probe":
        return Comparison(check=check, plain=failed.sighting, rendered=earlier)
    if earlier and check.reason == "render" and check.model == "waits":
        # The model is still to see the plain page, which was not kept.
        return FetchJob(check=check.again("refetch", earlier), pool="http")
    # An outage stays one, though no browser could have a second look at it.
    is_telling = earlier and (earlier.reading.error is None or earlier.reading.error.code == "unavailable")
    if earlier and check.reason in ("render", "refetch") and is_telling:
        return Result(check=check, sighting=earlier.model_copy(update={"memo": None}), next_pool="http")
    return failed
