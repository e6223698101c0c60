"""Taking the fingerprint of a spot, and weighing another spot against it."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.memoising import computed_once
from pagewarden.messages import digest
from pagewarden.page import Page
from pagewarden.page.heading import main_headings
from pagewarden.page.labels import LONGEST_LABEL, label_key
from pagewarden.page.likeness import likeness
from pagewarden.page.nodes import contains, lineage, name_words, names_of, siblings, text_of, word_set
from pagewarden.recipes.model import Fingerprint
from pagewarden.recipes.selectors import stable_names, tag_of
from pagewarden.recipes.spots import Spot, runs_in, text_at, texts_beside, words_in
from pagewarden.recipes.twins import caption_of, column_heads, names_around
from pagewarden.vocabulary import fold

# What each sign adds to the evidence that a spot is the remembered one, or takes from it.
_SAME_LABEL = 3.0
_SAME_TEXT_BEFORE = 1.5
_SIMILAR_LABEL = 1.0
_LOST_LABEL = -1.0
_OTHER_LABEL = -2.0
_SAME_TEXT_AFTER = 0.7
_SAME_NAMES = 1.2
_SAME_LINEAGE = 0.8
_SAME_SIBLINGS = 0.5
_SAME_TAG = 0.3
_SAME_FORM = 1.0
_OTHER_FORM = -0.7
_STILL_THE_HEADING = 3.0
_NOT_THE_HEADING = -1.5
RULED_OUT = -100.0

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


def fingerprint(page: Page, spot: Spot, tolerated: str | None = None) -> Fingerprint:
    """With the labels around it, which only learning needs."""
    own = surroundings(page, spot)
    near = (islice(texts_beside(spot.anchor, forward=forward), _LABELS_REACH) for forward in (False, True))
    known = _labels(page)
    runs = {run.mem_id: run for runs in near for run in runs}
    known |= {key: as_label(run) for key, run in runs.items() if key not in known}
    labels = {_plain(known[key]) for key in runs if known[key]}
    among = [] if own.is_heading else names_around(page, spot)
    if any(each.is_newest and each.tag == "article" and each.name == own.label for each in among):
        # The headline of the newest post is no label: tomorrow's will have another.
        own, labels = own.model_copy(update={"label": "", "is_labelled": False, "next_text": ""}), set()
    return own.model_copy(update={"other_labels": sorted(labels - {own.label}), "among": among, "tolerated": tolerated})


@computed_once
def _labels(_page: Page) -> dict[int, str]:
    """The label in each run that has been looked at. A page's fields share most of their neighbours."""
    return {}


def surroundings(page: Page, spot: Spot) -> Fingerprint:
    node, text = spot.node, text_at(page, spot)
    chain = list(islice(lineage(node), _LEVELS))
    label, is_labelled = label_of(spot)
    names = " ".join(name_words(name) for each in chain[:2] for name in stable_names(each, text))
    return Fingerprint(
        tag=tag_of(node),
        names=sorted(set(names.split()) - {"data", "testid", "itemprop", "class"})[:_MOST_NAMES],
        lineage=[tag_of(each) + "".join(stable_names(each, text)[:1]) for each in chain],
        siblings=[sum(1 for _ in each.iter()) for each in chain[1 : _LEVELS_COUNTED + 1]],
        label=_plain(label),
        is_labelled=is_labelled,
        next_text=_plain(_nearest_words(spot.anchor, forward=True)),
        form=form_of(text),
        is_heading=any(each.tag in ("h1", "h2") and contains(each, node) for each in main_headings(page)),
    )


def context_at(spot: Spot) -> str:
    """Names a spot's surroundings, and stays the same when only the value changes."""
    label, is_labelled = label_of(spot)
    steps = (tag_of(each) + "".join(stable_names(each)) for each in islice(lineage(spot.node), _LEVELS_COUNTED))
    return digest(_plain(label) if is_labelled else "", *steps)


def form_of(text: str) -> str:
    """`12.5 kg` and `3 kg` have one form. Words alone have none."""
    form = _LONG_WORDS.sub("a", _FIGURE.sub("0", fold(text[: _LONGEST_FORM * 4])))
    return "" if "0" not in form else form if len(form) <= _LONGEST_FORM else "…"


def resemblance(known: Fingerprint, found: Fingerprint) -> float:
    shared_steps = sum(one == other for one, other in zip(known.lineage, found.lineage, strict=False))
    shared_names = len(set(known.names) & set(found.names)) / max(1, len(known.names), len(found.names))
    signs = (
        (_SAME_TEXT_AFTER, bool(known.next_text) and known.next_text == found.next_text),
        (_SAME_NAMES, shared_names),
        (_SAME_LINEAGE, shared_steps / max(1, len(known.lineage))),
        (_SAME_SIBLINGS, known.siblings == found.siblings),
        (_SAME_TAG, known.tag == found.tag),
        (_SAME_FORM, known.form == found.form and known.form not in ("", "…")),
        (_OTHER_FORM, bool(known.form) != bool(found.form) and not known.is_heading),
        (_STILL_THE_HEADING, known.is_heading and found.is_heading),
        (_NOT_THE_HEADING, known.is_heading != found.is_heading),
    )
    return _label_evidence(known, found) + sum(weight * sign for weight, sign in signs)


def _label_evidence(known: Fingerprint, found: Fingerprint) -> float:
    if known.label and known.label == found.label:
        return _SAME_LABEL if known.is_labelled else _SAME_TEXT_BEFORE
    if found.label in known.other_labels and (known.is_labelled or found.is_labelled) and not known.is_heading:
        return RULED_OUT
    if not known.is_labelled:
        return 0
    if likeness(known.label, found.label) >= _ALIKE:
        return _SIMILAR_LABEL
    return _OTHER_LABEL if found.is_labelled else _LOST_LABEL


def label_of(spot: Spot) -> tuple[str, bool]:
    """The words before a spot, and whether they are marked as its label."""
    if _LETTERS.search(spot.before):
        return spot.before, spot.before.rstrip().endswith((":", "："))
    if head := column_head(spot.node):
        # Over several rows, a head says what sort of value this is, but not whose.
        table = next(each for each in lineage(spot.node) if each.tag == "table")
        return head, len(table.css("tr")) == 2
    if caption := caption_of(spot.node):
        return text_of(caption), True
    has_colon = False
    for run in texts_beside(spot.anchor, forward=False):
        words = words_in(run)
        if _WORDED.search(words):
            is_label = words == as_label(run) or (has_colon and len(words) <= LONGEST_LABEL)
            return words, is_label and (has_colon or words.endswith(":") or _share_a_row(run, spot.node))
        has_colon = has_colon or words in (":", "：")
    return "", False


def column_head(node: LexborNode) -> str:
    heads, own = column_heads(node)
    return text_of(heads[own]) if heads else ""


def is_label(spot: Spot) -> bool:
    runs = list(islice(runs_in(spot.anchor), 2))
    return len(runs) == 1 and not spot.before and not spot.attribute and as_label(runs[0]) == words_in(runs[0])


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
