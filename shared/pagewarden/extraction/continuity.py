"""Whether a page is still the one that was read before, judged from the sketches of the two."""

from difflib import SequenceMatcher
from enum import Enum

from pagewarden.digests import digest
from pagewarden.extraction.result import Expectation
from pagewarden.extraction.sketch import share_kept, words_in
from pagewarden.records.known_page import Item, Sketch
from pagewarden.values.likeness import coverage, tokens

# In words of content. A tiny page may say something wholly new at any time; an outage notice is short.
_TINY = 8
_SHORT = 120
_NOTICE = 60
# Shares of what the page had.
_NEXT_TO_NOTHING = 0.25
_HALF = 0.5
_MOST = 0.75
_LIKE_SIZE = 2 / 3
_FEWEST_CLASSES = 3
_CONTENTS_KEPT = 8
# A small edit keeps this share of a name's words, or of its letters.
_SAME_WORDS = 0.6
_SAME_LETTERS = 0.85


class Break(Enum):
    """Why a page is not the one that was expected."""

    OTHER_ITEM = "the address now shows another item"
    NO_ITEM = "the page does not show the item"
    LOST = "the page has lost nearly all that it had"
    NOTICE = "the page is only an outage notice"
    SIGN_IN = "the page asks for a password in place of its content"
    FORWARDS = "the page only forwards to another"
    CUT = "the page's markup ends mid-way"


def break_in(now: Sketch, expected: Expectation) -> Break | None:
    """Why a page is not the expected one, or None if nothing speaks against it."""
    if expected.accepts:
        return None
    return _break_since(expected.sketch, now, expected.tested) if expected.sketch else _break_at_first_sight(now)


def _break_at_first_sight(now: Sketch) -> Break | None:
    if now.ending == "cut" and now.title:
        return Break.CUT
    if now.words > _NOTICE or now.found > 1 or (now.item and now.item.is_declared):
        return None
    if now.is_notice:
        return Break.NOTICE
    return Break.FORWARDS if now.forwards else None


def _break_since(before: Sketch, now: Sketch, tested: frozenset[str]) -> Break | None:
    is_unfinished = now.ending == "cut" or (now.ending == "open" and now.length < before.length)
    if before.ending == "closed" and is_unfinished and not _ends_alike(before, now):
        return Break.CUT
    old, new = before.item, now.item
    if old and new and not _is_same_item(old, new) and not _is_only_misnamed(old, new, before, now):
        is_doubtful = now.missed or not _is_presented_alike(old, new) or _is_lost(before, now)
        if is_doubtful and not (new.is_declared or new.codes):
            return Break.NO_ITEM
        return Break.OTHER_ITEM if tested.isdisjoint([*old.naming_fields, *new.naming_fields]) else None
    if (
        old
        and new
        and (new.is_declared or _shares_a_code(old, new) or _is_renamed(old, new) or _keeps_heading(before, now))
    ):
        return None
    has_lost_heading = before.heading and not _keeps_heading(before, now)
    if old and (new or now.missed) and has_lost_heading and not _still_shows(old, now):
        return Break.NO_ITEM
    if _content_kept(before, now) > _HALF or (now.content and _digest(now) in before.earlier):
        return None
    if now.words <= _SHORT and now.asks_for_password and not before.asks_for_password:
        return Break.SIGN_IN
    if now.words <= _NOTICE and now.forwards and not before.forwards:
        return Break.FORWARDS
    return Break.LOST if _is_lost(before, now) and not _turns_over(before, now) else None


def remembered(before: Sketch | None, now: Sketch) -> Sketch:
    """The sketch to keep. What identifies the item outlasts a reading that lacks it."""
    old, new = before.item if before else None, now.item
    if old and new and _is_same_item(old, new):
        item: Item | None = new.model_copy(update={"codes": old.codes | new.codes})
    elif before and old and new and _is_only_misnamed(old, new, before, now):
        item = old
    else:
        # The heading of a page that gave nothing else, such as a shell, is no item's name.
        item = new if new and (not now.missed or new.is_declared or new.codes) else old
    earlier = [each for each in (before.earlier if before else []) if each != _digest(now)]
    turns_over = before is not None and (before.turns_over or (_is_lost(before, now) and _turns_over(before, now)))
    kept = {"item": item, "earlier": [*earlier, _digest(now)][-_CONTENTS_KEPT:], "turns_over": turns_over}
    return now.model_copy(update=kept | ({"ending": "closed"} if before and _ends_alike(before, now) else {}))


def _ends_alike(before: Sketch, now: Sketch) -> bool:
    """A page that ends in the words of a whole one is whole, however loose its markup has become."""
    return before.ending == "closed" and before.last_words == now.last_words != ""


def with_refused(before: Sketch, now: Sketch) -> Sketch:
    """The sketch to keep when a page was refused."""
    return before.model_copy(update={"refused": now.content}) if _is_built_alike(before, now) else before


def _turns_over(before: Sketch, now: Sketch) -> bool:
    """An outage notice stays as it is. A page that is all new once more, in the old build and size, is content."""
    is_new_again = bool(before.refused) and share_kept(before.refused, now.content) <= _NEXT_TO_NOTHING
    return (before.turns_over or is_new_again) and _is_built_alike(before, now)


