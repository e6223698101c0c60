"""What amounts say of each other. Order and arithmetic hold in any language, where words may not be known."""

import re
from decimal import Decimal
from itertools import pairwise, permutations

from pagewarden.extraction.amounts.finding import ShownAmount
from pagewarden.extraction.amounts.wording import role_before
from pagewarden.extraction.documents.prose import Prose
from pagewarden.values.currency import codes_for
from pagewarden.values.locale import SiteLocale
from pagewarden.values.money import CENT
from pagewarden.values.stock import is_buy_control
from pagewarden.values.tax import could_be_a_discount, could_be_tax, local_tax_rate
from pagewarden.values.vocabulary import fold, matcher, phrases

# The roles of an amount that may yet be the price.
_OPEN = (None, "net", "piece", "current", "regular", "price", "some_price", "opening", "higher")
# Amounts with no more text than this between them are read together.
_PAIR_GAP = 60
# Words that are not understood cast doubt this far.
NEAR = 90
_WORDS_REACH = 45
_NEIGHBOURS = 3
_HIGHEST_TAX_FACTOR = Decimal("1.28")
_DEEPEST_UNSTATED_CUT = Decimal("2.5")
_DEEPER_THAN_A_CARDS = Decimal("0.67")
_HIGHEST_INTEREST_FACTOR = Decimal("1.5")
FEWEST_INSTALMENTS = 3
_SURELY_THE_WHOLE = 5
_MOST_WORDS_BESIDE_A_CUT = 2
_MOST_WORDS_OF_A_LABEL = 3
_FOOTNOTE_MARKS = set("*†‡")
_PERCENT = re.compile(r"(\d{1,2})(?:[.,]\d\d?)? ?%|% ?(\d{1,2})")
_MULTIBUY = re.compile(r"\b(\d\d?) ?(?:/|[^\W\d]{1,4})$")
_COUNT = re.compile(r"(?<![\d.,])\d{1,2}(?![\d.,]| ?%)")


def relate(text: Prose, own: list[ShownAmount], locale: SiteLocale) -> None:
    """Settles the roles that follow from an amount's neighbours. `own` are the main item's amounts, in order."""
    for low, high in pairwise(own):
        if low.value < high.value and text.text[low.end : high.start].strip().lower() in phrases("amounts", "range"):
            _read_as_range(low, high)
    former = {shown.value for shown in own if shown.is_former}
    has_current = any(shown.role == "current" for shown in own)
    for number, shown in enumerate(own):
        if shown.role == "opening" and has_current:
            shown.role = "conditional"
        else:
            _read_among(text, shown, _neighbours(own, number))
    _mark_reduced(own)
    for total, part in pairwise(own):
        if part.role == "instalment" and _adds_up(text, part, total):
            total.is_explained = True
    _mark_full_prices(own)
    for first, second in pairwise(shown for shown in own if shown.role in _OPEN):
        if first.value != second.value and first.value + second.value not in former:
            _read_as_pair(text, first, second, locale)
    # Pairs have brought more former prices to light.
    _mark_reduced(own)


def _read_among(text: Prose, shown: ShownAmount, near: list[ShownAmount]) -> None:
    prices = [each.value for each in near if each.role in _OPEN]
    if shown.role == "about":
        shown.role = "estimate" if prices else "price"
    elif shown.role == "instalment" and prices and shown.value > max(prices):
        shown.role = None  # no part is greater than the whole
    elif shown.role == "net":
        _read_as_net(shown, near)
    elif shown.role in (None, "current", "price", "some_price"):
        shown.role = _role_by_sum(text, shown, near) or shown.role


def _mark_reduced(own: list[ShownAmount]) -> None:
    for pair in pairwise(shown for shown in own if shown.role in _OPEN or shown.is_former):
        low, high = sorted(pair, key=lambda shown: shown.value)
        if high.is_former and low.value < high.value and _are_together(*pair):
            low.is_reduced = low.is_reduced or _could_be_reduced(low, high)
            high.is_replaced = high.is_replaced or not (low.before or low.after)


def _read_as_range(low: ShownAmount, high: ShownAmount) -> None:
    """A dash also parts a price from its former one."""
    if _are_together(low, high) and not high.is_former:
        low.is_from, low.up_to, high.role = True, high.value, "range"


def _could_be_reduced(low: ShownAmount, former: ShownAmount) -> bool:
    """A word or two that are not understood are excused only beside an amount that is plainly the former price."""
    if not (low.label or low.has_note):
        return True
    is_likely_step = former.value <= low.value * _DEEPEST_UNSTATED_CUT
    is_plain = not low.label or (former.role == "former" and not could_be_tax(low.value, former.value))
    return is_likely_step and is_plain and len(low.extra_words) <= _MOST_WORDS_BESIDE_A_CUT


