"""The kinds of page that list products, properties or jobs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pagewarden.kinds.definition import Field, Kind
from pagewarden.lists.card_values import entry_of
from pagewarden.lists.cards import CardList, card_list
from pagewarden.lists.emptiness import empty_notice, is_loading
from pagewarden.lists.entries import Entry, ListClaim, Subject, list_claim
from pagewarden.lists.records import declared_list, empty_answer, state_list, subject_of_records
from pagewarden.lists.signs import is_about_property, subjects_of_text
from pagewarden.memoising import computed_once
from pagewarden.page.data import Origin
from pagewarden.page.heading import main_headings
from pagewarden.page.own_content import own_length
from pagewarden.page.prose import prose
from pagewarden.request import KindName
from pagewarden.values.stock import is_buy_control
from pagewarden.witnesses.claim import SURE, Candidate, Claim, Ruling
from pagewarden.witnesses.inquiry import Inquiry

_SUBJECTS: dict[KindName, Subject] = {"product_index": "product", "realestate_index": "realestate", "job_index": "job"}
# Cards this soon after "nothing found" are suggestions, or else the notice is a leftover: nobody can tell.
_NOTICE_REACH = 400
_SAME_LIST = 0.7
_FEWEST_TO_RECOGNISE = 3
# On an index the list follows the heading closely; under an item, its description comes first.
_LONGEST_INTRODUCTION = 1500
_MOST = 0.5
_LEAST_SHARE = 0.15
_LEAST, _IN_DATA, _SUREST = 0.2, 0.75, 1


def _subject(inquiry: Inquiry) -> Subject:
    return _SUBJECTS[inquiry.kind.name]


@computed_once
def _cards(inquiry: Inquiry) -> CardList | None:
    return card_list(inquiry.page, _subject(inquiry))


def _from_declaration(inquiry: Inquiry, _field: Field) -> list[Claim]:
    return [claim] if (claim := declared_list(inquiry.page)) else []


def _from_state(inquiry: Inquiry, _field: Field) -> list[Claim]:
    claim = state_list(inquiry.page, _subject(inquiry)) or empty_answer(inquiry.page)
    return [claim] if claim else []


def _from_layout(inquiry: Inquiry, _field: Field) -> Iterator[Claim]:
    page, cards, notice = inquiry.page, _cards(inquiry), empty_notice(inquiry.page)
    strength = max(SURE, cards.quality) if cards else SURE
    if cards:
        first = cards.members[0].card.node
        yield list_claim("layout", map(entry_of, cards.members), Origin("dom", node=first.parent), strength)
        if notice and not 0 <= prose(page).span(first)[0] - prose(page).span(notice[0])[0] <= _NOTICE_REACH:
            return
    if notice:
        doubt = "the list is still loading" if is_loading(page) else None
        yield ListClaim("layout", [], Origin("dom", node=notice[0]), notice[1], strength, dismissed=doubt)


def _fullest_list(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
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
    support = [replace(claim, value=merged.value) for claim in alike if claim is not fullest]
    reason = "the shown list wins" if fullest is shown else "the page shows only the start of this list"
    return Ruling(Candidate([merged, *support]), reason)


def _overlap(one: ListClaim, other: ListClaim) -> float:
    keys = [{entry.key for entry in claim.entries} for claim in (one, other)]
    return len(keys[0] & keys[1]) / min(map(len, keys))


def _filled(versions: list[Entry]) -> Entry:
    """A card that shows no clear price keeps none: a record's may be a former one."""
    title = next((each.title for each in versions if each.title), None)
    is_card = versions[0].origin.source == "dom"
    price = versions[0].price if is_card else next((each.price for each in versions if each.price), None)
    return replace(versions[0], title=title, price=price)


def _recognise(inquiry: Inquiry) -> float:
    """The more of the page's own text is in the list, the surer."""
    page, subject, cards = inquiry.page, _subject(inquiry), _cards(inquiry)
    if cards is None or len(cards.members) < _FEWEST_TO_RECOGNISE:
        claim = state_list(page, subject) if not main_headings(page) else None
        return _IN_DATA if claim and subject_of_records(page, claim) == subject else 0
    texts = [member.card.text for member in cards.members]
    if sum(_likeliest_subject(inquiry, text) == subject for text in texts) < _MOST * len(texts):
        return 0
    text = prose(page)
    start = next((text.span(heading)[1] for heading in main_headings(page)), 0)
    first, last = (text.span(cards.members[end].card.node)[0] for end in (0, -1))
    introduction = text.text[start:first].split("\n")
    if last < start or (subject == "product" and any(map(is_buy_control, introduction))):
        return 0
    listed = sum(map(len, texts))
    share = min(1, listed / max(1, own_length(page)))
    is_led_by_list = sum(map(len, introduction)) < max(listed, _LONGEST_INTRODUCTION)
    return _LEAST + (_SUREST - _LEAST) * share**0.5 if is_led_by_list and share >= _LEAST_SHARE else 0


def _likeliest_subject(inquiry: Inquiry, text: str) -> Subject | None:
    if is_about_property(text, inquiry.page.locale):
        return "realestate"
    subjects = subjects_of_text(text, inquiry.page.locale)
    return "job" if "job" in subjects else "product" if "product" in subjects else None


_ITEMS = Field(
    name="items",
    type="list",
    declared=(_from_declaration,),
    state=(_from_state,),
    layout=(_from_layout,),
    key=repr,
    rule=_fullest_list,
    required=True,
)

INDEXES = tuple(Kind(name=name, fields=(_ITEMS,), recognise=_recognise, single_item=False) for name in _SUBJECTS)
