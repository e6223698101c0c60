"""Measures Pagewarden, and changedetection.io beside it, on a folder of saved product pages."""

import argparse
import asyncio
import json
import platform
import tempfile
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, get_args

import psutil

from benchmarks.speed import corpus, fleet, mongo, peer, reading, whole
from benchmarks.speed.meter import cpu_seconds, resident_mib
from tests.support.servers import program
from tests.support.shop import product
from tests.support.site import Site
from tests.support.system import SERVICES

Figures = AsyncIterator[tuple[str, Any]]

_SOAK_CHECKS = 50_000
_folders = count()


@dataclass(frozen=True)
class Bench:
    pages: list[corpus.SavedPage]
    shop: corpus.Shop
    scratch: Path
    peer_venv: Path

    def folder(self) -> Path:
        return self.scratch / str(next(_folders))


async def against_the_peer(bench: Bench) -> Figures:
    shop, programs = bench.shop, peer.installed(bench.peer_venv)
    async with peer.Peer(programs, bench.folder(), shop.urls) as other:
        theirs = await other.checks_per_cpu_second(rounds=1)
        easy = {name: shop.urls[name] for name in await other.easy_pages()}
    for shop.mode in get_args(corpus.Difference):
        async with whole.running(bench.folder(), shop.urls) as run:
            yield f"all {len(shop.urls)} pages, {shop.mode}", _beside(await run.measure(rounds=10), theirs)
    for shop.mode in get_args(corpus.Mode):
        async with peer.Peer(programs, bench.folder(), easy) as other:
            theirs = await other.checks_per_cpu_second(rounds=3 if shop.mode in get_args(corpus.Difference) else 15)
        async with whole.running(bench.folder(), easy) as run:
            yield f"the peer's {len(easy)} easy pages, {shop.mode}", _beside(await run.measure(rounds=25), theirs)
    shop.mode = "tokens"


def _beside(ours: dict[str, float], theirs: float) -> dict[str, float]:
    return ours | {"peer_per_cpu_second": round(theirs, 1), "ratio": round(ours["per_cpu_second"] / theirs, 2)}


async def cost_of_reading(bench: Bench) -> Figures:
    yield "in bare parses", await reading.in_parses(bench.folder(), bench.pages)
    yield "ten times the size", await reading.tenfold(bench.folder(), bench.pages)
    yield "start-up", reading.start_up(bench.folder(), bench.pages[0])


async def steady_state(bench: Bench) -> Figures:
    """With a browser and a model at hand, and so on pages of our own: saved ones hold their sites' scripts."""
    with Site() as site, Site() as model:
        prices = count(20)
        site.pages |= {
            f"/{n}": lambda _, n=n: product(next(prices), declared=n % 2, extra="<script>1</script>") for n in range(20)
        }
        urls = {f"w{n}": f"{site.url}/{n}" for n in range(20)}
        settings = {"browser": program("chromium"), "model": "any", "model_url": f"{model.url}/v1"}
        async with whole.running(bench.folder(), urls, **settings) as run:
            await run.until_checked(1000)
            launches = run.counter("pagewarden_browser_launches_total")
            yield "in 1,000 checks of plain pages", {"model_calls": len(model.visits), "browser_launches": launches}


async def many_watches(bench: Bench) -> Figures:
    for total in (10_000, 1_000_000):
        yield f"the scheduler with {total:,} watches", await fleet.scheduler_with(bench.folder(), total)
    yield "the console's list of 100,000 watches, in ms", await fleet.console_with(bench.folder(), 100_000)


async def soak(bench: Bench) -> Figures:
    async with whole.running(bench.folder(), bench.shop.urls) as run:
        samples = {}
        for checks in range(_SOAK_CHECKS // 10, _SOAK_CHECKS + 1, _SOAK_CHECKS // 10):
            await run.until_checked(checks)
            samples[checks] = resident_mib(run.pids[1])
        yield "MiB held by `up` after so many checks", samples


async def separate_services(bench: Bench) -> Figures:
    """Two cores leave room for a second extractor only when reading is most of a check."""
    cases: list[tuple[corpus.Mode, int]] = [("elsewhere", 1), ("item", 1), ("item", 2)]
    for bench.shop.mode, extractors in cases:
        names = [*SERVICES, *["extractor"] * (extractors - 1)]
        async with whole.running(bench.folder(), bench.shop.urls, names) as run:
            await run.until_checked(3 * len(run.checks))
            checks, before = run.checks.total(), [cpu_seconds(pid) for pid in run.pids]
            figures: dict[str, Any] = await run.measure(rounds=10)
            for name, pid, used in zip(["bus", *names], run.pids, before, strict=True):
                each = 1000 * (cpu_seconds(pid) - used) / (run.checks.total() - checks)
                figures[name if name not in figures else f"second {name}"] = (
                    f"{each:.1f} ms, {resident_mib(pid):.0f} MiB"
                )
        yield f"as separate processes, {bench.shop.mode}, with {extractors} extractor(s)", figures
    bench.shop.mode = "tokens"


async def on_mongodb(bench: Bench) -> Figures:
    yield "MongoDB", await mongo.operations(bench.folder(), dict(list(bench.shop.urls.items())[:10]))


PARTS: dict[str, Callable[[Bench], Figures]] = {
    "peer": against_the_peer,
    "reading": cost_of_reading,
    "steady": steady_state,
    "fleet": many_watches,
    "services": separate_services,
    "mongo": on_mongodb,
    "soak": soak,
}


async def main(arguments: argparse.Namespace, scratch: Path) -> None:
    pages = corpus.load(arguments.pages)
    machine = f"{psutil.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}"
    size = sorted(len(page.html) for page in pages)[len(pages) // 2]
    print(f"{len(pages)} pages of median {size // 1000} kB; {machine}")
    with corpus.Shop(pages) as shop:
        for part in arguments.only or PARTS:
            async for name, figures in PARTS[part](Bench(pages, shop, scratch, arguments.peer_venv)):
                print(f"{name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("pages", type=Path, help="a folder of .html or .html.gz files")
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--peer-venv", type=Path, default=Path(".tools/peer"), help="where to install the peer")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), Path(folder)))
