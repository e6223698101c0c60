"""A short text near the heading whose element the page's authors name for what it is."""

from collections.abc import Iterator
from itertools import islice

from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.data import Visible
from pagewarden.extraction.documents.heading import around_heading
from pagewarden.extraction.documents.nodes import lineage, names_of, text_of
from pagewarden.extraction.documents.prose import prose
from pagewarden.extraction.documents.regions import is_named
from pagewarden.extraction.fields import Context, Field, Finder
from pagewarden.extraction.witnesses.lines import claim_in_line, own_lines

_NAMED_STRENGTH = 0.55
_NEAR = 0.5
_LONGEST_TEXT = 80


def named(vocabulary: str, key: str) -> Finder:
    """Only the nearest counts, and only with one piece of text: a box of several holds more than the value."""

    def find(context: Context, field: Field) -> Iterator[Claim]:
        page, text = context.page, prose(context.page)
        runs = ((line, run) for line in own_lines(page, _NEAR) for run in line.runs)
        for line, run in runs:
            if len(text.runs[run]) > _LONGEST_TEXT or text.runs[run].endswith(":"):
                continue
            for node in islice(lineage(text.owners[run]), 3):
                if node.mem_id in around_heading(page) or text.extents[node.mem_id] != (run, run + 1):
                    break
                if is_named(names_of(node), vocabulary, key) and (value := field.parse(Visible(text_of(node)), page)):
                    yield claim_in_line(line, value, _NAMED_STRENGTH, node)
                    return

    return find
