"""Taking the fingerprint of a location, and weighing another location against it."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.digests import digest
from pagewarden.extraction.documents.heading import main_headings
from pagewarden.extraction.documents.labels import LONGEST_LABEL, label_key
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import contains, lineage, name_words, names_of, siblings, text_of, word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.features import Weights
from pagewarden.extraction.recipes.fingerprint.row_context import caption_of, column_heads, names_around
from pagewarden.extraction.recipes.locate.location import TextLocation, runs_in, text_at, texts_beside, words_in
from pagewarden.extraction.recipes.locate.selectors import stable_names, tag_of
from pagewarden.records.recipe import Fingerprint
from pagewarden.values.likeness import likeness
from pagewarden.values.vocabulary import fold

_WEIGHTS = Weights("pagewarden.extraction.recipes", "fingerprint")
_LEVELS = 5
_LEVELS_COUNTED = 3
_LABELS_REACH = 40  # pieces of text
_MOST_NAMES = 12
_LONGEST_FORM = 30
_ALIKE = 0.5
_LABEL_TAGS = word_set("th dt label")
_LABEL_NAMES = re.compile(r" (?:label|key|term) ")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_WORDED = re.compile(r"[^\W_]")
_FIGURE = re.compile(r"\d(?:[\d.,]*\d)?")
_LONG_WORDS = re.compile(r"[^\W\d_]{4,}(?: [^\W\d_]{4,})*")


def fingerprint(page: Page, location: TextLocation, tolerated: str | None = None) -> Fingerprint:
    """With the labels around it, which only learning needs."""
    own = surroundings(page, location)
    near = (islice(texts_beside(location.anchor, forward=forward), _LABELS_REACH) for forward in (False, True))
    labels = {_plain(label) for runs in near for run in runs if (label := _label_in(page, run))}
    row_keys = [] if own.is_heading else names_around(page, location)
    if any(each.is_newest and each.tag == "article" and each.name == own.label for each in row_keys):
        # The headline of the newest post is no label: tomorrow's will have another.
        own, labels = own.model_copy(update={"label": "", "is_labelled": False, "next_text": ""}), set()
    return own.model_copy(
        update={"other_labels": sorted(labels - {own.label}), "row_keys": row_keys, "tolerated": tolerated}
    )


@computed_once
def _label_in(_page: Page, run: LexborNode) -> str:
    """A page's fields share most of their neighbours."""
    return as_label(run)


def surroundings(page: Page, location: TextLocation) -> Fingerprint:
    node, text = location.node, text_at(page, location)
    chain = list(islice(lineage(node), _LEVELS))
    label, is_labelled = label_of(location)
    names = " ".join(name_words(name) for each in chain[:2] for name in stable_names(each, text))
    return Fingerprint(
        tag=tag_of(node),
        names=sorted(set(names.split()) - {"data", "testid", "itemprop", "class"})[:_MOST_NAMES],
        lineage=[tag_of(each) + "".join(stable_names(each, text)[:1]) for each in chain],
        siblings=[sum(1 for _ in each.iter()) for each in chain[1 : _LEVELS_COUNTED + 1]],
        label=_plain(label),
        is_labelled=is_labelled,
        next_text=_plain(_nearest_words(location.anchor, forward=True)),
        form=form_of(text),
        is_heading=any(each.tag in ("h1", "h2") and contains(each, node) for each in main_headings(page)),
    )


def place_key(location: TextLocation) -> str:
    """Names a location's surroundings, and stays the same when only the value changes."""
    label, is_labelled = label_of(location)
    steps = (tag_of(each) + "".join(stable_names(each)) for each in islice(lineage(location.node), _LEVELS_COUNTED))
    return digest(_plain(label) if is_labelled else "", *steps)


def form_of(text: str) -> str:
    """`12.5 kg` and `3 kg` have one form. Words alone have none."""
    form = _LONG_WORDS.sub("a", _FIGURE.sub("0", fold(text[: _LONGEST_FORM * 4])))
    return "" if "0" not in form else form if len(form) <= _LONGEST_FORM else "…"


