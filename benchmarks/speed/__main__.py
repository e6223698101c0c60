"""Measures Pagewarden, and changedetection.io beside it, on saved visits to real pages and on saved product pages."""

import argparse
import asyncio
import json
import platform
import shutil
import tempfile
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from statistics import median
from typing import Any, get_args

import psutil

from benchmarks.speed import corpus, fleet, mongo, peer, reading, rendering, stream, whole
from benchmarks.speed.meter import cpu_seconds, resident_mib
from benchmarks.speed.sites import Mode, Replay, Shop, Sites
from tests.support.servers import program
from tests.support.shop import product
from tests.support.site import Site
from tests.support.system import SERVICES

Figures = AsyncIterator[tuple[str, Any]]

_SOAK_CHECKS = 50_000
_DIFFERENCES = get_args(corpus.Difference)
_folders = count()


@dataclass(frozen=True)
class Bench:
    visits: dict[str, list[bytes]]
    pages: list[corpus.SavedPage]
    scratch: Path
    peer_venv: Path

    def folder(self) -> Path:
        return self.scratch / str(next(_folders))

    async def ours(self, sites: Sites, rounds: int) -> dict[str, Any]:
        with sites:
            async with whole.running(self.folder(), sites) as run:
                return await run.measure(rounds)

    async def theirs(self, sites: Sites, rounds: int) -> dict[str, float]:
        with sites:
            async with peer.Peer(peer.installed(self.peer_venv), self.folder(), sites) as other:
                return await other.measure(rounds)


def _beside(ours: dict[str, Any], theirs: dict[str, float]) -> dict[str, Any]:
    return {"ratio": round(ours["per_cpu_second"] / theirs["per_cpu_second"], 2), **ours, "peer": theirs}


async def real_visits(bench: Bench) -> Figures:
    """Whole cycles, so that each visit counts equally often."""
    replay = Replay(bench.visits)
    theirs = await bench.theirs(replay, replay.rounds)
    ours = await bench.ours(Replay(bench.visits), 3 * replay.rounds)
    yield f"real visits to {len(bench.visits)} pages", _beside(ours, theirs)


async def product_pages(bench: Bench) -> Figures:
    """The peer does the same work for each difference, so it is measured once."""
    theirs = await bench.theirs(Shop(bench.pages, "words"), rounds=1)
    for mode in get_args(Mode):
        ours = await bench.ours(Shop(bench.pages, mode), rounds=8)
        yield f"{len(bench.pages)} product pages, {mode}", _beside(ours, theirs) if mode in _DIFFERENCES else ours


async def cost_of_reading(bench: Bench) -> Figures:
    yield "in bare parses", await reading.in_parses(bench.folder(), bench.pages)
    yield "ten times the size", await reading.tenfold(bench.folder(), bench.pages)
    yield "start-up", reading.start_up(bench.folder(), bench.pages[0])


async def steady_state(bench: Bench) -> Figures:
    """With a browser and a model at hand, and so on pages of our own: saved ones hold their sites' scripts."""
    with Site() as site, Site() as model, Shop([], "words") as sites:
        prices = count(20)
        site.pages |= {
            f"/{n}": lambda _, n=n: product(next(prices), declared=n % 2, extra="<script>1</script>") for n in range(20)
        }
        sites.urls = {f"w{n}": f"{site.url}/{n}" for n in range(20)}
        settings = {"browser": program("chromium"), "model": "any", "model_url": f"{model.url}/v1"}
        async with whole.running(bench.folder(), sites, **settings) as run:
            await run.until_checked(1000)
            launches = run.counts("pagewarden_browser_launches_total").total()
            yield "in 1,000 checks of plain pages", {"model_calls": len(model.visits), "browser_launches": launches}


async def many_watches(bench: Bench) -> Figures:
    for total in (10_000, 1_000_000):
        yield f"the scheduler with {total:,} watches", await fleet.scheduler_with(bench.folder(), total)
    yield "the console's list of 100,000 watches, in ms", await fleet.console_with(bench.folder(), 100_000)


