"""A folder of saved pages, and a shop that serves them on loopback."""

import gzip
import json
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from tests.support.site import Answer, Site, Visit

Difference = Literal["tokens", "elsewhere", "item", "wording"]
Mode = Literal[Difference, "identical", "not_modified"]

# What is added to a page at each visit. Each needs one more of the extractor's steps than the one before.
_DIFFERENCES = {
    "tokens": '<!-- {n} --><input type="hidden" name="csrf_token" value="{n}"><script>served = {n}</script>',
    "elsewhere": '<div class="slot" data-request="{n}"><a href="/p/{n}">See {word}</a> Served in {n} ms</div>',
    "item": '<body data-request="{n}">',  # the parser gives it to the body, which is around every value
    "wording": "<p>Word of the day: {word}</p>",
}
_AS_LETTERS = str.maketrans("0123456789", "bcdfghjklm")
_visits = count()


@dataclass(frozen=True)
class SavedPage:
    name: str
    url: str
    html: bytes

    def differing(self, mode: Mode) -> bytes:
        visit = str(next(_visits))
        return self.html + _DIFFERENCES[mode].format(n=visit, word=visit.translate(_AS_LETTERS)).encode()


def load(folder: Path) -> list[SavedPage]:
    """Every .html and .html.gz file below the folder. A truth.json there may give each one's original `url`."""
    index = next(folder.rglob("*truth.json"), None)
    labels = json.loads(index.read_text()) if index else {}
    pages = []
    for file in sorted(folder.rglob("*.html*")):
        name, raw = file.name.partition(".")[0], file.read_bytes()
        url = labels.get(name, {}).get("url", f"https://{name}.example/item")
        pages.append(SavedPage(name, url, gzip.decompress(raw) if file.suffix == ".gz" else raw))
    if not pages:
        raise SystemExit(f"There are no .html or .html.gz files in {folder}.")
    return pages


class Shop(ExitStack):
    """Each original site gets a loopback address of its own."""

    def __init__(self, pages: Sequence[SavedPage]) -> None:
        super().__init__()
        self.mode: Mode = "tokens"
        self.urls: dict[str, str] = {}
        sites: dict[str, Site] = {}
        for page in pages:
            original = urlsplit(page.url)
            if original.netloc not in sites:
                sites[original.netloc] = self.enter_context(
                    Site(f"127.0.{len(sites) // 250 + 1}.{len(sites) % 250 + 1}")
                )
            site, path = sites[original.netloc], _plain_path(original.path, page.name)
            site.pages[path] = lambda visit, site=site, page=page: self._answer(site, page, visit)
            self.urls[page.name] = site.url + path

    def _answer(self, site: Site, page: SavedPage, visit: Visit) -> Answer:
        site.visits.clear()
        if self.mode in _DIFFERENCES:
            return Answer(page.differing(self.mode))
        if self.mode == "identical":
            return Answer(page.html)
        return Answer(status=304) if visit.headers["If-None-Match"] else Answer(page.html, headers={"ETag": '"1"'})


def _plain_path(path: str, name: str) -> str:
    """Close to the original, whose words the identity gate reads, but spelled alike by every client."""
    return "".join(c if c.isascii() and (c.isalnum() or c in "/-_.") else "-" for c in path or "/") + f"?n={name}"
