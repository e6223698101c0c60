"""Locators into what a page declares, and into its script state or its JSON."""

from collections.abc import Iterator
from typing import Any

from pagewarden.extraction.amounts.minor_units import in_units, is_whole
from pagewarden.extraction.documents.data import Datum
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.main_thing import main_of, meta_data
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.state import blobs
from pagewarden.extraction.recipes.locate.ranks import ranked
from pagewarden.extraction.recipes.wording import has_words
from pagewarden.records.recipe import MINOR_UNITS, WORDED, Locator
from pagewarden.values.likeness import plain_key
from pagewarden.values.locale import UNKNOWN

Steps = list[str | int | dict[str, str]]

_MARKING_KEYS = ("code", "key", "slug", "name", "label", "symbol", "currency", "type", "id")
_DEEPEST = 20
_MOST_LEAVES = 100_000
_LONGEST_MARK = 100


def data_at(page: Page, locator: Locator) -> list[Datum]:
    if locator.way == "meta":
        return list(meta_data(page, locator.at))
    if locator.way == "json-ld":
        roots = [thing for thing in main_of(page, frozenset([locator.at])) if thing.origin.source == "json-ld"]
    else:
        roots = [blob for blob in blobs(page) if blob.origin.path[0] == locator.at]
    return data_within(roots, locator)


def data_within(roots: list[Datum], locator: Locator) -> list[Datum]:
    """What the locator's steps lead to from these data."""
    for number, step in enumerate(locator.steps):
        if (rank := locator.rank) and rank.step == number:
            roots = [each.child(n) for each in roots if isinstance(each.value, list) for n in ranked(each.value, rank)]
        else:
            roots = [inner for datum in roots for inner in _stepped(datum, step, is_declared=locator.way == "json-ld")]
    return roots


def _stepped(datum: Datum, step: str | int | dict[str, str], *, is_declared: bool) -> list[Datum]:
    value = datum.value
    if isinstance(step, str):
        return datum.all(step) if is_declared else [datum.child(key) for key in _spellings(value, step)]
    if isinstance(step, dict) and MINOR_UNITS in step:
        # A number with decimals is in whole units, whatever it was before.
        return [in_units(datum, int(step[MINOR_UNITS])) if is_whole(value) else datum]
    if not isinstance(value, list):
        return []
    if isinstance(step, int):
        return [datum.child(step)] if step < len(value) else []
    if WORDED in step:
        texts = ((n, each) for n, each in enumerate(value) if isinstance(each, str) and len(each) <= _LONGEST_MARK)
        return [datum.child(n) for n, each in texts if has_words(each, step[WORDED].split(), UNKNOWN)]
    return [datum.child(n) for n, each in enumerate(value) if all(_mark(each, k) == v for k, v in step.items())]


def _spellings(value: Any, key: str) -> list[str]:
    """The key, or failing that the same in another style, as `freeSeats` is for `free_seats`."""
    if not isinstance(value, dict):
        return []
    return [key] if key in value else [each for each in value if plain_key(each) == plain_key(key) != ""]


def _has(value: Any, key: str) -> bool:
    return isinstance(value, dict) and key in value


def _mark(member: Any, key: str) -> str | None:
    return str(member[key]) if _has(member, key) and isinstance(member[key], str | int) else None


@computed_once
def declared_places(page: Page) -> list[tuple[Locator, Any]]:
    """Every scalar that JSON-LD and meta tags hold for the page, with the way to it."""
    return list(_declared_places(page))


def _declared_places(page: Page) -> Iterator[tuple[Locator, Any]]:
    for thing in things(page):
        if thing.origin.source == "json-ld" and all(isinstance(s, int) or s == "@graph" for s in thing.origin.path):
            for steps, value in _within(thing.value):
                keys: Steps = [step for step in steps if isinstance(step, str)]
                if not isinstance(value, list | dict):
                    yield Locator(way="json-ld", at=min(thing.types), steps=keys), value
    for name, nodes in page.metas.items():
        yield Locator(way="meta", at=name), nodes[0].attrs.sget("content")


def state_places(page: Page) -> Iterator[tuple[str, Steps, Any]]:
    """Everything in the page's state, outer before inner: its block, the steps to it, and itself."""
    for blob in blobs(page):
        yield from ((str(blob.origin.path[0]), steps, value) for steps, value in _within(blob.value))


def _within(root: Any) -> Iterator[tuple[Steps, Any]]:
    level: list[tuple[Steps, Any]] = [([], root)]
    for _ in range(_DEEPEST):
        if not level:
            return
        yield from level
        level = [([*steps, step], inner) for steps, value in level for step, inner in _parts(value)][:_MOST_LEAVES]


def _parts(value: Any) -> Iterator[tuple[str | int | dict[str, str], Any]]:
    """A list may be reordered, so its members go by a mark of their own where they have one."""
    if isinstance(value, dict):
        yield from value.items()
    elif isinstance(value, list):
        key = marking_key(value)
        yield from (({key: str(each[key])} if key else n, each) for n, each in enumerate(value))


def marking_key(members: list[Any]) -> str | None:
    """The key whose value tells each member of a list from the others."""
    return next((key for key in _MARKING_KEYS if len(members) > 1 and _tells_apart(members, key)), None)


def _tells_apart(members: list[Any], key: str) -> bool:
    marks = {_mark(each, key) for each in members}
    return len(marks) == len(members) and all(mark and len(mark) <= _LONGEST_MARK for mark in marks)
