"""Saved pages, and how they differ from one visit to the next."""

import gzip
import json
import lzma
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Literal

Difference = Literal["words", "figure", "tokens"]

# What is added to a product page at each visit.
_DIFFERENCES = {
    "words": "<p>Word of the day: {word}</p>",
    "figure": "<p>Served in {n} ms</p>",
    "tokens": '<!-- {n} --><input type="hidden" name="csrf_token" value="{n}"><script>served = {n}</script>',
}
_AS_LETTERS = str.maketrans("0123456789", "bcdfghjklm")
_CONSECUTIVE = 8
_visits = count(100_000)


def addition(difference: Difference) -> bytes:
    visit = str(next(_visits))
    return _DIFFERENCES[difference].format(n=visit, word=visit.translate(_AS_LETTERS)).encode()


@dataclass(frozen=True)
class SavedPage:
    name: str
    url: str
    html: bytes


def load_pages(folder: Path) -> list[SavedPage]:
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


def load_visits(folder: Path) -> dict[str, list[bytes]]:
    """By page, its first snapshots. Each .json.xz file in the folder is a list of objects that have `html`."""
    visits = {
        file.name.partition(".")[0]: [
            each["html"].encode(errors="replace")
            for each in json.loads(lzma.decompress(file.read_bytes()))[:_CONSECUTIVE]
        ]
        for file in sorted(folder.glob("*.json.xz"))
    }
    if not visits or min(map(len, visits.values())) < 2:
        raise SystemExit(f"{folder} must hold .json.xz files, each with two or more snapshots of one page.")
    return visits
