"""A short text near the heading whose element the page's authors name for what it is."""

from collections.abc import Iterator
from itertools import islice

from pagewarden.kinds.definition import Field, Finder
from pagewarden.page.data import Visible
from pagewarden.page.heading import around_heading
from pagewarden.page.nodes import lineage, names_of, text_of
from pagewarden.page.own_content import is_named
from pagewarden.page.prose import prose
from pagewarden.witnesses.claim import Claim
from pagewarden.witnesses.inquiry import Inquiry
from pagewarden.witnesses.lines import claim_at, own_lines

_NAMED_STRENGTH = 0.55
_NEAR = 0.5
_LONGEST_TEXT = 80


def named(vocabulary: str, key: str) -> Finder:
    """Only the nearest counts, and only with one piece of text: a box of several holds more than the value."""

    def find(inquiry: Inquiry, field: Field) -> Iterator[Claim]:
        page, text = inquiry.page, prose(inquiry.page)
        runs = ((line, run) for line in own_lines(page) if line.nearness >= _NEAR for run in line.runs)
        for line, run in runs:
            if len(text.runs[run]) > _LONGEST_TEXT or text.runs[run].endswith(":"):
                continue
            for node in islice(lineage(text.owners[run]), 3):
                if node.mem_id in around_heading(page) or text.extents[node.mem_id] != (run, run + 1):
                    break
                if is_named(names_of(node), vocabulary, key) and (value := field.parse(Visible(text_of(node)), page)):
                    yield claim_at(line, value, _NAMED_STRENGTH, node)
                    return

    return find
