"""Layout finders that suit any kind: the main heading, the value beside a label, and the main picture."""

import re
from collections.abc import Iterator

from pagewarden.extraction.claims import LONGEST_SNIPPET, Claim
from pagewarden.extraction.documents.data import Origin, Visible
from pagewarden.extraction.documents.heading import heading_text, main_headings
from pagewarden.extraction.documents.labels import pairs
from pagewarden.extraction.documents.regions import why_unseen
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.values.likeness import likeness
from pagewarden.values.vocabulary import matcher

LABEL_STRENGTH = 0.75
_HEADING_STRENGTH = 0.7
_PICTURE_STRENGTH = 0.55
# For a label that only stands before its value, with no colon or markup to say that it is one.
_IMPLICIT_LABEL_COST = 0.15
_DESCRIBES_THE_ITEM = 0.8


def heading(context: Context, field: Field) -> Iterator[Claim]:
    page = context.page
    for node in main_headings(page)[:1]:
        if (value := field.parse(heading_text(page), page)) is not None:
            yield Claim("layout", value, Origin("dom", node=node), heading_text(page), _HEADING_STRENGTH)


def labelled(vocabulary: str, *path: str, strength: float = LABEL_STRENGTH) -> Finder:
    """The values beside any label in a word list."""
    return lambda context, field: beside_labels(context, field, matcher(vocabulary, *path), strength)


def beside_labels(
    context: Context, field: Field, labels: re.Pattern[str], strength: float = LABEL_STRENGTH
) -> Iterator[Claim]:
    page = context.page
    for pair in pairs(page, labels):
        written: str = Visible(pair.value)
        if field.type == "url" and (link := pair.node.css_first("a[href]")) is not None:
            written = link.attrs.sget("href")
        if (value := field.parse(written, page)) is not None:
            yield Claim(
                "layout",
                value,
                Origin("dom", (pair.label,), pair.node, "href" if written != pair.value else None),
                f"{pair.label}: {pair.value}"[:LONGEST_SNIPPET],
                strength if pair.explicit else strength - _IMPLICIT_LABEL_COST,
                objection=why_unseen(page, pair.node),
            )


def picture(context: Context, field: Field) -> Iterator[Claim]:
    """The first picture whose description is the heading."""
    page = context.page
    for node in page.elements("img"):
        description = node.attrs.sget("alt")
        if likeness(description, heading_text(page)) >= _DESCRIBES_THE_ITEM and not why_unseen(page, node):
            # A lazily loaded picture keeps a placeholder in `src`.
            attribute = "data-src" if node.attrs.sget("data-src") else "src"
            if (value := field.parse(node.attrs.sget(attribute), page)) is not None:
                yield Claim("layout", value, Origin("dom", (), node, attribute), description, _PICTURE_STRENGTH)
                return
