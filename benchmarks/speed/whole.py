"""Whole checks through the running system: every service, the bus and the store."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import orjson
from nats.aio.msg import Msg
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.speed.meter import cpu_seconds
from benchmarks.speed.sites import Sites
from tests.support.servers import Process, local_nats
from tests.support.system import System, get, joined

_STEPS = ("pagewarden_unchanged_pages_total", "pagewarden_readings_total")


@dataclass
class Running:
    system: System
    bus: Process
    sites: Sites
    checks: Counter[str] = field(default_factory=Counter)
    reliable: int = 0

    @property
    def pids(self) -> list[int]:
        return [process.running.pid for process in (self.bus, *self.system.processes)]

    async def note(self, message: Msg) -> None:
        event = orjson.loads(message.data)
        self.sites.checked(event["watch"])
        self.checks[event["watch"]] += 1
        self.reliable += event["result"]["reliable"]

    async def until_checked(self, total: int) -> None:
        while self.checks.total() < total:
            await asyncio.sleep(0.02)

    async def measure(self, rounds: int) -> dict[str, Any]:
        """After two rounds to warm up."""
        watches = len(self.checks)
        await self.until_checked(self.checks.total() + 2 * watches)
        steps, checks, reliable = self.counts(*_STEPS), self.checks.total(), self.reliable
        cpu, clock = cpu_seconds(*self.pids), time.monotonic()
        await self.until_checked(checks + rounds * watches)
        done, cpu, clock = self.checks.total() - checks, cpu_seconds(*self.pids) - cpu, time.monotonic() - clock
        steps = self.counts(*_STEPS) - steps
        return {
            "per_cpu_second": round(done / cpu, 1),
            "per_second": round(done / clock, 1),
            "share_reliable": round((self.reliable - reliable) / done, 2),
            "share_settled_by": {step: round(count / steps.total(), 2) for step, count in steps.most_common()},
        }

    def counts(self, *names: str) -> Counter[str]:
        """These counters of all the processes together, by the values of their labels."""
        counts = Counter[str]()
        for process in self.system.processes:
            for family in text_string_to_metric_families(get(process, "/metrics")[1]):
                counts.update({" ".join(s.labels.values()): int(s.value) for s in family.samples if s.name in names})
        return counts


@asynccontextmanager
async def running(
    folder: Path, sites: Sites, services: Sequence[str] = (), every: str = "200ms", **settings: object
) -> AsyncIterator[Running]:
    """Watches that fall due again almost at once, in `up` unless `services` are named. Each has been checked."""
    folder.mkdir(parents=True)
    with (
        local_nats(folder / "bus") as bus,
        System(folder, nats_url=bus.url, min_interval="0s", **settings) as system,
    ):
        system.env |= sites.env
        system.start_each(services) if services else system.start("up")
        run = Running(system, bus, sites)
        async with joined(bus.url) as team:
            await team.client.subscribe("pagewarden.event.bench.*.checked", cb=run.note)
            team.name = "bench"
            for name, url in sites.urls.items():
                await team.publish("put", {"id": name, "url": url, "every": every, **sites.watch})
            while len(run.checks) < len(sites.urls):
                await asyncio.sleep(0.05)
            yield run
