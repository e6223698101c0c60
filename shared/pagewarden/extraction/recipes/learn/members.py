"""Which member of a JSON list a taught value goes with: the one of a rank, or the one of a name."""

from typing import Any

from pagewarden.extraction.documents.nodes import name_words
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Field
from pagewarden.extraction.recipes.locate.data_paths import data_at
from pagewarden.extraction.recipes.locate.ranks import is_dated, ranked, ranks_for
from pagewarden.extraction.recipes.wording import Wording, has_words, words_of
from pagewarden.records.recipe import MINOR_UNITS, WORDED, Locator
from pagewarden.values.likeness import coverage
from pagewarden.values.locale import UNKNOWN
from pagewarden.values.vocabulary import matcher

_LONGEST_NAME = 40
_STATES = ("status", "state", "availability")
# Members that go by these are things that stay, as currencies do, and no entries that follow each other.
_LASTING_MARKS = frozenset(("code", "key", "symbol", "currency", "type"))


def by_meaning(page: Page, field: Field, locator: Locator, *, is_taught_now: bool) -> Locator:
    """The locator, going by a rank if that is what the field means, and else by a name in place of an index.

    A new lesson must give its example. An older locator may have stayed with a member that has lost its rank since.
    """
    listed = [n for n, step in enumerate(locator.steps) if isinstance(step, int) or _is_a_mark(step)]
    if (
        locator.way != "state"
        or locator.rank
        or locator.is_settled
        or not listed
        or not (data := data_at(page, locator))
    ):
        return locator
    # In `releases[0].assets[2].size`, the release is what is replaced.
    step, (mark, *rest) = listed[0], locator.steps[listed[0] :]
    listing = data_at(page, locator.model_copy(update={"steps": locator.steps[:step]}))[0]
    members, taught = listing.value, data[0].origin.path[len(listing.origin.path)]
    leaf = [each for each in rest if isinstance(each, str)]
    if not isinstance(taught, int):
        return locator
    if not _means_a_rank(field, mark, leaf, data[0].value, is_dated(members[taught])):
        name = _name_of(page, field, members, taught, leaf) if isinstance(mark, int) else None
        return locator.model_copy(update={"steps": [*locator.steps[:step], name, *rest]}) if name else locator
    for rank in ranks_for(field.name, members, taught, leaf, step):
        found = ranked(members, rank)
        if taught in found or (found and rank.by is not None and not is_taught_now):
            # A release that knows no ranks goes by the index.
            steps = [*locator.steps[:step], -1 if 0 < found[0] == len(members) - 1 else found[0], *rest]
            return locator.model_copy(update={"steps": steps, "rank": rank})
    return locator.model_copy(update={"is_settled": True}) if is_taught_now else locator


def _name_of(page: Page, field: Field, members: list[Any], taught: int, leaf: list[str]) -> dict[str, str] | None:
    """A step to the member by words that no other has. Dates, weekdays and figures name nothing for long."""
    member = members[taught]
    if isinstance(member, str):
        words = Wording(words_of(member, UNKNOWN), []).words if field.type not in ("text", "url") else []
        is_one = sum(isinstance(each, str) and has_words(each, words, UNKNOWN) for each in members) == 1
        return {WORDED: " ".join(words)} if words and is_one and any(map(str.isdigit, member)) else None
    # Dated entries and texts follow each other, and there the position is what is meant.
    is_a_thing = isinstance(member, dict) and not is_dated(member) and field.type in ("number", "money", "bool")
    for key, name in member.items() if is_a_thing else ():
        if key not in (*leaf, *_STATES) and isinstance(name, str) and 0 < len(name) <= _LONGEST_NAME:
            theirs = {str(each.get(key)) for each in members if isinstance(each, dict)}
            is_telling = len(theirs) == len(members) if len(members) > 1 else key in (*_LASTING_MARKS, "name")
            if is_telling and Wording(words_of(name, page.locale), []).words and not any(map(str.isdigit, name)):
                return {key: name}
            # A member opens with its name. A later text is as likely to be its state.
            break
    return None


def _is_a_mark(step: object) -> bool:
    return isinstance(step, dict) and MINOR_UNITS not in step


def _means_a_rank(field: Field, mark: object, leaf: list[str], value: object, has_a_date: bool) -> bool:
    called, ranks = name_words(field.name), matcher("lists", "ranks")
    key, name = next(iter(mark.items())) if isinstance(mark, dict) else ("id", "")
    if not ranks.search(called):
        # A member that is known by the watched value itself could never show a change.
        return field.type == "text" and any(map(str.isdigit, name)) and key != "id" and str(value) in name
    # `last_price` may be a key of every member, and `latest_eur` names one.
    if any(ranks.search(name_words(each)) for each in leaf) or coverage(name, called) == 1:
        return False
    if any(matcher("lists", "meanings_of_ranks", each).search(called) for each in ("lowest", "highest")):
        return True
    is_figure = field.type in ("number", "money")
    return key not in _LASTING_MARKS and (key == "id" or not is_figure or (has_a_date and key == "slug"))
