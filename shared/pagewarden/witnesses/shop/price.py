"""The price as a person finds it: by what surrounds an amount, and by how it compares with the others."""

from collections import Counter
from decimal import Decimal
from itertools import islice
from math import inf

from pagewarden.kinds.definition import Field
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.appearance import box_of
from pagewarden.page.data import Origin
from pagewarden.page.heading import main_headings
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.prose import prose
from pagewarden.values.currency import codes_for, local_currency
from pagewarden.vocabulary import matcher
from pagewarden.witnesses.claim import SURE, Claim
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.nearness import distance, heading_runs, near_heading
from pagewarden.witnesses.regions import leads_away
from pagewarden.witnesses.shop.amounts import Shown
from pagewarden.witnesses.shop.options import options_among, small_boxes
from pagewarden.witnesses.shop.placement import control_runs, has_own_heading, is_half_a_pair, latecomers, stand_ins
from pagewarden.witnesses.shop.roles import FORMER, Amounts, read_amounts

# What each sign adds to an amount's strength, or takes from it.
_BASE = 0.03
_NEAR_HEADING = 0.35
_NEAR_BUY_CONTROL = 0.2
_NAMED_AS_PRICE = 0.12
_STANDS_ALONE = 0.12
_NEAREST_TO_HEADING = 0.12
_REPEATED = 0.04
_LARGEST_TYPE = 0.15
_BY_ROLE = {"current": 0.12, "price": 0.2, "some_price": -0.05, "higher": -0.25, "net": -0.1, "piece": -0.03}
_BESIDE_ITS_FORMER_PRICE = 0.12
_IN_PLACE_OF_THE_PRICE = -0.45
_HALF_A_PAIR = -0.4
_A_RANGE_NARROWED = -0.3
_UNDER_ANOTHER_HEADING = -0.25
_IN_A_SENTENCE = -0.3
_AN_OPTION = -0.4
_A_LINK = -0.25
_PAST_THE_PRICES_PLACE = -0.25
_FORMER_ELSEWHERE = -0.25
_FAR_ON_SCREEN = -0.2
_A_CONVERSION = -0.2
_FOR_SCREEN_READERS = -0.12
_UNKNOWN_LABEL = -0.3
_UNKNOWN_NOTE = -0.12
_NO_MARK = -0.1
_A_FROM_PRICE = -0.05
_LEAST_STRENGTH = 0.01
_CLEARLY_LIKELIER = 0.25

# Distances, in pieces of text.
_HALF_FROM_CONTROL = 15
_SIDE_BY_SIDE = 2

_LEVELS_NAMED = 3
_MOST_RANGES = 20
_WORDS_ALONE = 3
_WORDS_OF_SENTENCE = 6
_SCREEN_HEIGHT = 900  # pixels
# In characters.
_NEXT_BLOCK = 60
_SNIPPET_REACH = 40


def visible_price(inquiry: Inquiry, _field: Field) -> list[Claim]:
    return price_claims(inquiry.page)


@computed_once
def page_amounts(page: Page) -> Amounts:
    return read_amounts(page, prose(page))


@computed_once
def price_claims(page: Page) -> list[Claim]:
    """A claim for every amount on the page; those that are not the price are dismissed, with the reason."""
    amounts = page_amounts(page)
    options = options_among(page, [shown for shown, objection in amounts if not objection])
    for shown, is_chosen in options:
        # The words beside an option are its name.
        shown.is_explained = shown.is_explained or is_chosen
    strengths = {shown.start: _own_strength(page, shown) for shown, objection in amounts if shown.role or not objection}
    for start, change in _comparisons(page, amounts, strengths, [shown for shown, chosen in options if not chosen]):
        strengths[start] += change
    _hold_back_later_amounts(page, [shown for shown, objection in amounts if not objection], strengths)
    return [
        Claim(
            "layout",
            shown.value,
            Origin("dom", node=shown.node),
            _snippet(page, shown),
            min(1, max(_LEAST_STRENGTH, strengths.get(shown.start, 0))),
            shown.mark,
            objection,
        )
        for shown, objection in amounts
    ]


