"""The cost of reading, in bare lexbor parses of the same page, through the code that `read --batch` runs."""

import statistics
import subprocess
import sys
import time
import tracemalloc
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count, islice
from pathlib import Path
from typing import Any, get_args

import orjson
from selectolax.lexbor import LexborHTMLParser

from benchmarks.speed.corpus import Difference, SavedPage, addition
from pagewarden.contracts.parsing import checked_request, json_object, validated
from pagewarden.contracts.request import ReadRequest
from pagewarden.platform.logs import configure_logs
from pagewarden.platform.settings import Settings, SystemSettings
from pagewarden.platform.store import open_store
from pagewarden_cli.heap import prepare_heap
from pagewarden_cli.local import LocalReader

_REPEATS = 5
_HEAVY = ("nats", "faststream", "playwright", "openai")
_homes, _items = count(), count(10_000)


@asynccontextmanager
async def _reader(home: Path) -> AsyncIterator[LocalReader]:
    configure_logs("error")
    async with AsyncExitStack() as resources:
        settings = Settings()
        settings.system = SystemSettings(home=home, mongo_url=None)
        store = await resources.enter_async_context(open_store(settings.system))
        await store.ping()  # creating its tables is no part of a read
        yield LocalReader(store, settings, "bench", resources)


async def _read(
    reader: LocalReader, file: Path, page: SavedPage, kind: str | None = "product", mode: Difference = "words"
) -> float:
    """CPU seconds from a request's line to its envelope's. The page's bytes differ each time."""
    file.write_bytes(b"\xef\xbb\xbf" + page.html + addition(mode))
    line = orjson.dumps({"url": page.url, "kind": kind})
    started = time.process_time()
    orjson.dumps(await reader.read(checked_request(validated(ReadRequest, json_object(line))), file))
    return time.process_time() - started


def _parse(page: SavedPage) -> float:
    started = time.process_time()
    LexborHTMLParser(page.html)
    return time.process_time() - started


def _redesigned(page: SavedPage) -> SavedPage:
    """Every class and id renamed, and the body's content in a new wrapper."""
    tree = LexborHTMLParser(page.html)
    for node in tree.css("body [class], body [id]"):
        for key in ("class", "id"):
            if words := node.attributes.get(key):
                node.attrs[key] = " ".join(f"new-{word[::-1]}" for word in words.split())
    html = (tree.html or "").replace("</head><body", "</head><body><div", 1)
    return SavedPage(page.name, page.url, html.encode())


async def in_parses(folder: Path, pages: Sequence[SavedPage]) -> dict[str, Any]:
    folder.mkdir(parents=True)
    file = folder / "page.html"
    async with _reader(folder / "warm-up") as reader:
        for page in pages:
            await _read(reader, file, page, None)
    prepare_heap()
    bare, costs = list[float](), defaultdict[str, list[float]](list)
    for page in pages:
        bare.append(statistics.median(_parse(page) for _ in range(_REPEATS)))
        for mode in get_args(Difference):
            async with _reader(folder / f"{page.name}-{mode}") as reader:
                first, *known = [await _read(reader, file, page, mode=mode) for _ in range(1 + _REPEATS)]
                costs[mode].append(statistics.median(known))
                if mode == "words":
                    costs["learning"].append(first)
                    costs["repair"].append(await _read(reader, file, _redesigned(page)))
        async with _reader(folder / f"{page.name}-no-kind") as reader:
            costs["learning with no kind"].append(await _read(reader, file, page, None))
    ratios = {
        name: {
            "median": round(statistics.median(cost / parse for cost, parse in zip(each, bare, strict=True)), 1),
            "total": round(sum(each) / sum(bare), 1),
        }
        for name, each in costs.items()
    }
    return {"mean_parse_ms": round(1000 * statistics.mean(bare), 2), **ratios}


def _enlarged(page: SavedPage, times: int) -> SavedPage:
    """The page, with its whole body again so many times in a footer."""
    body = LexborHTMLParser(page.html).body
    extra = f"<footer>{body.inner_html if body else ''}</footer>".encode()
    return SavedPage(page.name, page.url, page.html + extra * (times - 1))


def _list_of(items: int) -> SavedPage:
    """Of items that no list has had before, so that none is favoured by what was cached."""
    card = '<li class="card"><a href="/p/{0}"><img src="/{0}.jpg"><h2>Kettle model {0}</h2></a><p>€{1}.90</p></li>'
    cards = "".join(card.format(n, n % 90 + 9) for n in islice(_items, items))
    html = f'<html lang="en"><title>Kettles</title><main><h1>Kettles</h1><ul>{cards}</ul></main>'
    return SavedPage("list", "https://shop.example/kettles", html.encode())


async def _cost(home: Path, page: SavedPage, kind: str) -> tuple[float, float, float]:
    """CPU at first sight, CPU once known, and peak memory at first sight (lexbor allocates through Python)."""
    file = home.with_suffix(".html")
    async with _reader(home) as reader:
        first = await _read(reader, file, page, kind)
        known = statistics.median([await _read(reader, file, page, kind) for _ in range(3)])
    async with _reader(home / "traced") as reader:
        tracemalloc.start()
        await _read(reader, file, page, kind)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    return first, known, peak


async def tenfold(folder: Path, pages: Sequence[SavedPage]) -> dict[str, Any]:
    """For five pages of middling size together, and for five lists."""
    folder.mkdir(parents=True)
    middle = sorted(pages, key=lambda page: len(page.html))[max(0, len(pages) // 2 - 2) :][:5]
    cases = {
        "page": ("product", middle, [_enlarged(page, 10) for page in middle]),
        "list": ("product_index", [_list_of(100) for _ in middle], [_list_of(1000) for _ in middle]),
    }
    figures = {}
    for name, (kind, usual, large) in cases.items():
        await _cost(folder / f"warm-{name}", _list_of(100) if name == "list" else usual[0], kind)
        small, big = [
            [await _cost(folder / f"{next(_homes)}", page, kind) for page in group] for group in (usual, large)
        ]
        ratios = [round(sum(c[n] for c in big) / sum(c[n] for c in small), 1) for n in range(3)]
        figures[name] = dict(zip(("first_sight", "known_recipe", "memory"), ratios, strict=True))
    return figures


def start_up(folder: Path, page: SavedPage) -> dict[str, Any]:
    folder.mkdir(parents=True)
    (folder / "page.html").write_bytes(page.html)
    figures = {}
    for name, arguments in {
        "help": ["--help"],
        "read": ["read", page.url, "--html", str(folder / "page.html")],
    }.items():
        command, env = [sys.executable, "-m", "pagewarden_cli", *arguments], {"PAGEWARDEN_HOME": str(folder)}
        traced = subprocess.run(command, env=env | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True)
        loaded = {line.rpartition("|")[2].strip() for line in traced.stderr.splitlines()}
        started = time.monotonic()
        subprocess.run(command, env=env, capture_output=True)
        figures[name] = {"ms": round(1000 * (time.monotonic() - started)), "heavy": sorted(loaded & set(_HEAVY))}
    return figures
