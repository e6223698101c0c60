"""What the services send each other. A check is a chain of these, from a FetchJob to a Result."""

import time
from operator import not_
from typing import Literal, Self

from pydantic import BaseModel, Field

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.reading import Reading, RepairNote
from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.contracts.snapshot import FetchMethod, Snapshot, Validators
from pagewarden.contracts.summary import Summary
from pagewarden.contracts.wire import Blob
from pagewarden.digests import digest
from pagewarden.errors import PageError

Pool = Literal["http", "browser"]
# Why a page is being fetched. All but the first are ways back, for a check that has already been read once.
Reason = Literal["check", "render", "probe", "confirm", "refetch", "screenshot", "image"]
ErrandReason = Literal["screenshot", "image"]
QueueName = Literal["fetch", "render", "extract", "repair", "consult", "results", "finished"]

_WAY_BACK_WAIT = 120.0
_ERRAND_WAIT = 30.0
# A memo is in the watch's record and in most messages of each check. A longer digest is left to the extractor.
_LONGEST_PAGE_DIGEST = 16_000


class Message(BaseModel, frozen=True):
    version: Literal[1] = 1

    @property
    def queue(self) -> QueueName:
        raise NotImplementedError

    @property
    def identity(self) -> str:
        """The same for a repeat of this message, so that the bus can drop it."""
        raise NotImplementedError

    @property
    def for_team(self) -> str:
        raise NotImplementedError


class Ticket(BaseModel, frozen=True):
    """Where a check stands among its watch's checks."""

    watch: str
    incarnation: str = Field(description="New whenever the watch is created, so after a deletion too")
    turn: int = Field(description="Counts the watch's checks, across edits and deletions")
    asked: int = Field(description="How many times a check had been asked for when this one left")
    accepted: int = Field(0, description="What that count was when the watch's page was last accepted as it is")
    revision: int
    due: float
    lease_until: float = Field(description="When the scheduler will send this check again")
    has_children: bool = Field(False, exclude_if=not_, description="The watch has `for_each`")


class Memo(BaseModel, frozen=True):
    """What lets the next check see that the page has not changed since it was last read in full."""

    body_digest: str
    validators: Validators | None
    recipe: str | None
    read_at: float
    engine: str = Field("", description="The version of the engine that read it")
    page: str | None = Field(None, description="A PageDigest as JSON, which only the fetcher needs to decode")


class Sighting(BaseModel, frozen=True):
    """A reading, with how the page was come by."""

    reading: Reading
    method: FetchMethod
    url: str
    at: float
    memo: Memo | None = None
    has_more: bool = Field(False, description="The list goes on past `max_pages`")

    def without_repairs(self) -> Self:
        """For a check that has taken note of them already."""
        return self.model_copy(update={"reading": self.reading.model_copy(update={"repairs": []})})


class Check(BaseModel, frozen=True):
    id: str
    scope: Scope
    request: ReadRequest
    started: float
    deadline: float = Field(description="By when the first fetch must begin")
    wanted: list[str] = Field([], description="The fields that alerts rest on")
    ticket: Ticket | None = Field(None, description="Unset for a single read")
    reply: str | None = Field(None, description="The inbox that waits for a single read")
    observed: bool = Field(False, description="Someone is looking on: report its phases, and keep its page a while")
    reason: Reason = "check"
    earlier: Sighting | None = Field(None, description="What was read before the way back was taken")
    repairs: list[RepairNote] = Field([], description="Made before the way back was taken")
    hops: int = 0
    model: Literal["waits", "heard"] | None = Field(None, description="A model follows the browser, or has had its say")

    def again(self, reason: Reason, earlier: Sighting | None) -> Self:
        """The same check, sent back for another fetch."""
        return self.model_copy(
            update={
                "reason": reason,
                "earlier": earlier and earlier.without_repairs(),
                "repairs": self.repairs + (earlier.reading.repairs if earlier else []),
                "hops": self.hops + 1,
                "deadline": max(self.deadline, time.time() + _WAY_BACK_WAIT),
            }
        )


class CheckMessage(Message, frozen=True):
    check: Check

    @property
    def identity(self) -> str:
        return f"{self.check.id}.{self.check.hops}.{type(self).__name__}"

    @property
    def for_team(self) -> str:
        return self.check.scope.team


class FetchJob(CheckMessage, frozen=True):
    pool: Pool
    memo: Memo | None = None
    errand: "Errand | None" = None
    fresh_since: float | None = Field(None, description="A fetch begun since then will do. Unset: `check.started`")
    is_shared: bool = Field(False, description="Other watches of its address fell due with it")

    @classmethod
    def first(cls, check: Check, usual: Pool = "http", memo: Memo | None = None) -> Self:
        """The job that opens a check: in the pool that the request names, or else the one that its site needs."""
        request = check.request
        pool: Pool = "browser" if request.steps or request.fetch == "browser" else usual
        return cls(check=check, pool=pool if request.may_render else "http", memo=memo)

    @classmethod
    def restart(cls, check: Check) -> Self:
        """The job that begins a check anew, when what it had fetched is lost."""
        return cls.first(check.again("check", None).model_copy(update={"model": None}))

    @property
    def queue(self) -> QueueName:
        return "fetch" if self.pool == "http" else "render"


