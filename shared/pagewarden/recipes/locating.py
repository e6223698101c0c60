"""Running locators on a page, and writing them for a spot."""

import re
from dataclasses import replace

from selectolax.lexbor import LexborNode

from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.labels import LONGEST_LABEL, label_key, pairs
from pagewarden.page.nodes import contains, lineage
from pagewarden.page.prose import prose
from pagewarden.recipes.fingerprints import as_label, column_head
from pagewarden.recipes.model import Fingerprint, Locator
from pagewarden.recipes.selectors import named_selector, path_selector, selected
from pagewarden.recipes.spots import Spot, own_runs, runs_in, spot_of_run, text_at, texts_beside, words_in
from pagewarden.recipes.twins import captioned_by
from pagewarden.values.text import text_key

IN_THE_TREE = ("css", "path", "label", "given")
_MOST_MATCHES = 50


def spots_at(page: Page, locator: Locator) -> list[Spot]:
    if locator.way == "label":
        return _beside_label(page, locator)
    found = selected(page, locator.at)[:_MOST_MATCHES]
    return [placed(spot, locator) for spot in found]


def placed(spot: Spot, locator: Locator) -> Spot:
    run, text_node = (spot.run, spot.text_node) if locator.run is None else (locator.run, None)
    return Spot(spot.node, run, locator.attribute or spot.attribute, locator.before, locator.after, text_node)


def locator_for(spot: Spot, way: str, at: str) -> Locator:
    parts = {"attribute": spot.attribute, "run": spot.run, "before": spot.before, "after": spot.after}
    return Locator.model_validate({"way": way, "at": at, **parts})


def locators_for(page: Page, spot: Spot, found: Fingerprint) -> list[Locator]:
    """Independent ways to one spot, the most telling first. Each leads back to it on this page."""
    text, locators = text_at(page, spot), []
    if name := named_selector(page.tree.css("html")[0], spot.node, text):
        locators.append(locator_for(spot, "css", name))
    if found.is_labelled and not spot.attribute:
        before = "" if label_key(spot.before) == found.label else spot.before
        tries = (Locator(way="label", at=found.label, run=run, before=before, after=spot.after) for run in (None, 0))
        fitting = (each for each in tries if any(text_at(page, other) == text for other in spots_at(page, each)))
        locators += [label] if (label := next(fitting, None)) else []
    if path := path_selector(spot.node):
        locators.append(locator_for(spot, "path", path))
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


def _beside_label(page: Page, locator: Locator) -> list[Spot]:
    text, spots = prose(page), []
    for number in _by_opening(page).get(locator.at, [])[:_MOST_MATCHES]:
        words = text.runs[number]
        label = next(run for run in own_runs(text.owners[number]) if words_in(run) == words)
        opening, colon, rest = words.replace("：", ":").partition(":")
        if text_key(rest):
            spots.append(replace(spot_of_run(label), before=words[: len(opening + colon)]))
        elif value := captioned_by(text.owners[number]):
            spots.append(Spot(value, before=locator.before))
        elif value := _first_of_value(label):
            first = spot_of_run(value)
            widest = [node for node in lineage(first.node) if not contains(node, label)][-1:]
            is_widened = widest and locator.run is None and next(runs_in(widest[0])).mem_id == value.mem_id
            spots.append(replace(Spot(widest[0]) if is_widened else first, before=locator.before))
    if locator.at in _by_opening(page) and page.tree.css_first("th + th") is not None:
        below = (pair.node for pair in pairs(page, re.compile(re.escape(locator.at))) if column_head(pair.node))
        spots = [Spot(node, before=locator.before) for node in below] or spots
    return [replace(spot, after=locator.after) for spot in spots]
