"""How many pages one `extract` stream can carry: each is published, confirmed, pulled and acknowledged."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from itertools import cycle, islice
from pathlib import Path
from statistics import mean
from typing import Any

import nats
import zstandard
from nats.js.errors import APIError

from benchmarks.speed.meter import cpu_seconds
from pagewarden.platform.bus.jetstream import MESSAGE_ID, JetStream, server_version
from pagewarden.platform.bus.streams import QUEUES, declare
from pagewarden.platform.settings import SystemSettings
from tests.support.servers import free_port, local_nats
from tests.support.waiting import until

_PAGES = 5000
_AT_ONCE = 50
_LARGEST = 256 * 1024  # larger ones go through the object store


async def capacity(folder: Path, pages: Sequence[bytes], replicas: int) -> dict[str, Any]:
    """The client and the nodes share this machine, so the busiest node's CPU says more than the rate does."""
    packed = [zstandard.compress(page, 1) for page in pages]
    bodies, queue = [body for body in packed if len(body) <= _LARGEST], QUEUES["extract"]
    routes = [f"nats://127.0.0.1:{free_port()}" for _ in range(replicas)]
    with ExitStack() as running:
        nodes = []
        for number, route in enumerate(routes):
            cluster = ("--name", number, "--cluster", route, "--cluster_name", "bench", "--routes", ",".join(routes))
            nodes.append(running.enter_context(local_nats(folder / str(number), *(cluster if replicas > 1 else ()))))
        async with await nats.connect(nodes[0].url) as client:
            jetstream = JetStream(client, timeout=10)

            async def is_declared() -> bool:
                with suppress(APIError, nats.errors.Error):  # the cluster has no leader yet
                    await declare(jetstream, SystemSettings(stream_replicas=replicas), server_version(client))
                    return True
                return False

            await until(is_declared, 120)
            pulls = await jetstream.pull_subscribe_bind(queue.consumer, queue.stream)
            numbered, pids = enumerate(cycle(bodies)), [node.running.pid for node in nodes]
            before, started = [cpu_seconds(pid) for pid in pids], time.monotonic()
            for _ in range(_PAGES // _AT_ONCE):
                batch = islice(numbered, _AT_ONCE)
                await asyncio.gather(*(jetstream.publish(queue.subject, b, {MESSAGE_ID: str(n)}) for n, b in batch))
                for _ in range(_AT_ONCE):
                    await (await pulls.fetch(1, timeout=30))[0].ack()
            seconds = time.monotonic() - started
            busiest = max(cpu_seconds(pid) - used for pid, used in zip(pids, before, strict=True))
    return {
        "mean_kB": round(mean(map(len, bodies)) / 1000),
        "share_too_large_for_the_stream": round(1 - len(bodies) / len(packed), 2),
        "per_second": round(_PAGES / seconds),
        "per_cpu_second_of_the_busiest_node": round(_PAGES / busiest),
    }
