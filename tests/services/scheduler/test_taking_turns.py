"""Teams take turns in the request stream and among the watches that are due. Each keeps its own order."""

import asyncio
import json
import time
from contextlib import AsyncExitStack

import pytest

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.messages import Memo
from pagewarden.errors import NoRoomError
from pagewarden.platform.bus import middleware
from pagewarden.platform.bus.runtime import Runtime
from pagewarden.platform.settings import Settings, SystemSettings
from pagewarden.platform.store import Collection, Row
from pagewarden.records.recipe import Recipe
from pagewarden_scheduler import intake, selections, service
from pagewarden_scheduler.dispatch import Dispatcher
from pagewarden_scheduler.lead import Lead, Term
from tests.services.scheduler.fleet import Fleet
from tests.support.servers import nats_url
from tests.support.waiting import until

REQUESTS = "PAGEWARDEN_REQUESTS"


class Scheduler:
    """Not started until a test has published what is to wait for it."""

    def __init__(self, runtime):
        self.runtime, self.jetstream, self.events = runtime, runtime.publisher.jetstream, []

    async def note(self, message):
        self.events.append(json.loads(message.data))

    async def publish(self, team, verb, headers=None, **body):
        return await self.jetstream.publish(f"pagewarden.request.{team}.{verb}", json.dumps(body).encode(), headers)

    async def put(self, team, *names):
        for name in names:
            await self.publish(team, "put", id=name, url=f"https://shop.example/{name}", paused=True)

    async def run(self):
        """Until no request waits. Gives the watches of the answers, in order."""

        async def is_done():
            return not (await self.jetstream.stream_info(REQUESTS)).state.messages

        await self.runtime.start()
        await until(is_done)
        consumer = await self.jetstream.consumer_info(REQUESTS, "scheduler")
        assert consumer.num_pending == 0
        return [event["watch"] for event in self.events]


@pytest.fixture
async def scheduler(tmp_path, store):
    with nats_url(tmp_path / "bus") as url:
        async with AsyncExitStack() as resources:
            runtime = Runtime(SystemSettings(nats_url=url), store, resources)
            await runtime.connect("test")
            resources.push_async_callback(runtime.drain)
            await service.install(runtime, Settings())
            scheduler = Scheduler(runtime)
            await runtime.publisher.client.subscribe("pagewarden.event.>", cb=scheduler.note)
            yield scheduler


async def test_teams_take_turns_and_each_keeps_its_own_order(scheduler):
    await scheduler.put("a", *(f"a{n}" for n in range(6)))
    await scheduler.put("b", "b0")
    await scheduler.publish("b", "delete", id="b0")
    await scheduler.put("b", "b1")
    await scheduler.put("c", "c0")
    assert await scheduler.run() == ["b0", "c0", "a0", "b0", "a1", "b1", "a2", "a3", "a4", "a5"]
    assert [event["effect"] for event in scheduler.events if event["team"] == "b"] == ["created", "deleted", "created"]


async def test_a_selection_lets_other_teams_through_between_its_batches(scheduler, store, monkeypatch):
    monkeypatch.setattr(selections, "_BATCH", 1)
    fleet = Fleet(store)
    for name in ("a0", "a1", "a2", "a3", "b0", "b1"):
        await fleet.request("put", name[0], id=name, url="https://shop.example/", paused=True)
    for team in "ab":
        await scheduler.publish(team, "delete", select={"all": True})
    await scheduler.put("b", "b2")
    assert await scheduler.run() == ["b0", "a0", "b1", "_", "a1", "b2", "a2", "a3", "_"]
    assert [event["selected"] for event in scheduler.events if event["watch"] == "_"] == [2, 4]


async def test_a_request_that_fails_out_of_turn_is_not_lost_or_overtaken_or_blamed_on_another(scheduler, monkeypatch):
    monkeypatch.setattr(middleware, "RETRY_DELAYS", (0.01,))
    checked = intake.checked_watch
    monkeypatch.setattr(intake, "checked_watch", lambda body, *more: 1 / (body["id"] != "b0") and checked(body, *more))
    await scheduler.put("a", "a0", "a1")
    await scheduler.put("b", "b0", "b1")
    assert await scheduler.run() == ["a0", "a1", "b0", "b1"]
    assert [event["type"] for event in scheduler.events] == ["accepted", "accepted", "rejected", "accepted"]


