"""Running locators on a page, and writing them for a location."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.labels import LONGEST_LABEL, label_key, pairs
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import contains, lineage
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.recipes.fingerprint.row_context import captioned_by
from pagewarden.extraction.recipes.fingerprint.surroundings import as_label, column_head
from pagewarden.extraction.recipes.locate.location import (
    TextLocation,
    location_of_run,
    own_runs,
    runs_in,
    text_at,
    texts_beside,
    words_in,
)
from pagewarden.extraction.recipes.locate.selectors import named_selector, path_selector, selected
from pagewarden.records.recipe import Fingerprint, Locator
from pagewarden.values.text import text_key

IN_THE_TREE = ("css", "path", "label", "given")
_MOST_MATCHES = 50


def locations_at(page: Page, locator: Locator) -> list[TextLocation]:
    if locator.way == "label":
        return _beside_label(page, locator)
    found = selected(page, locator.at)[:_MOST_MATCHES]
    return [placed(location, locator) for location in found]


def placed(location: TextLocation, locator: Locator) -> TextLocation:
    run, text_node = (location.run, location.text_node) if locator.run is None else (locator.run, None)
    return TextLocation(
        location.node, run, locator.attribute or location.attribute, locator.before, locator.after, text_node
    )


def locator_for(location: TextLocation, way: str, at: str) -> Locator:
    parts = {"attribute": location.attribute, "run": location.run, "before": location.before, "after": location.after}
    return Locator.model_validate({"way": way, "at": at, **parts})


def locators_for(page: Page, location: TextLocation, found: Fingerprint) -> list[Locator]:
    """Independent ways to one location, the most telling first. Each leads back to it on this page."""
    text, locators = text_at(page, location), []
    if name := named_selector(page.elements("html")[0], location.node, text):
        locators.append(locator_for(location, "css", name))
    if found.is_labelled and not location.attribute:
        before = "" if label_key(location.before) == found.label else location.before
        tries = (
            Locator(way="label", at=found.label, run=run, before=before, after=location.after) for run in (None, 0)
        )
        fitting = (each for each in tries if any(text_at(page, other) == text for other in locations_at(page, each)))
        locators += [label] if (label := next(fitting, None)) else []
    if path := path_selector(location.node):
        locators.append(locator_for(location, "path", path))
    return locators


@computed_once
def _by_opening(page: Page) -> dict[str, list[int]]:
    """The runs of a page, by what they say up to any colon."""
    found: dict[str, list[int]] = {}
    for number, run in enumerate(prose(page).runs):
        opening = run[: LONGEST_LABEL + 1].replace("：", ":").partition(":")[0]
        if len(opening) <= LONGEST_LABEL:
            found.setdefault(label_key(opening), []).append(number)
    return found


def _first_of_value(label: LexborNode) -> LexborNode | None:
    """Where a value is missing, the next words are another label."""
    value = next((run for run in texts_beside(label, forward=True) if text_key(words_in(run))), None)
    if value is None or as_label(value) == words_in(value):
        return None
    is_next_line = label.parent and value.parent and label.parent.tag == value.parent.tag in ("li", "p")
    return None if is_next_line and as_label(value) else value


def _beside_label(page: Page, locator: Locator) -> list[TextLocation]:
    text, locations = prose(page), []
    for number in _by_opening(page).get(locator.at, [])[:_MOST_MATCHES]:
        words = text.runs[number]
        label = next(run for run in own_runs(text.owners[number]) if words_in(run) == words)
        opening, colon, rest = words.replace("：", ":").partition(":")
        if text_key(rest):
            locations.append(replace(location_of_run(label), before=words[: len(opening + colon)]))
        elif value := captioned_by(text.owners[number]):
            locations.append(TextLocation(value, before=locator.before))
        elif value := _first_of_value(label):
            first = location_of_run(value)
            widest = [node for node in lineage(first.node) if not contains(node, label)][-1:]
            is_widened = widest and locator.run is None and next(runs_in(widest[0])).mem_id == value.mem_id
            locations.append(replace(TextLocation(widest[0]) if is_widened else first, before=locator.before))
    if locator.at in _by_opening(page) and page.tree.css_first("th + th") is not None:
        below = (pair.node for pair in pairs(page, re.compile(re.escape(locator.at))) if column_head(pair.node))
        locations = [TextLocation(node, before=locator.before) for node in below] or locations
    return [replace(location, after=locator.after) for location in locations]
