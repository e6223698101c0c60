"""The formats that a page may be in, a module each. `contracts/media_types.py` names them."""

from functools import cache
from importlib import import_module

from pagewarden.contracts.media_types import HTML, MEDIA_TYPES, PDF, format_of, is_specific
from pagewarden.contracts.snapshot import Snapshot
from pagewarden.extraction.documents.page import Page


def open_page(snapshot: Snapshot) -> Page:
    """The snapshot as a page of the first format that fits it. Whatever fits none is read as HTML."""
    snapshot = snapshot.with_frames()
    declared = format_of(snapshot.content_type)
    others = [each for each in dict.fromkeys(MEDIA_TYPES.values()) if each and each != declared]
    # A general type is often wrong, so a format that knows its own bytes goes before it.
    is_first = declared and is_specific(snapshot.content_type) and not PDF.is_signed(snapshot.body)
    for each in (declared or HTML, *others) if is_first else (*others, declared or HTML):
        if (page_class := _page_class(each.name)).fits(snapshot, is_declared=each == declared):
            return page_class(snapshot)
    return _page_class(HTML.name)(snapshot)


@cache
def _page_class(name: str) -> type[Page]:
    found: type[Page] = import_module(f"{__name__}.{name}").PAGE
    return found
