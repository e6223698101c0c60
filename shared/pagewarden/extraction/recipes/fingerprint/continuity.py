"""Whether a place still holds the taught value. Its words or its name must say so: a position alone never does."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.claims import Value
from pagewarden.extraction.documents.labels import LONGEST_LABEL, label_key, pairs
from pagewarden.extraction.documents.nodes import BLOCK_TAGS, lineage, name_words, siblings, text_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Field
from pagewarden.extraction.recipes.fingerprint.line import FIGURE_TYPES, has_heading, line_of, wording_of
from pagewarden.extraction.recipes.locate.location import TextLocation, text_at
from pagewarden.extraction.recipes.locate.selectors import is_positional, selected
from pagewarden.extraction.recipes.wording import FIGURE, Agreement, agreement, is_inflection, words_of
from pagewarden.records.recipe import FieldRecipe, Fingerprint, Line, Locator
from pagewarden.values.dates import find_dates
from pagewarden.values.likeness import coverage, likeness
from pagewarden.values.vocabulary import matcher, phrases

_ALIKE = 0.5
_LEVELS = 5
_LONGEST_ENTRY = 120
_MOST_COPIES = 5
_SHORTEST_NAME = 3
_SHORTEST_TELLING_VALUE = 4


class Continuity(Enum):
    """What the line around a place says of it."""

    # It is worded as the value's own line was, and as no other line was.
    SAME_LINE = auto()
    SAME_CLAUSE = auto()
    # Nothing speaks against it. Its other evidence decides.
    UNBROKEN = auto()
    # It was there before, beside the value.
    NEIGHBOUR = auto()
    # It has other words, or the lines have shifted and it is not known which is which.
    BROKEN = auto()


@dataclass(frozen=True)
class Past:
    """What a page had when the field last had a value there."""

    value: Value | None = None
    line: Line | None = None
    # It has had none since.
    is_gone: bool = False


def is_named_for_a_rank(field: Field) -> bool:
    """As `latest` and `cheapest` are, which mean whichever entry holds a place."""
    return bool(matcher("lists", "ranks").search(name_words(field.name)))


def continuity(place: "Place") -> Continuity:
    """Sets a place against the line that the value had last time, or else when it was taught."""
    line, taught = line_of(place.page, place.field, place.location, place.value), place.recipe.fingerprint
    if line is None or (taught.is_heading and place.found.is_heading):
        return Continuity.UNBROKEN
    known = place.past.line or taught.line
    return _by_line(place, known, line) if known else _by_fingerprint(place)


@dataclass(frozen=True)
class Place:
    """A place that may hold the value now, and what speaks for it apart from the words of its line."""

    page: Page
    field: Field
    recipe: FieldRecipe
    past: Past
    location: TextLocation
    value: Value
    found: Fingerprint
    # The recipe's locators that lead to it.
    locators: Sequence[Locator]
    # It lies in the row that bears the taught name.
    is_in_its_row: bool

    @cached_property
    def name(self) -> str | None:
        """The selector by which it is still the only one. A list's name is none of its only item's."""
        names = (each.at for each in self.locators if each.way == "css" and not each.at.endswith("> li"))
        return next((name for name in names if self._singles_out(name)), None)

    @property
    def has_a_telling_name(self) -> bool:
        """`.seats` says what an element holds. `.note` says how it looks, and may hold anything tomorrow."""
        return any(word not in phrases("lists", "names", "looks") for word in self._words_of_name)

    @property
    def is_named_for_the_value(self) -> bool:
        """Its name has a word of the field's name or of the taught line, as `.seats` has of "12 seats left"."""
        line = self.recipe.fingerprint.line
        called = (*name_words(self.field.name).split(), *(wording_of(line).words if line else ()))
        return any(is_inflection(word, each) for word in self._words_of_name for each in called)

    @property
    def _words_of_name(self) -> list[str]:
        own = re.findall(r"[.#\[][^ ]+", self.name or "")[-1:]
        return [word for name in own for word in name_words(name).split() if len(word) >= _SHORTEST_NAME]

    @property
    def is_selected(self) -> bool:
        """The user's own selector names it."""
        given = (each.at for each in self.locators if each.way == "given" and not is_positional(each.at))
        return any(map(self._singles_out, given))

    @property
    def has_its_label(self) -> bool:
        """Words that are not marked as a label count as one if the field is called by them."""
        known, found = self.recipe.fingerprint, self.found
        is_a_label = known.is_labelled or coverage(known.label, name_words(self.field.name)) == 1
        return is_a_label and found.label == known.label != ""

    @property
    def has_the_only_label(self) -> bool:
        label = re.compile(re.escape(self.recipe.fingerprint.label))
        return self.has_its_label and len(list(pairs(self.page, label))) == 1

    @property
    def has_a_like_label(self) -> bool:
        known, found = self.recipe.fingerprint, self.found
        return known.is_labelled and found.is_labelled and likeness(known.label, found.label) >= _ALIKE

    def is_unchanged(self, *, is_framed: bool) -> bool:
        """A short value may be the same by chance, unless it stands between the same lines too."""
        is_telling = is_framed or len(str(self.past.value)) >= _SHORTEST_TELLING_VALUE
        return is_telling and self.value == self.past.value

    @property
    def is_under_a_link(self) -> bool:
        """It is in a box of another build that opens with a link, as the card of another item does."""
        block = next((each for each in lineage(self.location.node) if each.tag in BLOCK_TAGS), None)
        above = next(siblings(block, "prev"), None) if block else None
        link = above.css_first("a[href]") if above else None
        is_moved = not self.locators and self.found.lineage != self.recipe.fingerprint.lineage
        return is_moved and above is not None and link is not None and text_of(link) == text_of(above) != ""

    @property
    def is_by_position(self) -> bool:
        """The user asked for whichever entry holds the place."""
        first = self.recipe.locators[0]
        return is_named_for_a_rank(self.field) or (first.way == "given" and is_positional(first.at))

    @property
    def is_in_a_feed(self) -> bool:
        """Its entry is one of several posts, links, dated lines or versions. New ones push the old ones down."""
        if any(each.is_newest for each in self.recipe.fingerprint.row_keys):
            return not self._is_figure or any(each.tag == "article" for each in lineage(self.location.node))
        around = islice(lineage(self.location.node), _LEVELS)
        return not self._is_figure and any(self._is_an_entry(each) for each in around if each.tag in BLOCK_TAGS)

    @property
    def _is_figure(self) -> bool:
        return self.field.type in ("number", "money")

    def _is_an_entry(self, block: LexborNode) -> bool:
        near = (*islice(siblings(block, "prev"), 2), *islice(siblings(block, "next"), 2))
        entries = [block, *(each for each in near if each.tag == block.tag)]
        # What was taught further down a list was not taught for being the newest.
        path = next((each.at for each in self.recipe.locators if each.way == "path"), "")
        if len(entries) == 1 or f"{block.tag}:nth-of-type(1)" not in path.split(" > ")[-_LEVELS:]:
            return False
        texts = [text_of(each) for each in entries]
        links = [text_of(link) if (link := each.css_first("a[href]")) else "" for each in entries]
        forms = {tuple(words_of(text[:_LONGEST_ENTRY], self.page.locale)) for text in texts}
        are_dated = all(
            any(d.start == 0 for d in find_dates(text[:_LONGEST_ENTRY], self.page.locale)) for text in texts
        )
        are_links = all(2 * len(link) > len(text) for link, text in zip(links, texts, strict=True))
        return block.tag == "article" or are_links or are_dated or (len(forms) == 1 and FIGURE in forms.pop())

    def _singles_out(self, selector: str) -> bool:
        return len({each.node.text(strip=True) for each in selected(self.page, selector)[:_MOST_COPIES]}) == 1