def _is_built_alike(before: Sketch, now: Sketch) -> bool:
    is_like_in_size = min(before.words, now.words) >= _LIKE_SIZE * max(before.words, now.words)
    builds = [(each.format, each.structure, each.frame, each.found, each.is_notice) for each in (before, now)]
    return is_like_in_size and builds[0] == builds[1] and not before.item


def _digest(sketch: Sketch) -> str:
    return digest(str(sketch.content))[:8]


def _is_same_item(old: Item, new: Item) -> bool:
    one, other = _letters(old.name), _letters(new.name)
    if _shares_a_code(old, new) or one == other or tokens(old.name) == tokens(new.name):
        return True
    if old.codes.keys() & new.codes.keys() or _is_a_relative(old, new):
        return False
    keeps_words = max(coverage(old.name, new.name), coverage(new.name, old.name)) >= _SAME_WORDS
    return keeps_words or _is_renamed(old, new) or SequenceMatcher(None, one, other).ratio() >= _SAME_LETTERS


def _is_a_relative(old: Item, new: Item) -> bool:
    """A like name is a spare part's if the price collapses, and another model's if its figures and price differ."""
    low, high = sorted(next(iter(each.amounts), 0) for each in (old, new))
    one, other = ({word for word in tokens(each.name) if not word.isalpha()} for each in (old, new))
    return low > 0 and low < high * (_LIKE_SIZE if one - other and other - one else _NEXT_TO_NOTHING)


def _is_renamed(old: Item, new: Item) -> bool:
    """Two items may share a price or a stand-in for a photo, but hardly both. A translation may have no photo."""
    is_translated = None not in (old.language, new.language) and old.language != new.language
    return old.amounts == new.amounts != [] and old.photo == new.photo and (old.photo is not None or is_translated)


def _shares_a_code(old: Item, new: Item) -> bool:
    """Without leading zeros, which a barcode gains in its longer forms."""
    one, other = ({_letters(code).lstrip("0") for code in item.codes.values()} for item in (old, new))
    return not one.isdisjoint(other)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _is_only_misnamed(old: Item, new: Item, before: Sketch, now: Sketch) -> bool:
    """After a redesign another heading may be taken for the name, while the title and the text still tell the item."""
    if old.codes.keys() & new.codes.keys() or new.is_in_title:
        return False
    return _still_shows(old, now) and _content_kept(before, now) > _HALF


def _still_shows(item: Item, now: Sketch) -> bool:
    """A title alone is not enough: an apology may be served under the item's."""
    return now.shows_title and coverage(item.name, now.title) >= _MOST


def _is_presented_alike(old: Item, new: Item) -> bool:
    """A site presents its items alike. An apology is not declared, has no details, and is seldom the page's title."""
    return (
        old.is_declared <= new.is_declared and old.is_in_title <= new.is_in_title and old.has_details <= new.has_details
    )


def _is_lost(before: Sketch, now: Sketch) -> bool:
    if now.found > max(1, before.found) or (before.is_notice and not now.is_notice):
        return False
    is_short = now.words <= max(_SHORT, min(before.words // 10, 3 * _SHORT))
    if before.format != now.format:
        return is_short
    keeps_title, keeps_heading = _keeps(before.title, now.title, _MOST), _keeps_heading(before, now)
    frame_kept = max(share_kept(before.frame, now.frame), share_kept(before.frame, now.content))
    if len(before.frame) > 1 and frame_kept <= _NEXT_TO_NOTHING and is_short:
        return not (keeps_title and keeps_heading)
    if keeps_heading or now.is_empty_list or _content_kept(before, now) > _NEXT_TO_NOTHING:
        return False

    lost_title = bool(before.title) and not keeps_title
    lost_values = now.missed > before.missed and now.missed >= now.found
    if not is_short:
        return lost_title and lost_values
    has_shrunk = before.words >= _TINY and now.words <= before.words * _NEXT_TO_NOTHING
    is_notice = now.is_notice and not before.is_notice
    structure_kept = share_kept(before.structure, now.structure)
    if frame_kept > _NEXT_TO_NOTHING or (len(before.structure) >= _FEWEST_CLASSES and structure_kept >= _HALF):
        # The site's frame stays, so one sign alone is only new content.
        has_halved = lost_title and before.words >= _TINY and now.words <= before.words * _HALF
        return now.words > 0 and lost_title + lost_values + (has_shrunk or has_halved) + is_notice > 1
    if is_notice and not keeps_title:
        return True
    if now.frame and not before.frame:
        return False  # it was the earlier page that lacked the site's frame
    if before.words < _TINY:
        return lost_title and now.words >= _TINY and before.words > len(words_in(before.title))
    if before.title or before.heading:
        return not keeps_title and (now.found <= 1 or lost_values or has_shrunk)
    # With no name, as in a JSON answer, the structure is all that there is to keep.
    return bool(before.structure and now.structure and not structure_kept and (has_shrunk or lost_values))


def _content_kept(before: Sketch, now: Sketch) -> float:
    return max(share_kept(before.content, now.content), share_kept(before.content, now.frame))


def _keeps_heading(before: Sketch, now: Sketch) -> bool:
    return _keeps(before.heading, now.heading, _HALF)


def _keeps(old: str, new: str, share: float) -> bool:
    words = set(words_in(old))
    return len(words & set(words_in(new))) >= share * len(words) if words else bool(old and new and not words_in(new))
