"""Finds the JSON in a page's scripts and attributes."""

from collections.abc import Iterator

from pagewarden.extraction.documents.data import Datum, Origin
from pagewarden.extraction.documents.page import Page
from pagewarden.markup.script_data import STATE_ATTRIBUTES, literals_in, parsed_json, streamed_chunk, streamed_rows


def blobs_in(page: Page) -> list[Datum]:
    """Each block of state. The first step of its path is its name: a script's id, a variable or an attribute."""
    found: list[Datum] = []
    streamed: list[str] = []
    for script in page.elements("script"):
        if "ld+json" in script.attrs.sget("type").lower():
            continue
        if (chunk := streamed_chunk(text := script.text())) is not None:
            streamed.append(chunk)
        else:
            found += (Datum(value, Origin("state", (name,), script)) for name, value in literals_in(text, script.id))
    found += (Datum(value, Origin("state", (name,))) for name, value in streamed_rows("".join(streamed)))
    return [*found, *_in_attributes(page)]


def _in_attributes(page: Page) -> Iterator[Datum]:
    for node in page.tree.css(f":is({', '.join(f'[{name}]' for name in STATE_ATTRIBUTES)})"):
        for name in STATE_ATTRIBUTES:
            if (value := parsed_json(node.attrs.sget(name).strip())) is not None:
                yield Datum(value, Origin("state", (name,), node, name))