class Fetched(CheckMessage, frozen=True):
    snapshots: list[Snapshot] = Field(min_length=1)
    at: float
    body_digest: str | None = Field(None, description="Set when the next check could be spared an identical page")

    def sighting(self, reading: Reading) -> Sighting:
        first, memo = self.snapshots[0], None
        if self.body_digest and reading.reliable:
            memo = Memo(
                body_digest=self.body_digest,
                validators=first.validators,
                recipe=reading.recipe,
                read_at=self.at,
                engine=engine_version(),
                page=reading.page_digest if len(reading.page_digest or "") <= _LONGEST_PAGE_DIGEST else None,
            )
        has_more = self.snapshots[-1].has_more
        return Sighting(reading=reading, method=first.method, url=first.url, at=self.at, memo=memo, has_more=has_more)


class ExtractJob(Fetched, frozen=True):
    differs_from: str | None = Field(None, description="A page digest with which the fetcher has compared it already")

    @property
    def queue(self) -> QueueName:
        return "extract"


class RepairJob(Fetched, frozen=True):
    type: Literal["repair"] = "repair"

    @property
    def queue(self) -> QueueName:
        return "repair"


class Picture(BaseModel, frozen=True):
    media_type: str
    data: Blob = Field(repr=False)


class ConsultJob(Fetched, frozen=True):
    """A page on which a model may settle what nothing else could."""

    reading: Reading = Field(description="What stands if no model adds to it")
    until: float | None = Field(None, description="When its time with models ends; set as that begins")
    pictures: dict[ErrandReason, Picture | None] = Field({}, description="None for one that could not be had")

    @property
    def queue(self) -> QueueName:
        return "consult"

    def errand(self, reason: ErrandReason, url: str) -> FetchJob:
        """The way back for a picture. This job travels along, and returns whatever happens."""
        check = self.check.again(reason, None).model_copy(update={"deadline": time.time() + _ERRAND_WAIT})
        pool: Pool = "browser" if reason == "screenshot" else "http"
        return FetchJob(check=check, pool=pool, errand=Errand(reason=reason, url=url, waiting=self))


class Errand(BaseModel, frozen=True):
    reason: ErrandReason
    url: str
    waiting: ConsultJob

    def done(self, picture: Picture | None) -> ConsultJob:
        job = self.waiting
        check = job.check.model_copy(update={"hops": job.check.hops + 1})
        return job.model_copy(update={"check": check, "pictures": job.pictures | {self.reason: picture}})


FetchJob.model_rebuild()


class Result(CheckMessage, frozen=True):
    type: Literal["result"] = "result"
    sighting: Sighting | None = Field(description="Unset when the page is as the job's memo remembers it")
    memo: Memo | None = Field(None, description="If so, the memo with the bytes and validators that the page has now")
    next_pool: Pool
    retry: bool = Field(False, description="It failed for want of room on the bus, so the next check comes soon")

    @classmethod
    def failed(cls, check: Check, error: PageError, method: FetchMethod) -> Self:
        reading = Reading(entity=check.request.kind, error=error.failure, vendor=error.vendor)
        sighting = Sighting(reading=reading, method=method, url=check.request.url, at=time.time())
        # A site whose browser visit failed gets plain HTTP first again, which leads back to the browser if need be.
        return cls(check=check, sighting=sighting, next_pool="http")

    @property
    def queue(self) -> QueueName:
        return "results"


class Comparison(CheckMessage, frozen=True):
    """A page was read both ways. The repairer remembers what that showed, and ends the check."""

    type: Literal["comparison"] = "comparison"
    plain: Sighting
    rendered: Sighting

    @property
    def queue(self) -> QueueName:
        return "repair"


class Finished(Message, frozen=True):
    """A check's result is recorded, so the watch's next check may leave."""

    team: str
    ticket: Ticket
    started: float
    next_pool: Pool = "http"
    memo: Memo | None = None
    recheck_at: float | None = Field(None, description="An alert is waiting, so look again by then")
    summary: Summary | None = Field(None, description="Unset: the scheduler must read it from the watch's state")
    listing: str | None = Field(None, description="For `for_each`, the version of the list, if this check read it")
    is_gone: bool = Field(False, description="The site says that the page does not exist")

    @property
    def queue(self) -> QueueName:
        return "finished"

    @property
    def identity(self) -> str:
        return digest(self.team, self.ticket.model_dump_json())

    @property
    def for_team(self) -> str:
        return self.team


class Deleted(Message, frozen=True):
    """A watch is gone: what is known from its checks can go too."""

    type: Literal["deleted"] = "deleted"
    team: str
    watch: str
    incarnation: str

    @property
    def queue(self) -> QueueName:
        return "results"

    @property
    def identity(self) -> str:
        return digest(self.team, self.watch, self.incarnation)

    @property
    def for_team(self) -> str:
        return self.team
