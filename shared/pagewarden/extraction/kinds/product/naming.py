"""The name that a page declares for its item."""

import re
from collections.abc import Iterator
from dataclasses import replace

from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.heading import heading_text, titles
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.fields import Context, Field
from pagewarden.extraction.witnesses.declared import declared
from pagewarden.values.likeness import coverage

_BEFORE_A_SLOGAN = re.compile(r" [|–—•] |: ")
_IS_THE_TITLE = 0.9


def declared_name(context: Context, field: Field) -> Iterator[Claim]:
    for claim in declared("name")(context, field):
        yield replace(claim, value=_without_slogans(context.page, str(claim.value)))


def _without_slogans(page: Page, name: str) -> str:
    """Search plug-ins declare the page's whole title as the name. The heading tells which part of it is."""
    if not _BEFORE_A_SLOGAN.search(name):
        return name
    is_title = " | " in name or any(coverage(name, title) >= _IS_THE_TITLE for title in titles(page))
    heading = heading_text(page) if is_title else ""
    is_in_one_part = heading and any(coverage(heading, part) == 1 for part in _BEFORE_A_SLOGAN.split(name))
    return heading if is_in_one_part else name