def _hold_back_later_amounts(page: Page, standing: list[Shown], strengths: dict[int, float]) -> None:
    """A likely price is not beaten by a somewhat likelier one further down, as another seller's often is."""
    below = (shown for shown in standing if prose(page).run_at(shown.start) >= min(heading_runs(page), default=0))
    first = next((shown for shown in below if strengths[shown.start] >= SURE), None)
    if first is None:
        return
    for shown in standing:
        if (
            shown.start > first.end + _NEXT_BLOCK
            and shown.value != first.value
            and 0 < strengths[shown.start] - strengths[first.start] < _CLEARLY_LIKELIER
        ):
            strengths[shown.start] = strengths[first.start]


def _own_strength(page: Page, shown: Shown) -> float:
    run, words = prose(page).run_at(shown.start), _words_around(page, shown)
    names = "|".join(map(names_of, islice(lineage(shown.node), _LEVELS_NAMED)))
    is_named = bool(matcher("markup_names", "price", "price").search(names))
    signs = (
        (_NEAR_HEADING, near_heading(page, run)),
        (_NEAR_BUY_CONTROL, _near_control(page, run)),
        (_NAMED_AS_PRICE, is_named),
        (_FOR_SCREEN_READERS, bool(matcher("markup_names", "control", "for_screen_readers").search(names))),
        (_STANDS_ALONE, words <= _WORDS_ALONE),
        (_IN_A_SENTENCE, words >= _WORDS_OF_SENTENCE),
        (_A_LINK, any(box.tag == "a" and leads_away(page, box) for box in small_boxes(page, shown))),
        (_UNKNOWN_LABEL, _has_unknown_label(shown)),
        (_UNKNOWN_NOTE, shown.has_note and not (is_named or shown.role or shown.is_reduced or shown.is_explained)),
        (_BESIDE_ITS_FORMER_PRICE, shown.is_reduced),
        (_UNDER_ANOTHER_HEADING, has_own_heading(page, shown)),
        (_NO_MARK, not shown.mark),
        (_A_FROM_PRICE, shown.is_from),
        (_FAR_ON_SCREEN, _is_far_on_screen(page, shown)),
    )
    return _BASE + _BY_ROLE.get(shown.role or "", 0) + sum(weight * sign for weight, sign in signs)


def _has_unknown_label(shown: Shown) -> bool:
    """A label that is not understood may well say that this is some other amount."""
    return bool(shown.label) and not (shown.role or shown.is_reduced or shown.is_explained)


def _is_narrowed(shown: Shown, standing: list[Shown]) -> bool:
    """A range gives way to the price of the variant that is chosen."""
    return bool(shown.up_to) and any(shown.value < each.value <= (shown.up_to or 0) for each in standing)


def _comparisons(
    page: Page, amounts: Amounts, strengths: dict[int, float], options: list[Shown]
) -> list[tuple[int, float]]:
    """What each amount that may be the price gains or loses beside the others, by its place in the text."""
    standing = [shown for shown, objection in amounts if not objection]
    counts = Counter(shown.value for shown in standing)
    runs = [prose(page).run_at(shown.start) for shown, objection in amounts if shown.role or not objection]
    on_options = {shown.start for shown in options}
    sizes = {shown.start: _type_size(page, shown) for shown in standing}
    largest = max(sizes.values()) if len(set(sizes.values()) - {0}) > 1 else None
    signs = (
        (_REPEATED, [shown for shown in standing if counts[shown.value] > 1]),
        (_NEAREST_TO_HEADING, _nearest(page, [shown for shown in standing if shown.start not in on_options])),
        (_LARGEST_TYPE, [shown for shown in standing if sizes[shown.start] == largest]),
        (_FORMER_ELSEWHERE, _former_elsewhere(amounts, strengths) if len(counts) > 1 else []),
        (_AN_OPTION, options),
        (_A_CONVERSION, _conversions(page, standing)),
        (_PAST_THE_PRICES_PLACE, latecomers(page, amounts, standing)),
        (_IN_PLACE_OF_THE_PRICE, stand_ins(page, standing)),
        (_HALF_A_PAIR, [shown for shown in standing if not shown.role and is_half_a_pair(page, shown, runs)]),
        (_A_RANGE_NARROWED, [shown for shown in standing[:_MOST_RANGES] if _is_narrowed(shown, standing)]),
    )
    return [(shown.start, change) for change, marked in signs for shown in marked]


