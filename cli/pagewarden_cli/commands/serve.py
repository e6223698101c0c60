"""`pagewarden up`, `serve` and `bus-url`."""

import asyncio
import signal
from argparse import Namespace
from collections.abc import Sequence
from contextlib import AsyncExitStack, suppress
from importlib import import_module
from typing import Any

import structlog

from pagewarden.bus.connection import servers, where
from pagewarden.bus.runtime import Runtime
from pagewarden.errors import InvalidInputError
from pagewarden.heap import prepare_heap
from pagewarden.logs import configure_logs
from pagewarden.settings import SystemSettings
from pagewarden.store import open_store
from pagewarden.tokens import console_address, sign_in_link
from pagewarden_cli.arguments.running import SERVICES
from pagewarden_cli.local_bus import local_bus
from pagewarden_cli.probes import listening, probes

log = structlog.get_logger()


async def up(arguments: Namespace) -> None:
    await _run(SERVICES, arguments.port, {}, own_bus=True)


async def serve(arguments: Namespace) -> None:
    if arguments.pool and arguments.name != "fetcher":
        raise InvalidInputError("only the fetcher has pools", "--pool")
    await _run([arguments.name], arguments.port, {"pools": [arguments.pool]} if arguments.pool else {}, own_bus=False)


async def bus_url(_: Namespace) -> None:
    print(*servers(SystemSettings.from_env().model_copy(update={"nats_url": None})))


async def _run(names: Sequence[str], port: int, options: dict[str, Any], *, own_bus: bool) -> None:
    settings = SystemSettings.from_env()
    configure_logs(settings.log_level)
    async with AsyncExitStack() as resources:
        runtime = Runtime(settings, await resources.enter_async_context(open_store(settings)), resources)

        async def live() -> None:
            app = probes(runtime)
            bound = await resources.enter_async_context(listening(app, settings.listen, port))
            if own_bus and not settings.nats_url:
                await resources.enter_async_context(local_bus(settings))
            await runtime.connect("-".join(names))
            for name in names:
                await import_module(f"pagewarden_{name}.service").install(runtime, **options)
            resources.push_async_callback(runtime.drain)
            await runtime.start()
            prepare_heap()
            log.info("running", services=list(names), port=bound, bus=where(settings))
            if own_bus:
                link = await sign_in_link(runtime.store, console_address(settings, bound))
                print(f"\nPagewarden is running. Sign in, once and within the hour, at:\n\n    {link}\n", flush=True)
            await asyncio.Future()

        # A signal ends the wait for a missing bus as promptly as it ends a running service.
        life = asyncio.create_task(live())
        for signalled in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(signalled, life.cancel)
        with suppress(asyncio.CancelledError):
            await life
        log.info("draining")
    log.info("stopped")