async def test_a_request_has_the_same_revision_in_turn_and_out_of_it(scheduler):
    for number in range(30):
        await scheduler.publish("a", "check", {"Nats-Msg-Id": f"é {number}"}, id="w")
    peeked = [await scheduler.jetstream.peek(REQUESTS, "pagewarden.request.a.>", n + 1) for n in range(30)]
    consumer = await scheduler.jetstream.pull_subscribe_bind("scheduler", REQUESTS)
    for early in peeked:
        [raw] = await consumer.fetch(1)
        assert (intake._Request.of(early), early.headers) == (intake._Request.of(raw), raw.headers)
        await raw.ack_sync()


async def test_a_message_id_drops_only_the_repeats_of_its_own_team(scheduler):
    async def is_stored(team, name):
        return not (await scheduler.publish(team, "check", {"Nats-Msg-Id": "same"}, id=name)).duplicate

    for name in ("a0", "a1", "b0", "b1"):
        await until(lambda name=name: is_stored(name[0], name), 10)  # the bus itself remembers an id for a moment
    assert sorted(await scheduler.run()) == ["a0", "b0"]


@pytest.mark.parametrize("has_room", [True, False])
async def test_a_due_watch_is_sent_in_the_first_batch_whatever_another_team_has_due(store, monkeypatch, has_room):
    monkeypatch.setattr("pagewarden_scheduler.dispatch._BATCH", 3)
    fleet, sent = Fleet(store), []
    for name in (*(f"a{n}" for n in range(9)), "b"):
        await fleet.request("put", name[0], id=name, url="https://shop.example/")

    async def send(job, **_):
        await asyncio.sleep(0)
        if job.check.scope.team == "a" and not has_room:
            raise NoRoomError("PAGEWARDEN_FETCH")
        sent.append(job.check.scope.watch)

    fleet.send = send
    await Dispatcher(store, fleet, SystemSettings()).dispatch_due()
    assert sent == (["b", "a0", "a1", "a2"] if has_room else ["b"])


async def test_a_request_that_arrives_during_a_flood_does_not_wait_for_its_end(scheduler, monkeypatch):
    monkeypatch.setattr("pagewarden_scheduler.ordering._LOOK_EVERY", 0)
    handle = intake.Intake.handle

    async def handle_and_interrupt(self, raw, between_batches):
        await handle(self, raw, between_batches)
        if name := {"a2": "b0", "a10": "b1"}.get(json.loads(raw.data)["id"]):
            await scheduler.put("b", name)

    monkeypatch.setattr(intake.Intake, "handle", handle_and_interrupt)
    await scheduler.put("a", *(f"a{n}" for n in range(30)))
    order = await scheduler.run()
    assert order.index("b0") < order.index("a10")
    assert order.index("b1") < order.index("a20")


@pytest.mark.parametrize("later_by", [0, 1], ids=["damaged", "of a later release"])
async def test_a_recipe_that_cannot_be_opened_holds_up_no_watch(store, later_by):
    fleet, sent = Fleet(store), []
    for team in ("acme", "other"):
        await fleet.request("put", team, id="w", url="https://shop.example/")
    await store.put(Recipe.collection, Row("acme/r", 1, Recipe.format() + later_by, None, "{}"))
    memo = Memo(body_digest="", validators=None, recipe="acme/r@1.1", read_at=time.time(), engine=engine_version())
    await fleet.amend("w", memo=memo)

    async def send(job, **_):
        sent.append((job.check.scope.team, job.memo))

    fleet.send = send
    await Dispatcher(store, fleet, SystemSettings()).dispatch_due()
    assert dict(sent) == {"acme": None, "other": None}


async def test_a_second_scheduler_sends_only_what_was_asked_of_it_or_what_the_first_has_left(store):
    fleet, sent = Fleet(store), []

    async def send(job, **_):
        sent.append(job.check.scope.watch)

    fleet.send = send
    first, second = (Dispatcher(store, fleet, SystemSettings()) for _ in range(2))
    second.run_soon = lambda: None
    await first.dispatch_due()
    for name, seconds_ago in (("just-due", 0), ("overdue", 10)):
        await fleet.put(name)
        await fleet.amend(name, next_at=time.time() - seconds_ago)
    await second.dispatch_due()
    assert sent == ["overdue"]
    second.wake()
    await second.dispatch_due()
    assert sent == ["overdue", "just-due"]


async def test_a_scheduler_takes_the_lead_that_another_has_let_run_out(store):
    assert [await Lead(store).is_ours() for _ in range(2)] == [True, False]
    await Collection(store, Term).put("dispatch", Term(holder="killed", until=time.time() - 1))
    assert await Lead(store).is_ours()
