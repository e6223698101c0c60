"""The price as a person finds it, and how it is weighed against the price that the page declares."""

from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from itertools import islice

from pagewarden.kinds.definition import Field
from pagewarden.page import Page, per_page
from pagewarden.page.appearance import box_of
from pagewarden.page.data import Origin
from pagewarden.page.heading import main_headings
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.prose import prose
from pagewarden.vocabulary import matcher
from pagewarden.witnesses.claim import CLOSE, SURE, Candidate, Claim, Ruling
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.nearness import distance, near_heading, run_of
from pagewarden.witnesses.shop.amounts import Shown
from pagewarden.witnesses.shop.controls import buy_controls
from pagewarden.witnesses.shop.roles import FORMER, NET, OBJECTIONS, read_amounts

# What each sign adds to an amount's strength, or takes from it.
_BASE = 0.1
_NEAR_HEADING = 0.35
_NEAR_BUY_CONTROL = 0.2
_NAMED_AS_PRICE = 0.12
_STANDS_ALONE = 0.12
_FIRST_AFTER_HEADING = 0.12
_REPEATED = 0.04
_LARGEST_TYPE = 0.15
_BY_ROLE = {"current": 0.1, "price": 0.1, "higher": -0.25, "net": -0.1, "piece": -0.03}
_IN_A_SENTENCE = -0.3
_AN_OPTION = -0.25
_NO_MARK = -0.1
_A_FROM_PRICE = -0.05
_FAR_ON_SCREEN = -0.2

_HALF_FROM_CONTROL = 15
_MOST_CONTROLS = 10
_LEVELS_NAMED = 3
_WORDS_ALONE = 3
_WORDS_OF_SENTENCE = 6
_SCREEN_HEIGHT = 900
# A visible price overrules a declared one that is not shown only if it is this strong.
_WELL_SUPPORTED = 0.62
_SNIPPET_REACH = 40


def visible_price(inquiry: Inquiry, _field: Field) -> list[Claim]:
    return price_claims(inquiry.page)


@per_page
def price_claims(page: Page) -> list[Claim]:
    """A claim for every amount on the page; those that are not the price are dismissed, with the reason."""
    amounts = read_amounts(page, prose(page))
    standing = [shown for shown, objection in amounts if not objection]
    bonuses = _bonuses(page, standing)
    return [
        Claim(
            "layout",
            shown.value,
            Origin("dom", node=shown.node),
            _snippet(page, shown),
            _strength(page, shown) + bonuses.get(shown.start, 0) if shown.role or not objection else 0,
            shown.mark,
            objection,
        )
        for shown, objection in amounts
    ]


def _bonuses(page: Page, standing: list[Shown]) -> dict[int, float]:
    """What an amount gains by comparison with the others, by its place in the text."""
    counts = Counter(shown.value for shown in standing)
    bonuses = {shown.start: _REPEATED if counts[shown.value] > 1 else 0.0 for shown in standing}
    plain = [shown for shown in standing if _words_around(page, shown) < _WORDS_OF_SENTENCE and shown.role != "higher"]
    if plain and main_headings(page):
        text = prose(page)
        first = max(plain, key=lambda shown: near_heading(page, text.run_at(shown.start)))
        bonuses[first.start] += _FIRST_AFTER_HEADING
    sizes = {shown.start: _type_size(page, shown) for shown in standing}
    if len(set(sizes.values()) - {0}) > 1:
        largest = max(sizes.values())
        bonuses.update({start: bonuses[start] + _LARGEST_TYPE for start, size in sizes.items() if size == largest})
    return bonuses


def _type_size(page: Page, shown: Shown) -> float:
    text = prose(page)
    owners = text.owners[text.run_at(shown.start) : text.run_at(shown.end - 1) + 1]
    return max((box.font_size for owner in owners if (box := box_of(owner))), default=0)


def _strength(page: Page, shown: Shown) -> float:
    run, words = prose(page).run_at(shown.start), _words_around(page, shown)
    around = list(islice(lineage(shown.node), _LEVELS_NAMED))
    signs = (
        (_NEAR_HEADING, near_heading(page, run)),
        (_NEAR_BUY_CONTROL, _near_control(page, run)),
        (_NAMED_AS_PRICE, any(matcher("markup_names", "price", "price").search(names_of(node)) for node in around)),
        (_STANDS_ALONE, words <= _WORDS_ALONE),
        (_IN_A_SENTENCE, words >= _WORDS_OF_SENTENCE),
        (_AN_OPTION, any(node.tag in ("option", "label") for node in around)),
        (_NO_MARK, not shown.mark),
        (_A_FROM_PRICE, shown.is_from),
        (_FAR_ON_SCREEN, _is_far_on_screen(page, shown)),
    )
    return _BASE + _BY_ROLE.get(shown.role or "", 0) + sum(weight * sign for weight, sign in signs)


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


@per_page
def _control_runs(page: Page) -> list[int]:
    return [run_of(page, control.node) for control in buy_controls(page)[:_MOST_CONTROLS]]


def _near_control(page: Page, run: int) -> float:
    return max((1 / (1 + distance(page, at, run) / _HALF_FROM_CONTROL) for at in _control_runs(page)), default=0)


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


def is_positive(_inquiry: Inquiry, claim: Claim) -> str | None:
    return None if isinstance(claim.value, Decimal) and claim.value > 0 else "zero is a placeholder, not a price"


def is_not_superseded(inquiry: Inquiry, claim: Claim) -> str | None:
    """A declared price fails where the page shows that very amount as something else, and not as the price."""
    if claim.witness not in ("declared", "state"):
        return None
    same = [shown for shown in price_claims(inquiry.page) if shown.value == claim.value]
    telling = (FORMER, NET, *(OBJECTIONS[role] for role in ("instalment", "unit", "conditional")))
    against = max((shown for shown in same if shown.dismissed in telling), key=lambda s: s.strength, default=None)
    current = max((shown.strength for shown in same if not shown.dismissed), default=0)
    if against is None or against.strength < SURE - CLOSE or current >= against.strength - CLOSE:
        return None
    return f"the page shows this amount, but {against.dismissed}"


def what_a_buyer_pays(_inquiry: Inquiry, rivals: Sequence[Candidate]) -> Ruling | None:
    declared = [rival for rival in rivals if rival.strength("declared") >= SURE]
    if shown := _clear_leader([rival for rival in declared if rival.strength("layout") >= SURE - CLOSE]):
        return Ruling(shown, "the declared price is shown as the current one")
    visible = _clear_leader(rivals)
    if visible and (visible.strength("layout") >= _WELL_SUPPORTED or len(visible.witnesses) > 1):
        reason = "no declared price is shown as the current one, and this visible price is well supported"
        return Ruling(visible, reason, disputed=bool(declared))
    if len(declared) == 1 and not any(rival.strength("layout") >= SURE for rival in rivals):
        return Ruling(declared[0], "the declaration wins over script state", disputed=True)
    return None


def _clear_leader(candidates: Sequence[Candidate]) -> Candidate | None:
    ranked = sorted(candidates, key=lambda candidate: -candidate.strength("layout"))
    strengths = [*(candidate.strength("layout") for candidate in ranked), 0, 0]
    return ranked[0] if strengths[0] - strengths[1] >= CLOSE else None
