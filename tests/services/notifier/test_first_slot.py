"""A watch for slots that begins on a day with none, on a page that does not say so in known words."""

import pytest

from tests.extraction.conftest import Stages
from tests.extraction.recipes.test_lists import cards, lines, table
from tests.services.notifier.story import Story, on

DAYS = {"slots": {"type": "list", "fields": {"day": "date", "branch": "text"}}}
TIMES = {"slots": {"type": "list"}}
SELECTED = {"slots": {"type": "list", "selector": ".free li"}}
# By language: the heading, a notice in unknown words, and two days.
WORDS = {
    "en": ("Passports", "Our diary is bursting. Do drop by again.", "3 June 2027", "4 June 2027"),
    "de": ("Reisepässe", "Unser Kalender platzt aus allen Nähten.", "3. Juni 2027", "4. Juni 2027"),
    "hu": ("Útlevél", "Minden időpont betelt.", "2027. június 3.", "2027. június 4."),
    "ja": ("旅券", "あいにく全て埋まっております。", "2027年6月3日", "2027年6月4日"),
}
_, NOTICE, THIRD, FOURTH = WORDS["en"]
SLOTS = [(THIRD, "Harbour"), (FOURTH, "Town hall")]


def office(content, lang="en"):
    heading = WORDS[lang][0]
    return (
        f'<!doctype html><html lang="{lang}"><title>{heading}</title><main><h1>{heading}</h1>{content}'
        '<h2>Info</h2><ul class="hours"><li>8:00–16:00</li><li>9:00–12:00</li></ul></main></html>'
    )


@pytest.fixture
def watch(store):
    async def play(pages, fields=DAYS, op="new_items"):
        """For each page, the items that were told. Each is read twice, as a check that is confirmed does."""
        stages, story, told = Stages(store), Story(on("slots", op), kind="custom", fields=fields), []
        for page in pages:
            has_fired = story.read(*[await stages.check(page, fields=fields) for _ in range(2)])
            told.append(story.last().values["slots"] if has_fired else None)
        return told

    return play


@pytest.mark.parametrize(("lang", "markup"), [("en", table), ("de", cards), ("hu", lines), ("ja", table)])
@pytest.mark.parametrize("has_notice", [True, False])
async def test_the_first_slot_is_told_and_so_is_its_return(watch, lang, markup, has_notice):
    _, notice, day, _ = WORDS[lang]
    empty, free = office(f"<p>{notice}</p>" * has_notice, lang), office(markup([(day, "Harbour")]), lang)
    slot = [{"day": "2027-06-03", "branch": "Harbour"}]
    assert await watch([empty, empty, free, free, empty, free]) == [None, None, slot, None, None, slot]


@pytest.mark.parametrize("fields", [TIMES, SELECTED])
@pytest.mark.parametrize("op", ["new_items", "changed", "appears"])
async def test_a_time_is_told_wherever_it_appears(watch, fields, op):
    pages = [office(f"<p>Book here.</p>{more}") for more in ("", '<ul class="free"><li>Monday 9:30</li></ul>')]
    assert await watch(pages, fields, op) == [None, ["Monday 9:30"]]


async def test_a_time_that_was_booked_and_comes_free_is_told(watch):
    day = '<div><button class="time" disabled>09:30</button><button class="time" {}>10:00</button></div>'
    assert await watch([office(day.format("disabled")), office(day.format(""))], TIMES) == [None, ["10:00"]]


@pytest.mark.parametrize(
    ("first", "later"),
    [
        (table(SLOTS), cards(SLOTS)),
        (table(SLOTS), cards([("03/06/2027", "Harbour"), ("04/06/2027", "Town hall")])),
        (table(SLOTS[:1]), table(SLOTS)),
        (f"<div hidden>{table(SLOTS)}</div>", table(SLOTS)),
        ('<div class="spinner">…</div>', table(SLOTS)),
        (f"<p>{NOTICE}</p>", f"<p>{NOTICE}</p>{lines([(THIRD, 'We have moved')])}"),
        (lines([(THIRD, "We have moved")]), lines([("1 May 2027", "We are closed, for once")])),
    ],
    ids=["redesigned", "reworded", "longer", "hidden", "loading", "news", "other news"],
)
async def test_a_list_that_was_only_unread_is_not_told_and_nor_is_news(watch, first, later):
    assert await watch([office(first), office(later), office(later)]) == [None] * 3


async def test_a_selector_that_comes_to_match_what_was_there_tells_nothing(watch):
    pages = [office(f'<ul class="{name}"><li>Monday 9:30</li></ul>') for name in ("open", "free")]
    assert await watch(pages, SELECTED) == [None, None]


@pytest.mark.parametrize(("fields", "text"), [(TIMES, "5 tips for a good photo"), (SELECTED, "Closed from 12:00")])
async def test_other_lines_in_the_place_of_the_notice_are_no_slots(watch, fields, text):
    assert await watch([office(f"<p>{NOTICE}</p>"), office(f"<ul><li>{text}</li></ul>")], fields) == [None, None]