def _former_elsewhere(amounts: Amounts, strengths: dict[int, float]) -> list[Shown]:
    """Amounts that are also shown as a former price, in a place that is about as prominent."""
    former: dict[Decimal, float] = {}
    for shown in (shown for shown, objection in amounts if objection == FORMER):
        former[shown.value] = max(strengths[shown.start], former.get(shown.value, -inf))
    standing = (shown for shown, objection in amounts if not objection)
    return [shown for shown in standing if strengths[shown.start] - former.get(shown.value, -inf) < _CLEARLY_LIKELIER]


def _nearest(page: Page, standing: list[Shown]) -> list[Shown]:
    """The amount nearest to the heading. One right beside it is as near: order alone must not choose between them."""
    text = prose(page)
    plain = [shown for shown in standing if _words_around(page, shown) < _WORDS_OF_SENTENCE and shown.role != "higher"]
    plain = [shown for shown in plain if not _has_unknown_label(shown)]
    if not plain or not main_headings(page):
        return []
    first = max(plain, key=lambda shown: near_heading(page, text.run_at(shown.start)))
    last_run = text.run_at(first.end - 1)
    return [
        each for each in plain if each is first or distance(page, last_run, text.run_at(each.start)) <= _SIDE_BY_SIDE
    ]


def _conversions(page: Page, standing: list[Shown]) -> list[Shown]:
    """Amounts in a foreign currency, on a page that also gives one in its own."""
    local = local_currency(page.locale)
    foreign = [shown for shown in standing if shown.mark and local not in codes_for(shown.mark)]
    return foreign if len(foreign) < sum(bool(shown.mark) for shown in standing) else []


def _type_size(page: Page, shown: Shown) -> float:
    text = prose(page)
    owners = text.owners[text.run_at(shown.start) : text.run_at(shown.end - 1) + 1]
    return max((box.font_size for owner in owners if (box := box_of(owner))), default=0)


def _words_around(page: Page, shown: Shown) -> int:
    """How many words share the amount's element; if none do, how many flow around that element."""
    text = prose(page)
    first, last = text.run_at(shown.start), text.run_at(shown.end - 1)
    own = (
        text.text[text.starts[first] : shown.start]
        + " "
        + text.text[shown.end : text.starts[last] + len(text.runs[last])]
    )
    outer = {node.mem_id for node in islice(lineage(shown.node), _LEVELS_NAMED)}
    for number, edge in ((first - 1, text.starts[first] - 1), (last + 1, text.starts[last] + len(text.runs[last]))):
        if 0 <= number < len(text.runs) and text.text[edge] == " " and text.owners[number].mem_id in outer:
            own += " " + text.runs[number]
    return sum(any(map(str.isalpha, word)) for word in own.split())


def _near_control(page: Page, run: int) -> float:
    return max((1 / (1 + distance(page, at, run) / _HALF_FROM_CONTROL) for at in control_runs(page)), default=0)


def _is_far_on_screen(page: Page, shown: Shown) -> bool:
    text = prose(page)
    box = box_of(text.owners[text.run_at(shown.start)])
    headings = [found for node in main_headings(page) if (found := box_of(node))]
    return bool(box and headings) and all(box and abs(box.y - each.y) > _SCREEN_HEIGHT for each in headings)


def _snippet(page: Page, shown: Shown) -> str:
    text = prose(page).text
    before = text[max(0, shown.start - _SNIPPET_REACH) : shown.start].rpartition("\n")[2]
    after = text[shown.end : shown.end + _SNIPPET_REACH].partition("\n")[0]
    return " ".join(f"{before}{text[shown.start : shown.end]}{after}".split())
