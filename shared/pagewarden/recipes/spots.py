"""A place in the visible page, and the value that stands there."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from selectolax.lexbor import LexborNode

from pagewarden.kinds.definition import Field
from pagewarden.memoising import computed_once
from pagewarden.page import Page
from pagewarden.page.appearance import look_of
from pagewarden.page.data import Origin, Visible
from pagewarden.page.nodes import BLOCK_TAGS, UNSEEN_TAGS, contains, lineage
from pagewarden.recipes.taken import is_switched_off
from pagewarden.values.stock import is_buy_control, stock_from_text
from pagewarden.values.text import clean_text
from pagewarden.witnesses.claim import Claim, Value
from pagewarden.witnesses.declared import LONGEST_SNIPPET
from pagewarden.witnesses.regions import why_unseen
from pagewarden.witnesses.shop.roles import FORMER, amounts_at

MEMORY = "memory"
HIDDEN = "it is hidden"
_WORDED = re.compile(r"[^\W_]")
_MOST_STEPS = 400


@dataclass(frozen=True, slots=True)
class Spot:
    """An element's text, one piece of it, or an attribute; and within that, what lies between two affixes."""

    node: LexborNode
    run: int | None = None
    attribute: str | None = None
    before: str = ""
    after: str = ""
    # The run's own node, where it is at hand: an element may have thousands.
    text_node: LexborNode | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return self.node.mem_id, self.run, self.attribute, self.before, self.after

    @property
    def anchor(self) -> LexborNode:
        """The node whose neighbours are this spot's."""
        if self.run is not None and self.text_node is not None:
            return self.text_node
        runs = own_runs(self.node) if self.run is not None else []
        return runs[self.run] if self.run is not None and self.run < len(runs) else self.node

    def overlaps(self, other: "Spot") -> bool:
        return contains(self.anchor, other.anchor) or contains(other.anchor, self.anchor)


def words_in(text_node: LexborNode) -> str:
    return " ".join((text_node.text_content or "").split())


def own_runs(node: LexborNode) -> list[LexborNode]:
    return [child for child in node.iter(include_text=True, skip_empty=True) if words_in(child)]


def runs_in(node: LexborNode) -> Iterator[LexborNode]:
    """The text nodes of an element that hold words, in order."""
    pending = [iter([node])]
    while pending:
        for current in pending[-1]:
            if (written := current.text_content) is not None:
                if _WORDED.search(written):
                    yield current
            elif current.tag not in UNSEEN_TAGS:
                pending.append(current.iter(include_text=True, skip_empty=True))
                break
        else:
            del pending[-1]


def spot_of_run(run: LexborNode) -> Spot:
    """A text node that is all there is in its element stands for that element."""
    owner = run.parent
    assert owner is not None
    if not any(each.mem_id != run.mem_id for each in runs_in(owner)):
        return Spot(owner)
    return Spot(owner, [each.mem_id for each in own_runs(owner)].index(run.mem_id))


def texts_beside(node: LexborNode, *, forward: bool) -> Iterator[LexborNode]:
    """The text nodes after a node, or before it, nearest first."""
    current: LexborNode | None = node
    entering = False
    for _ in range(_MOST_STEPS):
        if current is None or (tag := current.tag) == "body":
            return
        written = current.text_content
        if entering and written and not written.isspace():
            yield current
        may_enter = entering and written is None and tag not in UNSEEN_TAGS
        inner = (current.first_child if forward else current.last_child) if may_enter else None
        following = inner or (current.next if forward else current.prev)
        current, entering = (following, True) if following is not None else (current.parent, False)


def shown_text(page: Page, node: LexborNode) -> str:
    """An element's words, without those parts of it that are hidden or struck through."""
    parts: list[str] = []
    look, pending = look_of(page, node), list[LexborNode | None](reversed(list(node.iter(include_text=True))))
    while pending:
        current = pending.pop()
        if current is None:
            parts.append(" ")
        elif current.is_text_node:
            parts.append(current.text_content or "")
        elif current.is_element_node and current.tag not in UNSEEN_TAGS and look_of(page, current) == look:
            inside: list[LexborNode | None] = list(current.iter(include_text=True))
            pending += reversed([None, *inside, None] if current.tag in BLOCK_TAGS else inside)
    return clean_text("".join(parts))


def text_at(page: Page, spot: Spot) -> str:
    if spot.attribute:
        text = clean_text(spot.node.attrs.sget(spot.attribute))
    elif spot.run is None:
        text = shown_text(page, spot.node)
    else:
        text = clean_text(words_in(spot.anchor)) if spot.anchor.is_text_node else ""
    text = text.partition(spot.before)[2] if spot.before else text
    return (text.partition(spot.after)[0] if spot.after else text).strip()


def claim_at(page: Page, field: Field, spot: Spot, tolerated: str | None = None) -> Claim | None:
    """What the spot says, dismissed for any objection but the one that was true when it was taught."""
    known, key = _claims(page), (field, spot.key, tolerated)
    if key not in known:
        known[key] = _claim_at(page, field, spot, tolerated)
    return known[key]


@computed_once
def _claims(_page: Page) -> dict[object, Claim | None]:
    return {}


def _claim_at(page: Page, field: Field, spot: Spot, tolerated: str | None) -> Claim | None:
    text, origin = text_at(page, spot), Origin("dom", (), spot.node, spot.attribute)
    if not text:
        return None
    objection = None if spot.node.tag == "title" else why_unseen(page, spot.node)
    is_whole = not (spot.attribute or spot.before or spot.after) and spot.run is None
    if field.type == "money" and not spot.attribute:
        amounts = [(shown, _objection(field, why) or objection) for shown, why in amounts_at(page, spot.node)]
        amounts = amounts if is_whole else [entry for entry in amounts if entry[0].value == _parsed(page, field, text)]
        meant = [entry for entry in amounts if entry[1] == tolerated] or [e for e in amounts if not e[1]] or amounts[:1]
        if len({shown.value for shown, _ in meant}) > 1:
            return None
        for shown, why in meant[:1]:
            return Claim(MEMORY, shown.value, origin, text[:LONGEST_SNIPPET], 1, shown.mark, _unless(why, tolerated))
    value: Value | None = _stock(spot, text) if field.type == "bool" else None
    value = _parsed(page, field, text, spot.attribute) if value is None else value
    if value is None:
        return None
    return Claim(MEMORY, value, origin, text[:LONGEST_SNIPPET], dismissed=_unless(objection, tolerated))


def _parsed(page: Page, field: Field, text: str, attribute: str | None = None) -> Value | None:
    if "{{" in text:
        return None
    return field.parse(text if attribute else Visible(text), page)


def _stock(spot: Spot, text: str) -> bool | None:
    if is_buy_control(text):
        is_off = any(map(is_switched_off, lineage(spot.node)))
        return None if is_off else True
    return stock_from_text(text)


def _objection(field: Field, why: str | None) -> str | None:
    """A field of the user's own may well be a charge or a total; only a kind's price must be none of them."""
    return why if field.checks or why in (FORMER, HIDDEN) else None


def _unless(objection: str | None, tolerated: str | None) -> str | None:
    return None if objection == tolerated else objection
