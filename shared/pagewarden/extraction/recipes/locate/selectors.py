"""Writing CSS selectors that outlast a deployment, and running the ones that users give."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import children, lineage, lineage_below, name_words, word_set
from pagewarden.extraction.documents.page import Page
from pagewarden.extraction.recipes.locate.location import TextLocation
from pagewarden.extraction.recipes.locate.xpath import XmlCopy
from pagewarden.values.text import text_key

_PLAIN_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{1,59}")
_PLAIN_TAG = re.compile(r"[a-z][a-z0-9-]{0,59}")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|astro|ng)-|\d{3}|\d[A-Za-z]+\d|[a-z]\d+[a-z]|[b-df-hj-np-tv-xz]{6}"
    r"|[a-z][A-Z]{2}[a-z]|[A-Z][a-z][A-Z][a-z]?[A-Z]"
)
_MODULE_NAME = re.compile(r"([A-Za-z][A-Za-z-]*_[A-Za-z-]+__)[\w-]{4,8}")
_PASSING_STATES = word_set("active selected current open first last odd even hover focus disabled loaded is has")
_MARKS = ("itemprop", "data-testid", "data-test", "data-qa", "data-cy")
_POSITIONAL = re.compile(r":(?:nth|first|last)-|\[\d+\]|last\(\)")
_FROM_THE_END = re.compile(r":(?:nth-)?last-|last\(\)")
_STEP = re.compile(r" > ([a-z][a-z0-9-]*):nth-of-type\(([1-9]\d{0,6})\)")
_PATH = re.compile(rf"(?:body|#[\w-]+)(?:{_STEP.pattern})+")
_XPATH = re.compile(r"\s*(?:xpath\d?:|\(*\.{0,2}/|(?:string|normalize-space|id)\()")
_NAMES_TRIED = 3
_ANCESTORS_TRIED = 8
_BARE_LEVELS = 2
_MOST_COPIES = 4
_LONGEST_PATH = 40
_SHORTEST_EMBEDDED = 3


def tag_of(node: LexborNode) -> str:
    return node.tag if node.tag and _PLAIN_TAG.fullmatch(node.tag) else "*"


def stable_names(node: LexborNode, value: str = "") -> list[str]:
    """Simple selectors for a node, without names that a build generates, that come and go, or that spell the value."""
    attributes, spelt = node.attributes, text_key(value)

    def lasts(name: str) -> bool:
        return _is_lasting(name) and not (len(spelt) >= _SHORTEST_EMBEDDED and spelt in text_key(name))

    names = [f'[{mark}="{name}"]' for mark in _MARKS if (name := attributes.get(mark)) and lasts(name)]
    if (name := attributes.get("id")) and lasts(name):
        names.append(f"#{name}")
    for name in (attributes.get("class") or "").split():
        if (module := _MODULE_NAME.fullmatch(name)) and lasts(module[1]):
            names.append(f'[class*="{module[1]}"]')
        elif lasts(name):
            names.append(f".{name}")
    return names


@lru_cache(maxsize=4096)
def _is_lasting(name: str) -> bool:
    is_authors_own = _PLAIN_NAME.fullmatch(name) and not _GENERATED.search(name)
    return bool(is_authors_own) and _PASSING_STATES.isdisjoint(name_words(name).split())


def named_selector(root: LexborNode, node: LexborNode, value: str = "") -> str | None:
    """By names alone. It matches this node within `root`, and at most a few copies of it."""

    def singles_out(selector: str) -> bool:
        found = root.css(selector)
        is_found = any(each.mem_id == node.mem_id for each in found[:_MOST_COPIES])
        is_copied = 1 < len(found) <= _MOST_COPIES and len({text_key(each.text()) for each in found}) == 1
        return is_found and (len(found) == 1 or (is_copied and bool(node.text(strip=True))))

    for holder, tail in _tails(root, node, value):
        if singles_out(tail):
            return tail
        for outer in islice(lineage_below(root, holder), 1, _ANCESTORS_TRIED):
            if len(outer.css(tail)) > 1:
                break
            for name in stable_names(outer, value)[:1]:
                if singles_out(f"{name} {tail}"):
                    return f"{name} {tail}"
    return None


def _tails(root: LexborNode, node: LexborNode, value: str) -> Iterator[tuple[LexborNode, str]]:
    """The node by its own names, or else as the child of one that has some."""
    steps = ""
    for holder in islice(lineage_below(root, node), _BARE_LEVELS + 1):
        names = [f"{tag_of(holder)}{name}" for name in stable_names(holder, value)[:_NAMES_TRIED]]
        if holder.tag in ("h1", "title", "time"):
            names.append(tag_of(holder))
        yield from ((holder, name + steps) for name in names)
        if names:
            return
        steps = f" > {tag_of(holder)}{steps}"


def path_selector(node: LexborNode) -> str | None:
    """By position, from the nearest element with a lasting id."""
    steps: list[str] = []
    for each in islice(lineage(node), _LONGEST_PATH):
        ids = [name for name in stable_names(each) if name.startswith("#")] if steps and each.id else []
        if ids or each.tag in ("body", "head"):
            return " > ".join([ids[0] if ids else tag_of(each), *reversed(steps)])
        siblings = children(each.parent) if each.parent else []
        is_plain = tag_of(each) != "*"
        alike = [other.mem_id for other in siblings if other.tag == each.tag or not is_plain]
        steps.append(f"{tag_of(each)}:nth-{'of-type' if is_plain else 'child'}({alike.index(each.mem_id) + 1})")
    return None


def is_xpath(selector: str) -> bool:
    return bool(_XPATH.match(selector))


def is_positional(selector: str) -> bool:
    return bool(_POSITIONAL.search(selector))


def counts_from_the_end(selector: str) -> bool:
    return bool(_FROM_THE_END.search(selector))


def selector_fault(selector: str, *, is_inner: bool = False) -> str | None:
    if is_inner and is_xpath(selector):
        return "a field inside a list takes a CSS selector, not XPath"
    try:
        if is_xpath(selector):
            XmlCopy(LexborHTMLParser("<p>").css("html")[0]).locations(selector)
        else:
            LexborHTMLParser("<p>").css(selector)
    except (SelectolaxError, ValueError):
        return f"{selector!r} is not a valid {'XPath for elements' if is_xpath(selector) else 'CSS selector'}"
    return None


def selected(page: Page, selector: str) -> list[TextLocation]:
    selector = page.own_selector(selector, is_xpath=is_xpath(selector))
    if is_xpath(selector):
        try:
            return _xml(page).locations(selector)
        except ValueError:
            return []
    found = _walked(page, selector) if _PATH.fullmatch(selector) else page.tree.css(selector)
    nodes = (page.body if node.tag == "html" else node for node in found)
    return [TextLocation(node) for node in {node.mem_id: node for node in nodes}.values()]


def _walked(page: Page, path: str) -> list[LexborNode]:
    """The selector engine would count the siblings before each element, which is quadratic in a long list."""
    nodes = page.tree.css(path.partition(" ")[0])
    for tag, number in _STEP.findall(path):
        alike = ((child for child in node.iter() if child.tag == tag) for node in nodes)
        nodes = [child for each in alike for child in islice(each, int(number) - 1, int(number))]
    return nodes


@computed_once
def _xml(page: Page) -> XmlCopy:
    return XmlCopy(page.elements("html")[0])
