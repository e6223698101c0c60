"""Whole checks through the running system: every service, the bus and the store."""

import asyncio
import time
from collections import Counter
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

import orjson
from nats.aio.msg import Msg

from benchmarks.speed.meter import cpu_seconds
from tests.support.servers import Process, local_nats
from tests.support.system import System, get, joined

_ALERTS = [{"name": "moved", "when": {"field": "price", "op": "changed"}}]


@dataclass
class Running:
    system: System
    bus: Process
    checks: Counter[str] = field(default_factory=Counter)
    priced: int = 0

    @property
    def pids(self) -> list[int]:
        return [process.running.pid for process in (self.bus, *self.system.processes)]

    async def note(self, message: Msg) -> None:
        event = orjson.loads(message.data)
        self.checks[event["watch"]] += 1
        self.priced += event["result"].get("product", {}).get("price") is not None

    async def until_checked(self, total: int) -> None:
        while self.checks.total() < total:
            await asyncio.sleep(0.02)

    async def measure(self, rounds: int) -> dict[str, float]:
        """After two rounds to warm up."""
        watches = len(self.checks)
        await self.until_checked(self.checks.total() + 2 * watches)
        checks, priced, cpu, clock = self.checks.total(), self.priced, cpu_seconds(*self.pids), time.monotonic()
        await self.until_checked(checks + rounds * watches)
        done = self.checks.total() - checks
        return {
            "per_cpu_second": round(done / (cpu_seconds(*self.pids) - cpu), 1),
            "per_second": round(done / (time.monotonic() - clock), 1),
            "share_with_a_price": round((self.priced - priced) / done, 2),
        }

    def counter(self, name: str) -> float:
        lines = (line for process in self.system.processes for line in get(process, "/metrics")[1].splitlines())
        return sum(float(line.rpartition(" ")[2]) for line in lines if line.startswith(name))


@asynccontextmanager
async def running(
    folder: Path, urls: Mapping[str, str], services: Sequence[str] = (), every: str = "200ms", **settings: object
) -> AsyncIterator[Running]:
    """Watches that fall due again almost at once, in `up` unless `services` are named. Each has been checked."""
    folder.mkdir(parents=True)
    with (
        local_nats(folder / "bus") as bus,
        System(folder, nats_url=bus.url, min_interval="0s", **settings) as system,
    ):
        system.start_each(services) if services else system.start("up")
        run = Running(system, bus)
        async with joined(bus.url) as team:
            await team.client.subscribe("pagewarden.event.bench.*.checked", cb=run.note)
            team.name = "bench"
            for name, url in urls.items():
                await team.publish(
                    "put", {"id": name, "url": url, "kind": "product", "every": every, "alerts": _ALERTS}
                )
            while len(run.checks) < len(urls):
                await asyncio.sleep(0.05)
            yield run