def resemblance(known: Fingerprint, found: Fingerprint) -> float | None:
    """How much speaks for a place being the remembered one. None if it has the label of another value."""
    is_same_label = bool(known.label) and known.label == found.label
    is_a_neighbours = found.label in known.other_labels and (known.is_labelled or found.is_labelled)
    if is_a_neighbours and not is_same_label and not known.is_heading:
        return None
    is_relabelled = known.is_labelled and not is_same_label
    is_similar = is_relabelled and likeness(known.label, found.label) >= _ALIKE
    shared_steps = sum(one == other for one, other in zip(known.lineage, found.lineage, strict=False))
    features = {
        "same_label": is_same_label and known.is_labelled,
        "same_text_before": is_same_label and not known.is_labelled,
        "similar_label": is_similar,
        "other_label": is_relabelled and not is_similar and found.is_labelled,
        "lost_label": is_relabelled and not is_similar and not found.is_labelled,
        "same_text_after": bool(known.next_text) and known.next_text == found.next_text,
        "same_names": len(set(known.names) & set(found.names)) / max(1, len(known.names), len(found.names)),
        "same_lineage": shared_steps / max(1, len(known.lineage)),
        "same_siblings": known.siblings == found.siblings,
        "same_tag": known.tag == found.tag,
        "same_form": known.form == found.form and known.form not in ("", "…"),
        "other_form": bool(known.form) != bool(found.form) and not known.is_heading,
        "still_the_heading": known.is_heading and found.is_heading,
        "not_the_heading": known.is_heading != found.is_heading,
    }
    return _WEIGHTS.score(features)


def label_of(location: TextLocation) -> tuple[str, bool]:
    """The words before a location, and whether they are marked as its label."""
    if _LETTERS.search(location.before):
        return location.before, location.before.rstrip().endswith((":", "："))
    if head := column_head(location.node):
        # Over several rows, a head says what sort of value this is, but not whose.
        table = next(each for each in lineage(location.node) if each.tag == "table")
        return head, len(table.css("tr")) == 2
    if caption := caption_of(location.node):
        return text_of(caption), True
    has_colon = False
    for run in texts_beside(location.anchor, forward=False):
        words = words_in(run)
        if _WORDED.search(words):
            is_label = words == as_label(run) or (has_colon and len(words) <= LONGEST_LABEL)
            return words, is_label and (has_colon or words.endswith(":") or _share_a_row(run, location.node))
        has_colon = has_colon or words in (":", "：")
    return "", False


def column_head(node: LexborNode) -> str:
    heads, own = column_heads(node)
    return text_of(heads[own]) if heads else ""


def is_label(location: TextLocation) -> bool:
    runs = list(islice(runs_in(location.anchor), 2))
    return len(runs) == 1 and not location.before and not location.attribute and as_label(runs[0]) == words_in(runs[0])


def as_label(run: LexborNode) -> str:
    """The label that a piece of text is, or opens with."""
    words = words_in(run)
    label, colon, _ = words.replace("：", ":").partition(":")
    if len(label) > LONGEST_LABEL or not _LETTERS.search(label):
        return ""
    if colon:
        return words if len(words) == len(label) + 1 else label
    for box in islice(lineage(run), 1, _LEVELS_COUNTED + 1):
        if box.tag in ("a", "h1", "button") or len(list(islice(runs_in(box), 2))) > 1:
            break
        if box.tag in _LABEL_TAGS or _LABEL_NAMES.search(names_of(box)) or _opens_a_pair(box):
            return words
    return ""


def _opens_a_pair(box: LexborNode) -> bool:
    """The first of two boxes in a row, beside another such row."""
    row = box.parent
    cells = list(islice(row.iter(), 3)) if row else []
    if row is None or len(cells) != 2 or cells[0].mem_id != box.mem_id:
        return False
    is_in_rows = box.tag == "td" or any(
        other.tag == row.tag and [each.tag for each in islice(other.iter(), 3)] == [each.tag for each in cells]
        for direction in ("prev", "next")
        for other in islice(siblings(row, direction), 1)
    )
    return is_in_rows and not caption_of(box)


def _share_a_row(label: LexborNode, node: LexborNode) -> bool:
    around = {each.mem_id for each in islice(lineage(label), 1, _LEVELS) if each.tag != "body"}
    return any(each.mem_id in around for each in islice(lineage(node), _LEVELS))


def _nearest_words(node: LexborNode, *, forward: bool) -> str:
    return next((words for run in texts_beside(node, forward=forward) if _WORDED.search(words := words_in(run))), "")


def _plain(text: str) -> str:
    return label_key(text[:LONGEST_LABEL])
