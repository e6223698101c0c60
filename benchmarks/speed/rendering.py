"""The CPU time of a rendered page, by process. The pages are written here, and go through the real fetcher."""

import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from benchmarks.speed.meter import family
from pagewarden.contracts.request import ReadRequest
from pagewarden.contracts.scope import Scope
from pagewarden.platform.settings import FetchSettings
from pagewarden.platform.store.sqlite import SqliteStore
from pagewarden_fetcher.browser.finding import find_chromium
from pagewarden_fetcher.fetcher import Fetcher
from tests.support.site import Answer, Site

_PARTS = ("python", "driver", "browser", "renderer", "gpu", "utility")
_PRICE = "€49.90"
_MODULES, _SCRIPTS, _RULES, _CARDS, _PICTURES = 2400, 8, 1500, 240, 60
_SHOW_PRICE = """fetch('/product.json').then((answer) => answer.json()).then((product) => {
    document.querySelector('#product').innerHTML =
        `<h1>${product.name}</h1><p class=price>${product.price}</p><button>Add to cart</button>`;
});"""
_SHOW_CARDS = """fetch('/related.json').then((answer) => answer.json()).then((cards) => {
    document.querySelector('#related').innerHTML = cards.map((card, n) => `<li class="card c${n}">
        <a href=/p/${n}><div class=picture><img src=${card.picture} width=180 height=120 alt=""></div>
        <h3 class=c${n + 300}>${modules[n]({ title: card.name }).title}</h3></a><p class=c${n + 600}>${card.about}</p>
        <div class=c${n + 900}><s>€${n + 20}.00</s> <b>€${n + 10}.00</b></div>
        <div><span>4.${n % 10}</span> <span>(${n} reviews)</span></div><button>Compare</button></li>`).join('');
});"""


async def cost(folder: Path, browser: str | None = None, renders: int = 6) -> dict[str, Any]:
    """Milliseconds for each page, after two renderings to warm up. `browser` is by default the one that is found."""
    folder.mkdir(parents=True, exist_ok=True)
    settings = FetchSettings.model_validate({"allow_networks": "127.0.0.1", "host_delay": "0s", "browser": browser})
    figures: dict[str, Any] = {"program": Path(find_chromium(browser)).name}
    store = SqliteStore(folder / "rendering.db")
    try:
        with Site() as site:
            site.pages |= _pages()
            async with Fetcher(settings, store) as fetcher:
                for name in ("small", "heavy"):
                    figures[name] = await _measure(fetcher, f"{site.url}/{name}", renders)
    finally:
        await store.close()
    return figures


async def _measure(fetcher: Fetcher, url: str, renders: int) -> dict[str, int]:
    async def render(times: int) -> None:
        for _ in range(times):
            deadline = time.time() + 60
            [page] = await fetcher.fetch(ReadRequest(url=url), Scope(team="bench"), method="browser", deadline=deadline)
            if f">{_PRICE}<" not in page.text():
                raise RuntimeError(f"{url} was read before its price had come")

    await render(2)
    before = _cpu_seconds()
    await render(renders)
    after = _cpu_seconds()
    parts = {part: round((after[part] - before[part]) * 1000 / renders) for part in _PARTS}
    return {"cpu_ms": sum(parts.values())} | parts


def _cpu_seconds() -> dict[str, float]:
    """Python's time is that of the event loop's thread, since the other threads serve the pages."""
    seconds = dict.fromkeys(_PARTS, 0.0) | {"python": time.thread_time()}
    drivers = [child.pid for child in psutil.Process().children() if "run-driver" in _command(child)]
    for process in family(drivers):
        with suppress(psutil.NoSuchProcess):
            own, ended = _parts_of(_command(process))
            times = process.cpu_times()
            seconds[own] += times.user + times.system
            seconds[ended] += times.children_user + times.children_system
    return seconds


def _command(process: psutil.Process) -> str:
    with suppress(psutil.NoSuchProcess):
        return " ".join(process.cmdline())
    return ""


def _parts_of(command: str) -> tuple[str, str]:
    """What a process counts as, and what its ended children count as. A zygote starts and reaps the renderers."""
    if "run-driver" in command:
        return "driver", "browser"
    kind = found[1] if (found := re.search(r"--type=(\w+)", command)) else "browser"
    if kind in ("zygote", "renderer") or not command:  # an ended renderer has no command until it is reaped
        return "renderer", "renderer"
    return kind if kind in _PARTS else "utility", "utility"


def _pages() -> dict[str, str | Answer]:
    """The heavy page has 3,700 elements, 600 kB of script in nine files, 150 kB of style and 60 pictures."""
    modules = [
        f"modules.push((props) => {{ const state = {{ id: {n}, name: 'part{n}', ...props }};"
        f" for (const [key, value] of Object.entries(state)) if (value === null) state[key] = 'none{n}';"
        f" return state.hidden ? {{ ...state, title: '', order: {n % 7} }} : state; }});\n"
        for n in range(_MODULES)
    ]
    bundle, rest = modules[: _MODULES // 2], modules[_MODULES // 2 :]
    scripts = {"/bundle.js": f"const modules = [];{''.join(bundle)}modules.forEach((part) => part({{}}));"}
    scripts |= {f"/part{n}.js": "".join(rest[n::_SCRIPTS]) for n in range(_SCRIPTS)}
    style = "#related { display: grid; grid-template-columns: repeat(5, 1fr) } nav ul { display: none }" + "".join(
        f".c{n}, .panel > .c{n}:hover {{ margin: {n % 5}px; color: #{n % 900 + 100}; border-radius: 4px;"
        f" font-size: {12 + n % 6}px }}\n"
        for n in range(_RULES)
    )
    menu = "".join(
        f"<div>Department {n}<ul>{''.join(f'<li><a href=/c/{n}/{m}>Shelf {m}</a>' for m in range(24))}</ul></div>"
        for n in range(12)
    )
    cards = [
        {"name": f"Pan {n}", "about": f"A pan of {n} cm for every stove.", "picture": f"/{n % _PICTURES}.png"}
        for n in range(_CARDS)
    ]
    tags = "".join(f"<script src={path}></script>" for path in scripts)
    start = "<!doctype html><title>Copper Kettle</title>"
    return {
        "/small": f"{start}<main id=product></main><script>{_SHOW_PRICE}</script>",
        "/heavy": f"{start}<link rel=stylesheet href=/shop.css><nav>{menu}</nav><main id=product></main>"
        f"<ul id=related></ul>{tags}<script>{_SHOW_PRICE}{_SHOW_CARDS}</script>",
        "/shop.css": _typed(style, "text/css"),
        "/product.json": _typed(json.dumps({"name": "Copper Kettle", "price": _PRICE}), "application/json"),
        "/related.json": _typed(json.dumps(cards), "application/json"),
        **{path: _typed(script, "text/javascript") for path, script in scripts.items()},
    }


def _typed(body: str, media_type: str) -> Answer:
    return Answer(body, headers={"Content-Type": media_type})