def _are_together(first: ShownAmount, second: ShownAmount, gap: int = _PAIR_GAP) -> bool:
    is_one_currency = not (first.mark and second.mark) or set(codes_for(first.mark)) & set(codes_for(second.mark))
    return max(second.start - first.end, first.start - second.end) <= gap and bool(is_one_currency)


def _neighbours(own: list[ShownAmount], number: int) -> list[ShownAmount]:
    shown, around = own[number], own[max(0, number - _NEIGHBOURS) : number + _NEIGHBOURS + 1]
    return [each for each in around if each is not shown and abs(each.start - shown.start) <= _NEIGHBOURS * _PAIR_GAP]


def _read_as_net(net: ShownAmount, near: list[ShownAmount]) -> None:
    """A class may call an amount old that is, by the price before tax beside it, the one in force."""
    for gross in near:
        if gross.role in ("named_former", "former") and could_be_tax(net.value, gross.value):
            # Software calls the price "without tax" in its markup even where no tax is ever shown.
            if net.is_worded_net:
                net.role = "net_of_pair"
                if gross.role == "named_former" and not any(each.role in _OPEN for each in near):
                    gross.role = None
            return


def _role_by_sum(text: Prose, shown: ShownAmount, near: list[ShownAmount]) -> str | None:
    for one, other in permutations(near, 2):
        if other.role not in _OPEN or other.extra_words:
            continue
        # What is called the price yields only in a bill: itself, less a saving, and then what is left.
        could_yield = shown.role is None or shown.start < one.start < other.start
        could_yield = could_yield and not (shown.extra_words and one.extra_words)
        if one.role == "saving" and shown.value == one.value + other.value and could_yield:
            return "former"
        if shown.value == one.value - other.value and (shown.label or shown.has_note):
            return "saving"
    after = _words_after(text, shown)
    # "/ set, 10 sets or more" counts pieces, and not payments.
    counts = [] if after.lstrip().startswith("/") else list(map(int, _COUNT.findall(f"{shown.label} | {after}")))
    totals = [shown.value * count for count in counts if count >= FEWEST_INSTALMENTS]
    prices = [each.value for each in near if each.role in _OPEN and each.value > shown.value]
    if any(price - 1 <= total <= price * _HIGHEST_INTEREST_FACTOR for total in totals for price in prices):
        return "instalment"
    return None


def _read_as_pair(text: Prose, first: ShownAmount, second: ShownAmount, locale: SiteLocale) -> None:
    low, high = sorted((first, second), key=lambda shown: shown.value)
    between = fold(text.text[first.end : second.start])
    is_worded = _is_worded_pair(text, first, second) and not low.is_explained
    if not _are_together(first, second, NEAR if is_worded else _PAIR_GAP) or (low.up_to and high.value <= low.up_to):
        return
    if _is_before_tax(text, low, high, locale):
        low.role, high.is_explained = "net_of_pair", True
    elif low.role == "piece" and high.role != "piece" and _is_multiple(low.value, high.value):
        low.role = "unit"
    elif high is first and matcher("price_roles", "reduced_to").fullmatch(between):
        high.role = "former"
    elif is_worded:
        _read_by_words(text, first, second)
    elif (low.role == "current" and (high.role != "current" or high is first)) or discounts(text, low, high):
        high.role = "former"
    elif low.is_explained and high is first and high.role is None and not (high.is_explained or high.is_reduced):
        high.role = "higher"
    elif not low.extra_words and high.value <= low.value * _DEEPEST_UNSTATED_CUT:
        if high.role == "regular":
            high.role = "former"
        elif high.role in (None, "piece") and (low.role == "piece" or not any(map(str.isalpha, between))):
            high.role = "higher"


def _is_worded_pair(text: Prose, first: ShownAmount, second: ShownAmount) -> bool:
    """What follows the buy control is another offer, and casts doubt only on a lower amount with words."""
    lines = text.text[first.end : second.start][:NEAR].split("\n")
    has_words = first.extra_words or second.extra_words or _loose_words(first, second)
    is_qualified = second.extra_words and (first.extra_words or first.after[:1] in _FOOTNOTE_MARKS)
    is_a_step_up = first.value < second.value <= first.value * _DEEPEST_UNSTATED_CUT and not first.is_reduced
    return bool(has_words) and (bool(is_qualified and is_a_step_up) or not any(map(is_buy_control, lines)))


