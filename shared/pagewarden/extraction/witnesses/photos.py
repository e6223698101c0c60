"""The check that a picture shows the item, and is not the site's logo or a stand-in for a missing photo."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from pagewarden.extraction.claims import Claim
from pagewarden.extraction.documents.declarations import things
from pagewarden.extraction.documents.heading import heading_text
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage, name_words, names_of
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.documents.regions import Region, region_of
from pagewarden.extraction.fields import Context
from pagewarden.extraction.objections import Objection
from pagewarden.values.likeness import likeness, path_steps, same_path, split_url, tokens
from pagewarden.values.url import absolute_url
from pagewarden.values.vocabulary import matcher, phrases

_PICTURE_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|ico)$")
_DIMENSIONS = re.compile(r"[-_@]?\d+x\d*")
_LEVELS = 4
_MOST_USES = 50
_NAMES_THE_ITEM = 0.5


class PhotoFault(Objection):
    LOGO = "the same picture is the site's logo or icon, or stands in its header or footer"
    SHARED = "the same picture stands for other items, or for any that fails to load"
    NAMED = "its file is named as a logo or a placeholder"


def shows_the_item(context: Context, claim: Claim) -> Objection | None:
    return _fault(context.page, str(claim.value))


@computed_once
def _fault(page: Page, address: str) -> Objection | None:
    file = _file(page, address)
    name = split_url(address).path.rpartition("/")[2]
    stem = _DIMENSIONS.split(name.rpartition(".")[0] or name)[0]
    alike = [(node, sources) for node, sources in _pictures(page) if stem in sources[0] or stem in sources[1]]
    uses = [node for node, sources in alike[:_MOST_USES] if any(_file(page, each) == file for each in sources if each)]
    if file in _logos(page) or any(_is_the_sites(page, node) for node in uses):
        return PhotoFault.LOGO
    is_fallback = name and any(name in node.attrs.sget("onerror") for node in page.elements("img"))
    if (is_fallback and not uses) or len({item for node in uses if (item := _other_item(page, node))}) > 1:
        return PhotoFault.SHARED
    return PhotoFault.NAMED if _is_named_as_stand_in(page, address, name) else None


@computed_once
def _pictures(page: Page) -> list[tuple[LexborNode, tuple[str, str]]]:
    found = ((node, (node.attrs.sget("src"), node.attrs.sget("data-src"))) for node in page.elements("img"))
    return [(node, sources) for node, sources in found if any(sources)]


def _file(page: Page, written: str) -> str:
    """What is the same for a picture at any size. The query counts only where the path names no file."""
    parts = split_url(absolute_url(written, page.base_url) or "")
    path = parts.path.lower()
    return _DIMENSIONS.sub("", path) if _PICTURE_FILE.search(path) else f"{path}?{parts.query}"


@computed_once
def _logos(page: Page) -> set[str]:
    written = [thing.text("logo.contentUrl", "logo.url", "logo") for thing in things(page)]
    written += [link.attrs.sget("href") for link in page.elements("link") if "icon" in link.attrs.sget("rel").lower()]
    return {_file(page, each) for each in (*written, page.meta("og:logo")) if each}


def _link(picture: LexborNode) -> str | None:
    return next((each.attrs.sget("href") for each in islice(lineage(picture), _LEVELS) if each.tag == "a"), None)


def _names_the_item(page: Page, picture: LexborNode) -> bool:
    return likeness(picture.attrs.sget("alt"), heading_text(page)) >= _NAMES_THE_ITEM


def _is_the_sites(page: Page, picture: LexborNode) -> bool:
    """A header may also show the item, in a cart or a menu; but there it is named or linked."""
    link = _link(picture)
    if _names_the_item(page, picture):
        return False
    is_called_so = "logo" in tokens(picture.attrs.sget("alt")) - tokens(heading_text(page))
    if is_called_so or any(" logo " in names_of(each) for each in islice(lineage(picture), 2)):
        return True
    is_in_frame = any(each.tag in ("header", "footer") for each in lineage(picture))
    return (
        is_in_frame and len(path_steps(link or "")) < 2 and bool(region_of(page, picture, (Region.MENU, Region.BANNER)))
    )


def _other_item(page: Page, picture: LexborNode) -> str | None:
    """The path of the other page that a picture stands for."""
    link = _link(picture) or ""
    path = "/".join(path_steps(link))
    is_own = not path or _PICTURE_FILE.search(path) or same_path(link, page.snapshot.url)
    return None if is_own or _names_the_item(page, picture) else path


def _is_named_as_stand_in(page: Page, address: str, name: str) -> bool:
    """A "Logo Tee" has its own name in that of its photo."""
    words = name_words(_DIMENSIONS.sub("", name.rpartition(".")[0] or name))
    item = tokens(heading_text(page)) - tokens(f"{page.meta('og:site_name')} {split_url(page.snapshot.url).netloc}")
    if any(len(word) > 2 for word in tokens(words) & item):
        return False
    is_numbered = any(map(str.isdigit, _DIMENSIONS.sub("", name)))
    is_bare = words.strip() in phrases("pictures", "bare") and not is_numbered
    is_filed_so = not set(path_steps(address)[:-1]).isdisjoint(phrases("pictures", "folders"))
    denials = (("stock", "negation"), ("stock", "unavailable"), ("price_roles", "without"))
    is_denied = any(matcher(*path).search(words) for path in denials) and not is_numbered
    is_missing = is_denied and bool(matcher("pictures", "names").search(words))
    return is_bare or is_filed_so or is_missing or bool(matcher("pictures", "stand_ins").search(words))
