"""What every kind of list shares: its one field, `items`, and how such a page is recognised."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from math import sqrt

from pagewarden.contracts.kinds import item_types
from pagewarden.extraction.amounts.roles import AmountCheck
from pagewarden.extraction.claims import SURE, Candidate, Claim, Ruling, Value
from pagewarden.extraction.documents.data import Origin
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.emptiness import empty_notice, is_loading
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import own_length
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.extraction.list_claims import ListClaim, ListItem, Subject, list_claim
from pagewarden.extraction.lists.card_text import CardText, Details
from pagewarden.extraction.lists.card_values import item_of
from pagewarden.extraction.lists.cards import CardList, card_list, most_listed
from pagewarden.extraction.lists.records import declared_list, empty_answer, feed_list, state_list, subject_of_records
from pagewarden.extraction.lists.signs import is_about_property, subjects_of_text
from pagewarden.extraction.objections import Placement
from pagewarden.values.money import might_hold_amount
from pagewarden.values.stock import is_buy_control
from pagewarden.values.url import item_key

# Cards this soon after "nothing found" are suggestions, or else the notice is a leftover: nobody can tell.
_NOTICE_REACH = 400
_SAME_LIST = 0.7
_FEWEST_TO_RECOGNISE = 3
# On an index the list follows the heading closely; under an item, its description comes first.
_LONGEST_INTRODUCTION = 1500
_MOST = 0.5
_LEAST_SHARE = 0.15
# So many cards are the page's point, however much a shop writes below them.
_LONG_LIST = 8
_SHORTEST_PARAGRAPH = 80
_LONGEST_FACT = 120
_DISCUSSIONS = frozenset(("discussionforumposting", "qapage"))
_LEAST, _IN_DATA, _SUREST = 0.2, 0.75, 1


def items_field(subject: Subject, objection_to: AmountCheck | None, details: Callable[[CardText], Details]) -> Field:
    """An index's `items`.

    `objection_to` says why an amount on a card is not that item's price; without it, items have no price. `details`
    reads the kind's other fields from one card.
    """

    @computed_once
    def cards(page: Page) -> list[tuple[ListItem, Details]]:
        found = card_list(page, subject)
        items = ((each.card.node, item_of(each, objection_to)) for each in (found.members if found else ()))
        return [(item, details(CardText(page, node, item))) for node, item in items]

    def complete(context: Context, records: Value) -> Value:
        shown = {item.key: known for item, known in reversed(cards(context.page))}
        names = item_types(context.kind.name)
        listed = [each for each in records if isinstance(each, dict)] if isinstance(records, list) else []
        return [_completed(each, shown.get(item_key(str(each["url"])), {}) if shown else {}, names) for each in listed]

    def completing(find: Callable[[Page], Iterable[Claim | None]]) -> Finder:
        return lambda context, _: [
            replace(claim, value=complete(context, claim.value)) for claim in find(context.page) if claim
        ]

    return Field(
        name="items",
        declared=(completing(lambda page: [feed_list(page) or declared_list(page)]),),
        state=(completing(lambda page: [_from_state(page, subject)]),),
        layout=(completing(lambda page: _from_layout(page, subject, [item for item, _ in cards(page)])),),
        key=repr,
        rule=_fullest_list,
        required=True,
        complete=complete,
    )


def _completed(record: Details, shown: Details, names: Iterable[str]) -> Value:
    return {name: shown.get(name) if record.get(name) is None else record[name] for name in names}


def _from_state(page: Page, subject: Subject) -> Claim | None:
    return None if feed_list(page) else state_list(page, subject) or empty_answer(page)


def _from_layout(page: Page, subject: Subject, items: list[ListItem]) -> Iterator[Claim]:
    if feed_list(page):
        return
    cards, notice = card_list(page, subject), empty_notice(page)
    strength = max(SURE, cards.quality) if cards else SURE
    if cards:
        first = cards.members[0].card.node
        yield list_claim("layout", items, Origin("dom", node=first.parent), strength)
        if notice and not 0 <= prose(page).span(first)[0] - prose(page).span(notice[0])[0] <= _NOTICE_REACH:
            return
    if notice:
        doubt = Placement.LOADING if is_loading(page) else None
        yield ListClaim("layout", [], Origin("dom", node=notice[0]), notice[1], strength, objection=doubt)


def _fullest_list(context: Context, rivals: Sequence[Candidate]) -> Ruling | None:
    """What is shown wins, unless it is only the start of a longer list. The others fill its gaps."""
    claims = [claim for rival in rivals for claim in rival.claims if isinstance(claim, ListClaim)]
    if not claims or not all(claim.entries for claim in claims):
        return None
    claims.sort(key=lambda claim: (claim.origin.source != "dom", -claim.strength))
    shown = claims[0]
    alike = [claim for claim in claims if _overlap(shown, claim) >= _SAME_LIST]
    if shown.origin.source != "dom" and len(alike) < len(claims):
        return None
    fullest = max(alike, key=lambda claim: len(claim.entries))
    known = [{entry.key: entry for entry in claim.entries} for claim in alike]
    entries = [*fullest.entries, *shown.entries]
    filled = (_filled([each[entry.key] for each in known if entry.key in each]) for entry in entries)
    merged = list_claim(fullest.witness, filled, fullest.origin, fullest.strength)
    merged = replace(merged, value=context.kind.fields[0].complete(context, merged.value))
    support = [replace(claim, value=merged.value) for claim in alike if claim is not fullest]
    reason = "the shown list wins" if fullest is shown else "the page shows only the start of this list"
    return Ruling(Candidate([merged, *support]), reason)


def _overlap(one: ListClaim, other: ListClaim) -> float:
    keys = [{entry.key for entry in claim.entries} for claim in (one, other)]
    return len(keys[0] & keys[1]) / min(map(len, keys))


def _filled(versions: list[ListItem]) -> ListItem:
    """A card that shows no clear price keeps none: a record's may be a former one."""
    title = next((each.title for each in versions if each.title), None)
    is_card = versions[0].origin.source == "dom"
    price = versions[0].price if is_card else next((each.price for each in versions if each.price), None)
    return replace(versions[0], title=title, price=price, date=next((e.date for e in versions if e.date), None))