async def soak(bench: Bench) -> Figures:
    with Replay(bench.visits) as sites:
        async with whole.running(bench.folder(), sites) as run:
            samples = {}
            for checks in range(_SOAK_CHECKS // 10, _SOAK_CHECKS + 1, _SOAK_CHECKS // 10):
                await run.until_checked(checks)
                samples[checks] = resident_mib(run.pids[1])
    yield "MiB held by `up` after so many real visits", samples


async def separate_services(bench: Bench) -> Figures:
    for name, sites in {
        "real visits": Replay(bench.visits),
        "product pages, words": Shop(bench.pages, "words"),
    }.items():
        with sites:
            async with whole.running(bench.folder(), sites, SERVICES) as run:
                await run.until_checked(2 * len(run.checks))
                checks, before = run.checks.total(), [cpu_seconds(pid) for pid in run.pids]
                figures = await run.measure(rounds=max(4, 500 // len(run.checks)))
                for service, pid, used in zip(["bus", *SERVICES], run.pids, before, strict=True):
                    each = 1000 * (cpu_seconds(pid) - used) / (run.checks.total() - checks)
                    figures[service] = f"{each:.1f} ms, {resident_mib(pid):.0f} MiB"
        yield f"as separate processes, {name}", figures


async def on_mongodb(bench: Bench) -> Figures:
    for mode in ("tokens", "words"):
        with Shop(bench.pages[:10], mode) as sites:
            yield f"MongoDB, {mode}", await mongo.operations(bench.folder(), sites)


async def rendered_pages(bench: Bench) -> Figures:
    for browser in filter(shutil.which, ("chromium-headless-shell", "chromium")):
        yield f"CPU ms for a page in {browser}", await rendering.cost(bench.folder(), browser)


async def one_stream(bench: Bench) -> Figures:
    sets = {"real visits": [*chain(*bench.visits.values())], "product pages": [page.html for page in bench.pages]}
    for name, pages in sets.items():
        for replicas in (1, 3):
            yield f"one stream on {replicas} node(s), {name}", await stream.capacity(bench.folder(), pages, replicas)


# Each part, with the folders that it needs.
PARTS: dict[str, tuple[Callable[[Bench], Figures], tuple[str, ...]]] = {
    "visits": (real_visits, ("visits",)),
    "products": (product_pages, ("pages",)),
    "reading": (cost_of_reading, ("pages",)),
    "steady": (steady_state, ()),
    "browser": (rendered_pages, ()),
    "fleet": (many_watches, ()),
    "services": (separate_services, ("visits", "pages")),
    "mongo": (on_mongodb, ("pages",)),
    "stream": (one_stream, ("visits", "pages")),
    "soak": (soak, ("visits",)),
}


async def main(arguments: argparse.Namespace, scratch: Path) -> None:
    visits = corpus.load_visits(arguments.visits) if arguments.visits else {}
    pages = corpus.load_pages(arguments.pages) if arguments.pages else []
    print(f"{psutil.cpu_count()} {platform.machine()} cores, Python {platform.python_version()}")
    for name, bodies in {"visits": [*chain(*visits.values())], "pages": [page.html for page in pages]}.items():
        if bodies:
            print(f"{len(bodies)} {name} of median {median(map(len, bodies)) // 1000:.0f} kB")
    for part in arguments.only or PARTS:
        measure, needs = PARTS[part]
        if missing := [name.upper() for name in needs if not getattr(arguments, name)]:
            print(f"{part}: left out, since it needs {' and '.join(missing)}")
            continue
        async for name, figures in measure(Bench(visits, pages, scratch, arguments.peer_venv)):
            print(f"{name}: {json.dumps(figures)}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
    parser.add_argument("--visits", type=Path, help="a folder of .json.xz files, each with one page's snapshots")
    parser.add_argument("--pages", type=Path, help="a folder of product pages, as .html or .html.gz files")
    parser.add_argument("--only", nargs="+", choices=PARTS)
    parser.add_argument("--peer-venv", type=Path, default=Path(".tools/peer"), help="where to install the peer")
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(parser.parse_args(), Path(folder)))
