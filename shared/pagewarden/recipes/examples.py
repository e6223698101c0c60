"""Finding a value that someone typed in the page."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.kinds.definition import Field
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.data import Visible
from pagewarden.page.heading import main_headings
from pagewarden.page.likeness import coverage
from pagewarden.page.nodes import HEADING_TAGS, contains, lineage, name_words, names_of
from pagewarden.page.prose import prose
from pagewarden.recipes.fingerprints import label_of
from pagewarden.recipes.spots import Spot, claim_at, own_runs, spot_of_run, text_at, words_in
from pagewarden.values.boolean import parse_bool
from pagewarden.values.dates import find_dates, typed_date
from pagewarden.values.money import find_amounts, typed_amount
from pagewarden.values.stock import stock_from_text
from pagewarden.values.text import text_key, words
from pagewarden.witnesses.claim import Value
from pagewarden.witnesses.nearness import near_heading, run_of
from pagewarden.witnesses.regions import why_elsewhere

_MOST_SPOTS = 200
_LONGEST_RUN = 2000
_LEVELS_WIDENED = 3
_LONGEST_AFFIX = 40
_WORD = re.compile(r"[^\W_]+")
_DIGITS = re.compile(r"\d+")
_LAST_WORDS = re.compile(r"(?:[^\W\d_]+[^\w]*){0,3}$")
_FIRST_WORD = re.compile(r"\s*(?:[^\w\s]+|[^\W\d_]+)")
_OPENING_LABEL = re.compile(r"[^\W\d_][^\d:：]{1,48}(?::(?= )|：)")
_LINKS = (("a", "href"), ("img", "src"), ("img", "data-src"))
_TEXT_ATTRIBUTES = ("datetime", "title", "alt", "aria-label", "value", "content")
# What makes one of several places that show an example the one that is meant.
_UNSEEN, _ELSEWHERE, _CUT, _IN_PROSE, _A_LINK = -5, -2.5, -2, -2, -0.2
_HEADING, _LESSER_HEADING, _NAMED, _LABELLED, _NEAR = 3, 1, 3, 1.5, 1


def meanings(page: Page, field: Field, typed: object) -> list[Value]:
    """The values that a person may mean. The page decides between them."""
    found: Sequence[Value | None] = [field.parse(typed, page)]
    if field.type == "bool":
        found = [parse_bool(typed), stock_from_text(str(typed))]
    elif field.type in ("money", "number") and isinstance(typed, str):
        sign = -1 if typed.lstrip().startswith(("-", "−")) and field.type == "number" else 1
        found = [*(sign * amount for amount in typed_amount(typed.lstrip(" -−"))), *found]
    elif field.type == "date":
        found = [*found, *typed_date(str(typed))]
    return list({field.key(value): value for value in found if value is not None}.values())


def spots_showing(page: Page, field: Field, values: Sequence[Value]) -> list[Spot]:
    """Every place where reading gives one of the values, hidden ones too."""
    keys, found = {field.key(value) for value in values}, dict[object, Spot]()
    for tries in (each for value in values for each in islice(_places(page, field, value), _MOST_SPOTS)):
        fitting = (s for s in tries if (claim := claim_at(page, field, s)) and field.key(claim.value) in keys)
        if spot := next(fitting, None):
            found.setdefault(spot.key, spot)
    return list(found.values())


def fitted(page: Page, field: Field, node: LexborNode, value: Value, attribute: str | None = None) -> Spot | None:
    """The spot in an element where reading gives the value."""
    whole = Spot(node, attribute=attribute)
    runs = [] if attribute else [Spot(node, n) for n in range(len(own_runs(node)))]
    for spot in _with_cuts(page, field, value, [whole, *runs]):
        if (claim := claim_at(page, field, spot)) and field.key(claim.value) == field.key(value):
            return spot
    return None


def aptness(page: Page, name: str, spot: Spot) -> float:
    label, is_labelled = label_of(spot)
    called = name_words(name).strip() or name
    around = " ".join(map(names_of, islice(lineage(spot.node), 2)))
    # A heading in a list item is a breadcrumb, written for search engines.
    tags = {each.tag for each in islice(lineage(spot.node), _LEVELS_WIDENED)}
    signs = (
        (_UNSEEN, any(look_of(page, spot.node))),
        (_ELSEWHERE, bool(why_elsewhere(page, spot.node))),
        (_IN_PROSE, len(text_at(page, replace(spot, before="", after=""))) > len(text_at(page, spot)) + _LONGEST_AFFIX),
        (_CUT, bool(spot.after or (spot.before and not is_labelled))),
        (_UNSEEN, spot.attribute in _TEXT_ATTRIBUTES[1:]),
        (_HEADING, any(contains(heading, spot.node) for heading in main_headings(page)) and "li" not in tags),
        (_LESSER_HEADING, not HEADING_TAGS.isdisjoint(tags) and "li" not in tags),
        (_NAMED, max(coverage(called, label) * (len(label) <= _LONGEST_AFFIX), coverage(called, around))),
        (_LABELLED, is_labelled),
        (_NEAR, near_heading(page, run_of(page, spot.node))),
        (_A_LINK, spot.node.tag == "a"),
    )
    return sum(weight * sign for weight, sign in signs)


def _places(page: Page, field: Field, value: Value) -> Iterator[Iterator[Spot]]:
    """For each place that may show the value, the spots to try there, narrowest first."""
    text = prose(page)
    if field.type == "url":
        for tag, attribute in _LINKS:
            linking = (node for node in page.body.css(tag) if field.parse(node.attrs.sget(attribute), page) == value)
            yield from (iter([Spot(node, attribute=attribute)]) for node in linking)
    for number in _likely_runs(page, field, value):
        owner = text.owners[number]
        for run in (run for run in own_runs(owner) if words_in(run) == text.runs[number]):
            wider = (node for node in islice(lineage(owner), _LEVELS_WIDENED) if len(text.text_in(node)) < _LONGEST_RUN)
            yield _with_cuts(page, field, value, [spot_of_run(run), *map(Spot, wider)])
    if field.type in ("date", "datetime"):
        yield from (iter([Spot(node, attribute="datetime")]) for node in page.body.css("time[datetime]"))
    elif field.type == "text":
        for attribute in _TEXT_ATTRIBUTES[1:]:
            nodes = page.body.css(f"[{attribute}]")
            same = (node for node in nodes if node.attrs.sget(attribute).strip() == value)
            yield from (iter([Spot(node, attribute=attribute)]) for node in same)


@computed_once
def _run_keys(page: Page) -> list[str]:
    return [text_key(run[:_LONGEST_RUN]) for run in prose(page).runs]


def _likely_runs(page: Page, field: Field, value: Value) -> Iterator[int]:
    runs = prose(page).runs
    if field.type == "bool":
        return (n for n, run in enumerate(runs) if value in (parse_bool(run.rpartition(":")[2]), stock_from_text(run)))
    if field.type in ("money", "number"):
        digits = re.sub(r"\D", "", str(value).partition(".")[0])
        return (n for n, run in enumerate(runs) if len(run) < _LONGEST_RUN and digits in "".join(_DIGITS.findall(run)))
    if field.type in ("date", "datetime"):
        day = str(int(str(value)[8:10]))
        return (n for n, run in enumerate(runs) if day in run and len(run) < _LONGEST_RUN)
    key, keys = text_key(str(value)), _run_keys(page)
    opening = (n for n, own in enumerate(keys) if own and key.startswith(own) and own != key)
    spread = [n for n in opening if "".join(keys[n : n + _MOST_SPOTS]).startswith(key)]
    whole = [n for n, own in enumerate(keys) if own == key]
    return iter([*whole, *spread, *(n for n, own in enumerate(keys) if key and key in own and own != key)])


def _with_cuts(page: Page, field: Field, value: Value, spots: list[Spot]) -> Iterator[Spot]:
    # A figure can be read from "Weight: 12 kg" whole, but then nothing would tie it to its label.
    for spot in spots[:1] if field.type != "text" and not field.checks else ():
        if not spot.attribute and (label := _OPENING_LABEL.match(text_at(page, spot))):
            yield replace(spot, before=label[0])
    yield from spots
    for spot in spots:
        text = text_at(page, spot)[:_LONGEST_RUN]
        for start, end in _stretches(page, field, value, text):
            lead = _LAST_WORDS.search(text[max(0, start - _LONGEST_AFFIX) : start])
            trail = _FIRST_WORD.match(text, end)
            before = (lead[0].strip() if lead else "") or text[:start].rstrip()[-1:]
            if not before.isdigit():
                yield replace(spot, before=before, after=trail[0].rstrip() if trail else "")


def _stretches(page: Page, field: Field, value: Value, text: str) -> list[tuple[int, int]]:
    if field.type in ("money", "number"):
        return [(each.start, each.end) for each in find_amounts(Visible(text), page.locale) if each.value == value]
    if field.type in ("date", "datetime"):
        return [(each.start, each.end) for each in find_dates(text, page.locale)]
    if field.type == "bool":
        return [(text.rfind(":") + 1, len(text))] if ":" in text else []
    written, wanted = list(_WORD.finditer(text)), words(str(value))
    keys = [text_key(word[0]) for word in written]
    starts = (n for n in range(len(keys)) if wanted and keys[n : n + len(wanted)] == wanted)
    return [_widened(text, written[n].start(), written[n + len(wanted) - 1].end(), str(value)) for n in starts]


def _widened(text: str, start: int, end: int, value: str) -> tuple[int, int]:
    """Signs that the value itself opens or closes with are no affix."""
    at = text.find(value, max(0, start - len(value)), end + len(value))
    return (at, at + len(value)) if 0 <= at <= start and at + len(value) >= end else (start, end)