def _by_line(place: Place, known: Line, line: Line) -> Continuity:
    # The taught words stay good, however the line has been worded since.
    wordings = [wording_of(each) for each in (known, place.recipe.fingerprint.line) if each]
    agreed = max(agreement(each, wording_of(line), place.page.locale.language) for each in wordings)
    has_words = bool(wording_of(known).words)
    if _follows_position(place, known):
        return Continuity.UNBROKEN
    if refusal := _as_anothers(place, known, line, agreed):
        return refusal
    location = place.location
    is_a_text = place.field.type not in FIGURE_TYPES and any(map(str.isalpha, text_of(location.node)))
    if (
        is_a_text
        and not has_words
        and line.own == known.own
        and location.attribute == place.recipe.locators[0].attribute
    ):
        agreed = Agreement.CLAUSE
    if agreed > max(Agreement.KEY_WORD, known.rivalry):
        return Continuity.SAME_LINE if agreed is Agreement.LINE else Continuity.SAME_CLAUSE
    # When a figure goes, its label comes to stand above the next line, which has a label of its own.
    has_own_label = line.before and not line.is_captioned and place.field.type in FIGURE_TYPES
    has_its_label = place.has_its_label and (place.locators or not has_own_label)
    if has_its_label or place.is_unchanged(is_framed=_is_framed(known, line)) or place.is_selected:
        return Continuity.UNBROKEN
    if has_words and agreed is not Agreement.LINE:
        is_sound = _is_reworded(place, known, line, agreed)
    else:
        is_sound = bool(place.name) or place.is_in_its_row or _is_in_its_slot(place, known, line)
    return Continuity.UNBROKEN if is_sound else Continuity.BROKEN


def _follows_position(place: Place, known: Line) -> bool:
    """Not where the words name the value, as "Next delivery" does, or where it stood among lines of another sort."""
    words = wording_of(known).words
    if place.is_in_a_feed or (place.is_by_position and (known.is_captioned or not words)):
        return True
    called = name_words(place.field.name).split()
    is_named = any(matcher("lists", "ranks").search(w) or any(is_inflection(w, each) for each in called) for w in words)
    # Any two lines may each have a number, so it takes a name such as `highest` to make a series of them.
    is_meant = is_named_for_a_rank(place.field) if place.field.type == "number" else place.is_by_position
    return is_meant and known.is_in_series and not is_named


