"""What each amount is, from the words, the markup and the other amounts beside it."""

import re
from decimal import Decimal
from functools import cache
from itertools import islice, pairwise

from selectolax.lexbor import LexborNode

from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.heading import around_heading
from pagewarden.page.nodes import lineage, names_of
from pagewarden.page.prose import Prose, prose_of
from pagewarden.vocabulary import fold, matcher, meaning, meanings, phrases
from pagewarden.witnesses.regions import why_elsewhere
from pagewarden.witnesses.shop.amounts import Shown, shown_amounts

FORMER = "it is a former or list price"
NET = "it is the price before tax, beside the full one"
OBJECTIONS = {
    "former": FORMER,
    "net_of_pair": NET,
    "saving": "it is a saving",
    "charge": "it is a charge for delivery or an extra",
    "threshold": "it is a threshold",
    "instalment": "it is an instalment or a price for a period",
    "unit": "it is a price for a unit of measure",
    "conditional": "it is for members, for a used item or under some other condition",
    "total": "it is a total",
    "range": "it is one end of a range",
    "zero": "it is zero",
}
_WORDS_REACH = 70
_MOST_WORDS_BETWEEN = 3
_LONGEST_LABEL = 45
_LEVELS_NAMED = 4
# Amounts with no more text than this between them are read as a pair.
_PAIR_GAP = 60
_HIGHEST_TAX_FACTOR = Decimal("1.28")
_LOCAL_TEXT = 600
_SIGN = re.compile(r"(?:^|[^\w%)] ?|\s)([-−–+])$")
_TIMES = re.compile(r"\d ?[x×](?: de| of| sans frais)?$")
_TIMES_AFTER = re.compile(r"[x×] ?\d")
_MULTIBUY = re.compile(r"\b(?:[2-9]|\d\d)\+? (?:for|fur|pour|por|voor|or more)$|\d ?(?:kg|g|l|ml|m) ?=$")
_PERCENT = re.compile(r"(\d{1,2}) ?%")
_BREAK = re.compile(r"[%!|]|\. ")


def read_amounts(page: Page, text: Prose) -> list[tuple[Shown, str | None]]:
    """Each amount in a text, with the reason why it is not the main item's price, if there is one."""
    amounts = shown_amounts(page, text)
    reasons = [
        "it is hidden" if look_of(page, each.node).hidden else why_elsewhere(page, each.node) for each in amounts
    ]
    for number, shown in enumerate(amounts):
        if not reasons[number]:
            floor = amounts[number - 1].end if number else 0
            ceiling = amounts[number + 1].start if number + 1 < len(amounts) else len(text.text)
            shown.role = _role(page, text, shown, floor, ceiling)
    own = [shown for shown, reason in zip(amounts, reasons, strict=True) if not reason]
    for first, second in pairwise(shown for shown in own if shown.role not in OBJECTIONS):
        if second.start - first.end <= _PAIR_GAP:
            _read_as_pair(text, first, second)
    return [(shown, reason or OBJECTIONS.get(shown.role or "")) for shown, reason in zip(amounts, reasons, strict=True)]


def amounts_at(page: Page, node: LexborNode) -> list[tuple[Shown, str | None]]:
    """As `read_amounts`, for the amounts in one element. Only its near surroundings are read, so this is cheap."""
    box = node
    for outer in islice(lineage(node), 1, None):
        if len(" ".join(outer.text()[: _LOCAL_TEXT * 20].split())) > _LOCAL_TEXT:
            break
        box = outer
    text = prose_of(box)
    start, end = text.span(node)
    return [entry for entry in read_amounts(page, text) if entry[0].start < end and entry[0].end > start]


