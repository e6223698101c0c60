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

Mode = Literal["tokens", "markup", "identical", "not_modified"]

# Two ways in which a page's bytes differ at each visit. The first is what frameworks write into an unchanged page.
# The second could mean anything, so it makes Pagewarden parse the page and read each value again.
_DIFFERENCES = {
    "tokens": b'<!-- %(n)d --><input type="hidden" name="csrf_token" value="%(n)d"><script>served = %(n)d</script>',
    "markup": b'<div class="slot" data-request="%(n)d"></div>',
}
_visits = count()


@dataclass(frozen=True)
class SavedPage:
    name: str
    url: str
    html: bytes

    def differing(self, mode: Mode) -> bytes:
        return self.html + _DIFFERENCES[mode] % {b"n": next(_visits)}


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
