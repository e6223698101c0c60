"""Serves saved pages on loopback as real sites do: with TLS and gzip, and over a new connection at each visit."""

import gzip
import ssl
import zlib
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, Literal
from urllib.parse import urlsplit

import trustme

from benchmarks.speed.corpus import Difference, SavedPage, addition
from tests.support.site import Answer, Site, Visit

Mode = Literal[Difference, "identical", "not_modified"]

_HEADERS = {"Content-Encoding": "gzip", "Connection": "close"}
_AS_GZIP = zlib.MAX_WBITS | 16


class Sites(ExitStack):
    """Each original site gets a loopback address of its own. `env` makes a program trust their certificates."""

    # How Pagewarden and the peer are told to watch these pages.
    watch: Mapping[str, Any]
    processor: str

    def __init__(self) -> None:
        super().__init__()
        self.urls: dict[str, str] = {}
        self._authority = trustme.CA()
        self._sites: dict[str, Site] = {}
        trusted = self.enter_context(self._authority.cert_pem.tempfile())
        self.env = {"SSL_CERT_FILE": trusted, "REQUESTS_CA_BUNDLE": trusted}

    def checked(self, name: str) -> None:
        """A check of the page has ended, so the next request for it is a new visit."""

    def _serve(self, name: str, url: str, answer: Callable[[Visit], Answer]) -> None:
        original = urlsplit(url)
        if original.netloc not in self._sites:
            host = f"127.0.{len(self._sites) // 250 + 1}.{len(self._sites) % 250 + 1}"
            self._authority.issue_cert(host).configure_cert(tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER))
            self._sites[original.netloc] = self.enter_context(Site(host, tls=tls))
        site, path = self._sites[original.netloc], _plain_path(original.path, name)
        site.pages[path] = lambda visit: site.visits.clear() or answer(visit)
        self.urls[name] = site.url + path


class Replay(Sites):
    """Goes forwards and backwards through each page's snapshots, so that a visit always follows its real neighbour."""

    watch = {"kind": "page", "alerts": [{"name": "edited", "when": {"field": "text", "op": "changed"}}]}
    processor = "text_json_diff"

    def __init__(self, visits: Mapping[str, Sequence[bytes]]) -> None:
        super().__init__()
        self._checks = Counter[str]()
        self._cycles = {name: [gzip.compress(html, 6) for html in each] for name, each in visits.items()}
        for name, cycle in self._cycles.items():
            cycle += cycle[-2:0:-1]
            self._serve(name, f"https://{name}.example/{name}", partial(self._answer, name))
        self.rounds = max(map(len, self._cycles.values()))

    def checked(self, name: str) -> None:
        self._checks[name] += 1

    def _answer(self, name: str, _: Visit) -> Answer:
        cycle = self._cycles[name]
        return Answer(cycle[self._checks[name] % len(cycle)], headers=_HEADERS)


class Shop(Sites):
    """Serves product pages, which differ at each request as `mode` says."""

    watch = {"kind": "product", "alerts": [{"name": "moved", "when": {"field": "price", "op": "changed"}}]}
    processor = "restock_diff"

    def __init__(self, pages: Sequence[SavedPage], mode: Mode) -> None:
        super().__init__()
        self._mode = mode
        for page in pages:
            packer = zlib.compressobj(wbits=_AS_GZIP)
            self._serve(page.name, page.url, partial(self._answer, packer.compress(page.html), packer.copy))

    def _answer(self, begun: bytes, go_on: Callable[[], Any], visit: Visit) -> Answer:
        if self._mode == "not_modified" and visit.headers["If-None-Match"]:
            return Answer(status=304, headers={"Connection": "close"})
        packer, added = go_on(), b"" if self._mode in ("identical", "not_modified") else addition(self._mode)
        tag = {"ETag": '"1"'} if self._mode == "not_modified" else {}
        return Answer(begun + packer.compress(added) + packer.flush(), headers=_HEADERS | tag)


def _plain_path(path: str, name: str) -> str:
    """Close to the original, whose words tell which item is meant, but spelled alike by every client."""
    return "".join(c if c.isascii() and (c.isalnum() or c in "/-_.") else "-" for c in path or "/") + f"?n={name}"