def _role(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> str | None:
    if not shown.value:
        return "zero"
    if look_of(page, shown.node).struck or look_of(page, text.owners[text.run_at(shown.end - 1)]).struck:
        return "former"
    if shown.is_range:
        return "range"
    after = text.text[shown.end : min(ceiling, shown.end + _WORDS_REACH)]
    roles = [
        _role_before(_words_before(page, text, shown, floor), follows_amount=floor and shown.start - floor <= 3),
        _role_after(
            after.partition("\n")[0] or _own_next_line(text, shown, ceiling),
            leads_on="\n" not in after and ceiling - shown.end == len(after) and ceiling < len(text.text),
        ),
        _role_by_name(page, text, shown, floor, ceiling),
    ]
    order = (*OBJECTIONS, "net", "piece", "current", "regular", "price")
    return next((role for role in order if role in roles), None)


def _own_box(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> list[LexborNode]:
    """The elements around an amount that hold no other amount and few words, innermost first."""
    boxes = []
    for node in lineage(shown.node):
        start, end = text.span(node)
        is_small = end - start <= 2 * _WORDS_REACH and node.mem_id not in around_heading(page)
        if start < floor or end > ceiling or not is_small:
            break
        boxes.append(node)
    return boxes


def _words_before(page: Page, text: Prose, shown: Shown, floor: int) -> str:
    """The rest of the amount's line, or else the line above if that is its label."""
    *above, line = text.text[max(floor, shown.start - _WORDS_REACH) : shown.start].split("\n")
    if not line.strip() and above and len(above[-1]) <= _LONGEST_LABEL:
        label_start = shown.start - len(line) - 1 - len(above[-1])
        boxes = _own_box(page, text, shown, floor, shown.end + _LONGEST_LABEL)
        in_one_box = any(text.span(box)[0] == label_start for box in boxes) or shown.node.tag == "dd"
        line = above[-1] if in_one_box or above[-1].endswith(":") else ""
    return fold(line)


def _own_next_line(text: Prose, shown: Shown, ceiling: int) -> str:
    """What stands under an amount is about it only if the two are alone in a box."""
    for node in islice(lineage(shown.node), _LEVELS_NAMED):
        start, end = text.span(node)
        if end > shown.end:
            is_alone = start == shown.start and end <= min(ceiling, shown.end + _LONGEST_LABEL // 2)
            return text.text[shown.end : end] if is_alone else ""
    return ""


def _role_before(words: str, *, follows_amount: object) -> str | None:
    if (sign := _SIGN.search(words)) and (words == sign[1] or sign[1] in "+−") and not follows_amount:
        return "charge" if sign[1] == "+" else "saving"
    if _TIMES.search(words):
        return "instalment"
    if _MULTIBUY.search(words.rstrip(": ")):
        return "conditional"
    roles = [
        meaning(phrase[0], "price_roles", "before")
        for phrase in matcher("price_roles", "before").finditer(words)
        if len((rest := words[phrase.end() :]).split()) <= _MOST_WORDS_BETWEEN and not _BREAK.search(rest[1:])
    ]
    if roles and roles[-1] == "charge" and _is_free_badge(words):
        return None
    if roles and roles[-1] == "current":
        return "conditional" if "conditional" in roles else "current"
    return next((role for role in reversed(roles) if role != "price"), "price" if roles else None)


def _is_free_badge(words: str) -> bool:
    """ "Free delivery" before an amount, with no "over" or "from" in between, is a badge and not its label."""
    last = words.split()[-1]
    ends_there = matcher("price_roles", "before", "charge").fullmatch(last) or matcher("price_roles", "free").match(
        last
    )
    return bool(ends_there and matcher("price_roles", "free").search(words))


@cache
def _per(units: str) -> re.Pattern[str]:
    per, unit = (matcher("price_roles", "unit", key).pattern for key in ("per", units))
    return re.compile(rf"(?:/|{per}) ?(?:\d[\d.,]* ?)?(?:{unit})")


def _role_after(written: str, *, leads_on: bool) -> str | None:
    """`leads_on`: these words run up to the next amount, and so may be its label."""
    words = fold(written).lstrip("*( ")
    if _per("measures").match(words):
        return "unit"
    if _per("pieces").match(words) or words.startswith("each"):
        return "piece"
    if _TIMES_AFTER.match(words):
        return "instalment"
    phrase = matcher("price_roles", "after").match(words)
    if not phrase:
        return None
    role = meaning(phrase[0], "price_roles", "after")
    is_next_label = leads_on and (words.endswith(":") or matcher("price_roles", "before").match(words))
    if role == "charge" and words[phrase.end() :].strip(" ).*"):
        return None
    return None if is_next_label and (role != "net" or words.endswith(":")) and role != "instalment" else role


def _role_by_name(page: Page, text: Prose, shown: Shown, floor: int, ceiling: int) -> str | None:
    for node in _own_box(page, text, shown, floor, ceiling)[:_LEVELS_NAMED]:
        # Utility classes carry a condition (`before:`, `md:`) or describe a state, and name nothing.
        names = names_of(node)
        if roles := meanings(names, "markup_names", "role"):
            return next((role for role in roles if role in OBJECTIONS), roles[0])
    return None


def _read_as_pair(text: Prose, first: Shown, second: Shown) -> None:
    if first.value == second.value:
        return
    low, high = sorted((first, second), key=lambda shown: shown.value)
    between = text.text[first.end : second.start].strip().lower()
    if low is first and between in phrases("amounts", "range"):
        first.role = second.role = "range"
    elif low.role == "net" and high.value <= low.value * _HIGHEST_TAX_FACTOR:
        low.role = "net_of_pair"
    elif low.role == "piece" and high.role != "piece":
        low.role = "unit"
    elif high.role != "current" and (high.role == "regular" or low.role == "current" or _discounts(text, low, high)):
        high.role = "former"
    elif high.role is None and not any(map(str.isalpha, between)):
        high.role = "higher"


def _discounts(text: Prose, low: Shown, high: Shown) -> bool:
    """Whether a percentage beside two amounts is the step from one to the other."""
    start, end = min(low.start, high.start), max(low.end, high.end)
    around = text.text[max(0, start - _LONGEST_LABEL) : end + _LONGEST_LABEL]
    cut = 100 - 100 * low.value / high.value
    return any(abs(int(percent) - cut) <= 1 for percent in _PERCENT.findall(around))
