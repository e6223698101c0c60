"""The main item's own buttons: to buy it, or to say that it cannot be bought."""

import re
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.appearance import look_of
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nearness import heading_runs, run_of
from pagewarden.extraction.documents.nodes import lineage, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.prose import prose, prose_of
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.values.stock import is_awaited, is_buy_control, stock_from_text
from pagewarden.values.vocabulary import fold, matcher

_JUST_BELOW = 12  # pieces of text
_CONTROLS = (
    ":is(button, input[type=submit i], input[type=button i], input[type=image i], [role=button], a[class*=btn i], "
    "a[class*=button i], a[class*=cart i], a[class*=buy i], a[href*=cart i], a[href^='javascript:'], a[href='#'], "
    "div[class*=btn i], span[class*=btn i], img[id*=cart i])"
)
# Not `disabled:opacity-50`, which only says how the button would look.
_DISABLED_CLASS = re.compile(r"(?:^|\s)(?:[\w-]{0,40}[-_])?(?<!not-)disabled(?!\S)")
_LONGEST_RAW_TEXT = 2000
_LEVELS_OF_PICKER = 4
_RUNS_READ = 60
_MOST_CONTROLS = 20
_LONGEST_NOTICE = 30
_LONGEST_LABELS = 200


class Control(NamedTuple):
    node: LexborNode
    words: str
    buys: bool
    disabled: bool


@computed_once
def buy_controls(page: Page) -> list[Control]:
    """One that does not buy says sold out, pre-order or the like."""
    found = []
    for node in page.tree.css(_CONTROLS):
        if len(raw := node.text()) > _LONGEST_RAW_TEXT:
            continue
        names = (node.attrs.sget(name) for name in ("value", "aria-label", "alt"))
        words = " ".join(raw.split()) or next(filter(None, names), "")
        if is_buy_control(words) or _refuses(words) or (len(words) <= _LONGEST_LABELS and has_buy_label(node)):
            control = _control(page, node, words)
            if control and not why_unseen(page, node):
                found.append(control)
    return found[:_MOST_CONTROLS] or _plain_controls(page)


def offers_notice(words: str) -> bool:
    """A bare "Notify me" mostly stands in for the buy control, though it may be about the price."""
    return len(words) <= _LONGEST_NOTICE and bool(matcher("stock", "notify").fullmatch(fold(words).strip("!. ")))


def _plain_controls(page: Page) -> list[Control]:
    """Scripts make buttons of any element, so the right words just under the heading will do."""
    text = prose(page)
    near = (n for start in heading_runs(page) for n in range(start, min(start + _RUNS_READ, len(text.runs))))
    worded = ((text.owners[number], text.runs[number]) for number in near if is_buy_control(text.runs[number]))
    plain = ((node, words) for node, words in worded if _could_be_button(node) and not why_unseen(page, node))
    return [
        Control(node, words, True, "disabled" in names_of(node))
        for node, words in plain
        if not any(each.tag == "button" for each in lineage(node))
    ]


def _could_be_button(node: LexborNode) -> bool:
    return node.tag in ("div", "span", "a") or "-" in (node.tag or "")


def _refuses(words: str) -> bool:
    return stock_from_text(words) is False or offers_notice(words)


def has_buy_label(node: LexborNode) -> bool:
    return node.tag == "button" and bool(matcher("stock", "buy").search(fold(node.text(separator=" "))))


def _control(page: Page, node: LexborNode, all_words: str) -> Control | None:
    text = prose_of(node)
    labels = [run for run, owner in zip(text.runs, text.owners, strict=True) if not look_of(page, owner).hidden]
    words = " ".join(labels) or all_words
    attributes = node.attributes
    disabled = "disabled" in attributes or attributes.get("aria-disabled") == "true"
    disabled = disabled or bool(_DISABLED_CLASS.search(attributes.get("class") or ""))
    disabled = disabled or any(each.tag == "fieldset" and "disabled" in each.attrs for each in lineage(node))
    refusals = [label for label in labels if _refuses(label)]
    others = [label for label in labels if label not in refusals and not any(map(str.isdigit, label))]
    if any(map(is_buy_control, others)):
        # Themes keep a label for each state in the button, and show one by a rule that may not be seen here.
        is_unclear = refusals and all(map(is_awaited, refusals)) and not disabled
        return None if is_unclear else Control(node, words, True, disabled)
    if not _refuses(words):
        return Control(node, words, True, disabled) if is_buy_control(words) else None
    says_both = matcher("stock", "buy").search(fold(words)) and not is_awaited(words)
    has_all_states = not disabled and (says_both or (refusals and len(others) > 1))
    return None if has_all_states or is_in_picker(node) else Control(node, words, False, disabled)


def is_in_picker(node: LexborNode) -> bool:
    """Whether wording here is about one size, colour or branch, and not about the item."""
    for each in islice(lineage(node), _LEVELS_OF_PICKER):
        is_named_buy, is_named_picker = _named_as(names_of(each))
        if is_named_buy or each.attrs.sget("type").lower() == "submit":
            return False
        if is_named_picker or each.tag in ("option", "label") or each.attrs.sget("role") in ("option", "radio"):
            return True
    return False


@lru_cache(maxsize=4096)
def _named_as(names: str) -> tuple[bool, bool]:
    """Whether these are the names of a buy control, and of a picker."""
    buy, *picker = (matcher("markup_names", "control", key).search(names) for key in ("buy", "options", "stores"))
    return bool(buy), any(picker)


def submit_buttons(page: Page) -> list[LexborNode]:
    """Those just below the heading. In a language without a vocabulary, the buy control is the first of them."""
    start = min(heading_runs(page), default=0)
    found = page.body.css(":is(button:not([type=button], [type=reset]), input[type=submit])")[:_JUST_BELOW]
    return [node for node in found if start < run_of(page, node) <= start + _JUST_BELOW and not why_unseen(page, node)]