def _loose_words(first: ShownAmount, second: ShownAmount) -> set[str]:
    """Those between two amounts that may be about either."""
    between = first.words_after if first.ceiling == second.start or first.value < second.value else ()
    low, high = sorted((first, second), key=lambda shown: shown.value)
    # A footnote's mark stands for words that are elsewhere.
    footnote = {low.after[:1]} & _FOOTNOTE_MARKS - {high.after[:1]}
    return set(between).difference(first.extra_words, second.extra_words) | footnote


def _read_by_words(text: Prose, first: ShownAmount, second: ShownAmount) -> None:
    """Of two near amounts, one with words that are not understood is not the price. If both have some, neither is.

    The lower one is for a card, an app or a month, and the higher one is a list price, whatever those are called.
    """
    low, high = sorted((first, second), key=lambda shown: shown.value)
    loose, is_a_step = _loose_words(first, second), high.value <= low.value * _DEEPEST_UNSTATED_CUT
    # A list price has a short label. A whole sentence may as well say that everyone else pays the higher amount.
    is_told_of = is_a_step and len(high.extra_words) > _MOST_WORDS_OF_A_LABEL
    if not low.extra_words and (low.is_reduced or not (loose or is_told_of)):
        high.role = "unexplained" if is_a_step or low.is_reduced else high.role
        return
    is_set_forth = high is first and bool(high.extra_words) and low.value <= high.value * _DEEPER_THAN_A_CARDS
    high.may_be_former = is_a_step and (is_set_forth or role_before(low.before, follows_amount=False) == "current")
    # A few times an amount may be what several pieces cost. Beside many times more, it is a fee or an instalment.
    is_far_above = high.value >= low.value * _SURELY_THE_WHOLE
    is_bare = (is_a_step or is_far_above) and not (
        loose or high.extra_words or high.may_be_former or discounts(text, low, high)
    )
    high.is_full_price = is_bare or bool(matcher("price_roles", "without").search(" ".join(high.extra_words)))
    is_main = is_far_above and (high is first or not high.extra_words)
    is_main = is_main or (high.role == "current" and not is_a_step) or (high.is_reduced and not high.extra_words)
    low.role, high.role = "unexplained", high.role if high.is_full_price or is_main else "unexplained"


def _mark_full_prices(own: list[ShownAmount]) -> None:
    for number, shown in enumerate(own):
        near = _neighbours(own, number)
        if not any(each.role in _OPEN and each.value != shown.value for each in near):
            shown.is_full_price |= any(_is_full_price(shown, each) and _are_together(each, shown) for each in near)


def _is_full_price(shown: ShownAmount, part: ShownAmount) -> bool:
    """Whether an amount is of the size to be the price of which the other is a known part or reduction."""
    if part.role == "instalment":
        return shown.value >= part.value * FEWEST_INSTALMENTS
    count = int(multibuy[1]) if (multibuy := _MULTIBUY.search(part.before)) else 1
    return part.role == "conditional" and part.value < shown.value * count <= part.value * _DEEPEST_UNSTATED_CUT


def _adds_up(text: Prose, part: ShownAmount, total: ShownAmount) -> bool:
    counts = _COUNT.findall(text.text[total.end : part.start][:_PAIR_GAP])
    return any(abs(part.value * int(count) - total.value) <= int(count) * CENT for count in counts)


def _is_before_tax(text: Prose, low: ShownAmount, high: ShownAmount, locale: SiteLocale) -> bool:
    if low.role == "net":
        return high.role != "net" and high.value <= low.value * _HIGHEST_TAX_FACTOR
    if low.with_tax or low.role == "current" or discounts(text, low, high):
        return False
    # A note on tax that follows two prices may be about both.
    if high.with_tax == "before" or (high.with_tax and low.extra_words):
        return could_be_tax(low.value, high.value)
    rate = local_tax_rate(low.value, high.value, locale)
    return rate is not None and not could_be_a_discount(rate)


def _is_multiple(piece: Decimal, pack: Decimal) -> bool:
    count = round(pack / piece)
    return count > 1 and abs(piece * count - pack) <= count * CENT


def _words_after(text: Prose, shown: ShownAmount) -> str:
    return text.text[shown.end : min(shown.end + _WORDS_REACH, shown.ceiling)].partition("\n")[0]


def discounts(text: Prose, low: ShownAmount, high: ShownAmount) -> bool:
    """Whether a percentage beside two amounts is the step from one to the other."""
    start, end = min(low.start, high.start), max(low.end, high.end)
    around = text.text[max(0, start - _WORDS_REACH) : end + _WORDS_REACH]
    cut = 100 - 100 * low.value / high.value
    return any(abs(int(before or after) - cut) <= 1 for before, after in _PERCENT.findall(around))