def recognise_list(subject: Subject, context: Context) -> float:
    """The more of the page's own text is in the list, the surer."""
    page, cards = context.page, card_list(context.page, subject)
    if cards is None or len(cards.members) < _FEWEST_TO_RECOGNISE:
        claim = state_list(page, subject) if not main_headings(page) else None
        return _IN_DATA if claim and subject_of_records(page, claim) == subject else 0
    texts = [member.card.text for member in cards.members]
    if sum(_likeliest_subject(context, text) == subject for text in texts) < _MOST * len(texts):
        return 0
    if subject != "product" and not _states_its_subject(context, texts, subject):
        return 0
    introduction, is_long = _introduction(page, cards), len(texts) >= _LONG_LIST
    # An item's own button comes with its price. Without one, before many cards, it is a filter such as "Buy".
    may_offer_an_item = not is_long or any(map(might_hold_amount, introduction))
    if subject == "product" and may_offer_an_item and any(map(is_buy_control, introduction)):
        return 0
    share = share_of_page(page, cards)
    is_enough = share >= _LEAST_SHARE or (share > 0 and is_long)
    return _sureness(share) if is_enough else 0


def list_could_beat(context: Context, score: float) -> bool:
    """Whether `recognise_list` could give more. This reads no card."""
    page = context.page
    return score < _IN_DATA or score < _sureness(most_listed(page) / max(1, own_length(page)))


def _sureness(share: float) -> float:
    return _LEAST + (_SUREST - _LEAST) * sqrt(share)


def is_a_discussion(page: Page) -> bool:
    """Its posts look like cards, but their links lead to their authors."""
    return any(thing.types & _DISCUSSIONS for thing in things(page))


def _states_its_subject(context: Context, texts: list[str], subject: Subject) -> bool:
    """A job's or a home's card has its facts on short lines. Any paragraph or post may speak of a manager or a room."""
    if is_a_discussion(context.page):
        return False
    facts = ("\n".join(line for line in text.split("\n") if len(line) <= _LONGEST_FACT) or text for text in texts)
    return sum(_likeliest_subject(context, each) == subject for each in facts) >= _MOST * len(texts)


def share_of_page(page: Page, cards: CardList) -> float:
    """How much of the page's own text the cards are. Nothing if they follow a long text, or are a strip above it."""
    listed, share = cards.length, min(1, cards.length / max(1, own_length(page)))
    # Short lines before a list are its filters.
    written = sum(len(line) for line in _introduction(page, cards) if len(line) >= _SHORTEST_PARAGRAPH)
    is_led_by_list = written < max(listed, _LONGEST_INTRODUCTION)
    is_under_heading = prose(page).span(cards.members[-1].card.node)[0] >= _end_of_heading(page)
    is_the_page = share >= _MOST and len(cards.members) >= _LONG_LIST
    return share if is_led_by_list and (is_under_heading or is_the_page) else 0


def _end_of_heading(page: Page) -> int:
    return next((prose(page).span(heading)[1] for heading in main_headings(page)), 0)


def _introduction(page: Page, cards: CardList) -> list[str]:
    text = prose(page)
    return text.text[_end_of_heading(page) : text.span(cards.members[0].card.node)[0]].split("\n")


def _likeliest_subject(context: Context, text: str) -> Subject | None:
    if is_about_property(text, context.page.locale):
        return "realestate"
    subjects = subjects_of_text(text, context.page.locale)
    return "job" if "job" in subjects else "product" if "product" in subjects else None
