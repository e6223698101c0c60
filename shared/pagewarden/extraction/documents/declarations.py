"""What a page declares about itself in JSON-LD, microdata and RDFa."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import orjson
from selectolax.lexbor import LexborNode

from pagewarden.extraction.documents.data import Datum, Marked, Origin, Source
from pagewarden.extraction.documents.memoising import computed_once
from pagewarden.extraction.documents.nodes import lineage, matches_within
from pagewarden.extraction.documents.page import Page

_DEEPEST = 12
_WRAPPING = re.compile(r"<!--|-->|(?://|/\*)? ?(?:<!\[CDATA\[|\]\]>)(?: ?\*/)?")
# A bare barcode such as 012345678905, which JavaScript would read as octal.
_ZERO_LED = re.compile(r'("\s{0,9}:\s{0,9})(0\d[\d.]*)(?=\s*[,}])')
_VALUE_ATTRIBUTES = {
    "a": "href",
    "link": "href",
    "img": "src",
    "source": "src",
    "time": "datetime",
    "data": "value",
    "input": "value",
    "meter": "value",
}
_LINKED_TEXTS = frozenset(("name", "brand", "author", "title", "headline", "manufacturer"))


@computed_once
def things(page: Page) -> list[Datum]:
    """Every typed thing that the page declares, nested ones too; outer before inner, JSON-LD first."""
    typed = page.tree.css(":is([itemtype], [typeof])")
    microdata = matches_within(
        [node for node in typed if "itemtype" in node.attrs], ":is([itemscope], [itemtype], [itemprop])"
    )
    rdfa = matches_within([node for node in typed if "typeof" in node.attrs], ":is([typeof], [property])")
    return [
        *_json_ld(page),
        *_marked_up(microdata, "microdata", "itemtype", "itemprop"),
        *_marked_up(rdfa, "rdfa", "typeof", "property"),
    ]


def _json_ld(page: Page) -> list[Datum]:
    references: dict[str, tuple[Any, Origin]] = {}
    blocks: list[tuple[Any, LexborNode | None]] = [
        (_parse_block(script.text()), script)
        for script in page.elements("script")
        if "ld+json" in script.attrs.sget("type").lower()
    ]
    blocks += [(block, None) for block in page.data if isinstance(block, dict) and "@context" in block]
    found = [
        thing
        for number, (block, script) in enumerate(blocks)
        for thing in _objects(Datum(block, Origin("json-ld", (number,), script), references))
    ]
    for thing in found:
        name = thing.value.get("@id")
        if isinstance(name, str) and len(thing.value) > len(references[name][0] if name in references else ()):
            references[name] = thing.value, thing.origin
    return [thing for thing in found if thing.types]


def _parse_block(text: str) -> Any:
    """One broken block must not cost the others, and is given a lenient second try."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        text = _ZERO_LED.sub(r'\1"\2"', _WRAPPING.sub("", text)).strip()
    import chompjs
    from extruct.jsonld import JsonLdExtractor
    from lxml.html import Element

    with suppress(ValueError, RecursionError):
        script = Element("script", type="application/ld+json")
        script.text = " ".join(text.split())
        return JsonLdExtractor().extract_items(script)
    with suppress(ValueError, RecursionError):
        # This skips what stands between whole objects, so spare braces do no harm. A value that is cut off gets none.
        closed = text + "}" * _DEEPEST if text.endswith(("}", "]")) else text
        return list(chompjs.parse_js_objects(closed, loader_kwargs={"strict": False}))
    return None


def _objects(datum: Datum, depth: int = _DEEPEST) -> Iterator[Datum]:
    value = datum.value
    if isinstance(value, dict):
        yield datum
    if depth and isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(inner, dict | list):
                yield from _objects(datum.child(step), depth - 1)


def _marked_up(nodes: list[LexborNode], source: Source, type_key: str, name_key: str) -> list[Datum]:
    """Both syntaxes are read from the shared tree, so that each value keeps the element that it stands in."""
    scopes: dict[int, Datum] = {}
    for node in nodes:
        attributes = node.attributes
        names = (attributes.get(name_key) or "").split()
        owner = _owner(node, scopes) if names else None
        value: Any
        if type_key in attributes or "itemscope" in attributes:
            value = {"@type": (attributes.get(type_key) or "").split()}
            path = (*owner.origin.path, names[0], len(owner.value.get(names[0], ()))) if owner else (len(scopes),)
            scopes[node.mem_id] = Datum(value, Origin(source, path, node))
        else:
            value = Marked(node, _value_attribute(node, attributes, names))
        for name in names:
            if owner and name != "@type":
                owner.value.setdefault(name, []).append(value)
    return [scope for scope in scopes.values() if scope.types]


def _owner(node: LexborNode, scopes: dict[int, Datum]) -> Datum | None:
    for each in lineage(node):
        if each.mem_id in scopes:
            return scopes[each.mem_id]
    root = node.parser.root
    return scopes.get(root.mem_id) if root else None


def _value_attribute(node: LexborNode, attributes: dict[str, str | None], names: list[str]) -> str | None:
    if attributes.get("content"):
        return "content"
    if node.tag == "a" and _LINKED_TEXTS.intersection(names):
        return None
    usual = _VALUE_ATTRIBUTES.get(node.tag or "", "href")
    return usual if attributes.get(usual) else None
