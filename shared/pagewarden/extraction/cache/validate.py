"""Whether a cached reading stands. It does only if the page differs in nothing that `extract` read."""

from pagewarden.contracts.engine_version import engine_version
from pagewarden.contracts.reading import Reading
from pagewarden.contracts.request import ReadRequest
from pagewarden.digests import digest
from pagewarden.extraction.documents.page import Page
from pagewarden.markup.normalise import is_unchanged
from pagewarden.records.page_record import PageRecord
from pagewarden.records.recipe import Recipe

# The libraries and the date are no part of the key, so even a still page is read in full this often.
_FRESH_FOR = 7 * 86400


def cache_key(page: Page, request: ReadRequest, recipe: Recipe) -> str:
    """A digest of all that a reading depends on, apart from the page."""
    # A version's fields are only ever added to, and so are the answers of a model.
    layouts = [(each.number, [(n, f.model_answers) for n, f in each.fields.items()]) for each in recipe.layouts]
    return digest(
        engine_version(),
        request.model_dump_json(include={"url", "kind", "fields", "examples", "ignore", "keep"}),
        repr((layouts, type(page).__name__)),
    )


def cached_reading(page: Page, request: ReadRequest, recipe: Recipe, record: PageRecord, now: float) -> Reading | None:
    """The reading that `extract` would give, or None if it has to be asked."""
    cache = record.cache
    if not cache or request.debug or abs(now - record.at) > _FRESH_FOR or cache.key != cache_key(page, request, recipe):
        return None
    if not is_unchanged(page.snapshot, cache):
        return None
    return cache.reading.model_copy(update={"page_digest": cache.page_digest})
