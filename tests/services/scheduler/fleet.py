"""A scheduler and a notifier on one store, called in turn, with no bus between them."""

import json
import time
from datetime import UTC, datetime, timedelta
from itertools import count
from types import SimpleNamespace

from pagewarden.contracts.messages import FetchJob, Result, Sighting
from pagewarden.contracts.queries import CountQuery, ListQuery
from pagewarden.errors import UnavailableError
from pagewarden.platform.settings import SystemSettings
from pagewarden.platform.store import Collection
from pagewarden.records.views import WatchViews
from pagewarden.records.watch import WatchRecord
from pagewarden_notifier.recorder import Recorder
from pagewarden_scheduler.dispatch import Dispatcher
from pagewarden_scheduler.intake import Intake
from pagewarden_scheduler.transitions import next_job


class Fleet:
    def __init__(self, store):
        self.store, self.views, self.records = store, WatchViews(store), Collection(store, WatchRecord)
        self.events, self.dies_after, self._sequence = [], None, count(1)
        self.intake = Intake(store, self, SystemSettings(), lambda: None)
        self._recorder = Recorder(store, self, SystemSettings(), lambda: None)
        self._dispatcher = Dispatcher(store, self, SystemSettings())
        self._dispatcher.run_soon = lambda: None

    async def emit(self, event):
        if self.dies_after == 0:
            raise UnavailableError("killed")
        self.dies_after = self.dies_after and self.dies_after - 1
        self.events.append(event)

    async def send(self, message):
        pass

    def message(self, verb, body, team="acme"):
        metadata = SimpleNamespace(sequence=SimpleNamespace(stream=next(self._sequence)), timestamp=datetime.now(UTC))
        subject = f"pagewarden.request.{team}.{verb}"
        return SimpleNamespace(subject=subject, data=json.dumps(body).encode(), headers=None, metadata=metadata)

    async def request(self, verb, team="acme", **body):
        await self.intake.handle(self.message(verb, body, team))
        return self.events[-1]

    async def put(self, name, *readings, **more):
        answer = await self.request("put", **{"id": name, "url": f"https://shop.example/{name}"} | more)
        assert answer.type == "accepted", answer
        for reading in readings:
            await self.check(name, reading)

    async def job(self, name):
        record = await self.records.get(f"acme/{name}")
        return next_job(record, record.watch, time.time(), timedelta(minutes=1))

    async def end(self, job, *looks):
        while isinstance(job, FetchJob):
            look = looks[-1] if job.check.hops else looks[0]
            seen = Sighting(reading=look, method="http", url=job.check.request.url, at=time.time())
            job = await self._recorder.handle(Result(check=job.check, sighting=seen, next_pool="http"))
        await self._dispatcher.finish(job)

    async def check(self, name, *looks):
        await self.end(await self.job(name), *looks)

    async def page(self, room=None, **query):
        return await self.views.page("acme", ListQuery(**query), room)

    async def ids(self, **query):
        return " ".join(status.id for status in (await self.page(**query)).watches)

    async def counts(self, **query):
        counts = await self.views.counts("acme", CountQuery(**query))
        return counts.total, counts.changed, {health: number for health, number in counts.health.items() if number}

    async def change(self, name):
        change = (await self.views.get("acme", name)).change
        return change and {field: (each.old, each.new) for field, each in change.fields.items()}

    async def amend(self, name, **changes):
        await self.records.update(f"acme/{name}", lambda old: old.model_copy(update=changes))