def _as_anothers(place: Place, known: Line, line: Line, agreed: Agreement) -> Continuity | None:
    """Set if the place stands under another heading, or was already there beside the value."""
    if place.is_selected or place.is_in_its_row:
        return None
    if place.name:
        is_worded = place.field.type in FIGURE_TYPES and wording_of(line).words and not line.is_captioned
        return Continuity.NEIGHBOUR if is_worded and line.own in known.others else None
    is_framed = _is_framed(known, line)
    if place.is_under_a_link and line.above not in (known.above, *known.others) and place.value != place.past.value:
        return Continuity.BROKEN
    if line.heading != known.heading and not is_framed and has_heading(place.page, known.heading):
        # A label may move to another section, but one that the page has twice is told by its heading.
        is_only_one = place.has_the_only_label and known.rivalry < Agreement.CLAUSE
        if not is_only_one and place.value != place.past.value:
            return Continuity.BROKEN
    was_there = line.own in known.others or (line.build in known.others and agreed < Agreement.CLAUSE)
    # Between the same two lines, a status may well come to say what another line says.
    is_captioned = known.is_captioned and agreed is Agreement.LINE
    may_be_a_copy = place.has_its_label or is_captioned or (is_framed and not wording_of(known).words)
    return Continuity.NEIGHBOUR if was_there and not may_be_a_copy else None


def _is_reworded(place: Place, known: Line, line: Line, agreed: Agreement) -> bool:
    """Whether a line that has lost its words is still the value's."""
    words, is_framed = wording_of(line).words, _is_framed(known, line)
    is_own_element = bool(place.name) or place.is_in_its_row
    if is_own_element and (agreed or not words or known.is_captioned or place.field.type not in FIGURE_TYPES):
        return True
    location = place.location
    if place.is_named_for_the_value and not any(map(str.isalpha, text_of(location.node))):
        # The figure has an element to itself, whose name says what it is in any sentence.
        return True
    if place.has_a_telling_name or place.is_in_its_row:
        # A sentence in place of a caption says something else, as "Sold out, with 40 on the waiting list" does.
        return len(words) <= len(wording_of(known).words) + 1
    if place.field.type not in FIGURE_TYPES and place.locators and location.after in text_of(location.node):
        # The rest of the line may change with a text that markup or its affixes set apart: "Open" until six.
        is_other_caption = known.is_captioned and line.above in known.others
        return line.build == known.build and not (is_other_caption or place.past.is_gone or _has_shifted(known, line))
    # Grammar exchanges words for the singular: "There are 2 seats", "There is 1 seat".
    is_singular = agreed is Agreement.KEY_WORD and 1 in (place.value, place.past.value)
    is_relabelled = (
        place.has_a_like_label
        and not place.has_its_label
        and (is_framed or (known.is_captioned and line.below == known.below))
    )
    return is_relabelled or (is_framed and (agreed is Agreement.CLAUSE or is_singular))


def _is_in_its_slot(place: Place, known: Line, line: Line) -> bool:
    """For a value that has no name and no words of its own: whether the lines around it leave no other reading."""
    taught, last = place.recipe.fingerprint, str(place.past.value)
    if _has_shifted(known, line) and not (taught.line and _is_framed(taught.line, line)):
        return False
    if wording_of(known).words:
        return True
    text = text_of(place.location.node)
    if place.field.type in FIGURE_TYPES:
        # New words make it another figure, unless they stand beside the old one: "Was £45, now £39".
        return not wording_of(line).words or line.is_captioned or last in text
    if line.peers < known.peers and likeness(text, taught.next_text) >= _ALIKE:
        return False
    # Any line may come to stand where one has gone.
    return not place.past.is_gone or line.own == known.own or likeness(text, last) >= _ALIKE


def _is_framed(known: Line, line: Line) -> bool:
    return (line.above, line.below) == (known.above, known.below)


def _has_shifted(known: Line, line: Line) -> bool:
    """The old line is the next one now, or a line that is built like it has been added beside it."""
    has_grown = line.build == known.build and line.peers > known.peers
    return not _is_framed(known, line) and (has_grown or known.own in (line.above, line.below))


def _by_fingerprint(place: Place) -> Continuity:
    """For a recipe that has no line, until its first value gives it one: by its form and the texts beside it."""
    known, found = place.recipe.fingerprint, place.found
    is_named = place.name or place.is_selected or place.has_its_label or place.is_in_its_row
    is_framed = (found.label, found.next_text) == (known.label, known.next_text)
    if is_named or is_framed or place.is_by_position or place.is_in_a_feed:
        return Continuity.UNBROKEN
    if label_key(text_at(place.page, place.location)[:LONGEST_LABEL]) in (known.label, known.next_text):
        return Continuity.NEIGHBOUR
    has_shifted = found.lineage == known.lineage and found.siblings[:2] != known.siblings[:2]
    return Continuity.BROKEN if has_shifted and not place.is_unchanged(is_framed=False) else Continuity.UNBROKEN
