"""Recognises pages whose content only a script supplies. The tree is shared, so it is never changed."""

import re

from selectolax.lexbor import LexborHTMLParser, LexborNode

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/ecmascript")
# Counters, tag managers and consent banners put no value on the page.
_WRITES_NO_VALUE = re.compile(
    r"analytics|gtag|gtm\.js|tagmanager|fbevents|matomo|piwik|cookie-?(?:consent|law|bot)", re.I
)
_SNIPPET = 2000  # characters; a longer script that names one of those does other things too
_WRITES = re.compile(
    r"innerHTML|outerHTML|innerText|textContent|insertAdjacent|document\.write|append|replaceChild|replaceWith|"
    r"createTextNode|attachShadow|fetch\s?\(|XMLHttpRequest|WebSocket|EventSource|import\b|\.(?:html|text|ajax)\(|"
    r"location(?:\.href)?\s?=|location\.(?:replace|assign)|setAttribute|\.value\s?=|render|mount|eval\("
)
_NOT_CONTENT = frozenset(
    {"script", "style", "noscript", "template", "svg", "nav", "footer", "aside", "dialog", "select", "button"}
)
_FURNITURE = re.compile(r"(?:^|[\s_-])(?:nav|navbar|navigation|menu|footer|contentinfo|cookies?|consent)(?:$|\s)", re.I)
_MOUNTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, app-root, [data-reactroot], [ng-app], [ng-view], [ui-view], "
    "main, [role=main], [id$='-root'], [id$='-app']"
)
_MOUNTS_TRIED = 20
_PENDING = "[aria-busy=true], [class*=skeleton i], [class*=spinner i], [class*=loader i], [class*=loading i], [v-cloak]"
_FORWARDS = "head > meta[http-equiv=refresh i][content*=url i]"
_TEMPLATE_SLOT = re.compile(r"\{\{[^{}]{1,80}\}\}")
_ENOUGH = 600  # characters of its own, outside menus and links, that make a page more than a shell
_LITTLE = 200
_NEXT_TO_NONE = 40


def may_render_more(tree: LexborHTMLParser) -> bool:
    """Whether the page runs a script that could fill in a value."""
    return any(_may_write(script) for script in tree.css("script"))


def has_little_text(tree: LexborHTMLParser) -> bool:
    """Only such a page can be a shell."""
    return tree.body is not None and len(_own_text(tree.body)) < _ENOUGH


def is_shell(tree: LexborHTMLParser) -> bool:
    """Whether the page has scripts and lacks content where they would put it, or only sends a browser elsewhere."""
    if tree.body is None:
        return False
    text = _own_text(tree.body)
    if len(text) < _LITTLE and tree.css_first(_FORWARDS):
        return True
    if len(text) >= _ENOUGH or not may_render_more(tree):
        return False
    if len(_TEMPLATE_SLOT.findall(text)) > 1:
        return True
    has_place = tree.css_first(_PENDING) or any(not _own_text(mount) for mount in tree.css(_MOUNTS)[:_MOUNTS_TRIED])
    has_figures = re.search(r"\d", text)
    if any(heading.text(strip=True) for heading in tree.css("h1")):
        return not has_figures and len(text) < (_LITTLE if has_place else _NEXT_TO_NONE)
    return bool(has_place) or (len(text) < _LITTLE and not has_figures)


def _may_write(script: LexborNode) -> bool:
    attributes = script.attributes
    kind = (attributes.get("type") or "").strip().lower()
    if kind not in _SCRIPT_TYPES and not kind.endswith("-text/javascript"):  # deferred by a CDN's loader
        return False
    if source := attributes.get("src"):
        return not _WRITES_NO_VALUE.search(source)
    code = script.text()
    return bool(_WRITES.search(code)) and not (len(code) < _SNIPPET and _WRITES_NO_VALUE.search(code))


def _own_text(root: LexborNode) -> str:
    """The text outside the site's menus and footers. The walk stops once there is enough, so full pages cost little."""
    parts, size, stack = [], 0, [root.child]
    while stack and size < _ENOUGH:
        node = stack.pop()
        if node is None:
            continue
        stack.append(node.next)
        if node.is_text_node:
            if words := " ".join((node.text_content or "").split()):
                parts.append(words)
                size += len(words)
        elif node.is_element_node and not _is_furniture(node):
            stack.append(node.child)
    return " ".join(parts)


def _is_furniture(node: LexborNode) -> bool:
    if node.tag in _NOT_CONTENT:
        return True
    names = " ".join(filter(None, (node.attrs.get(name) for name in ("id", "class", "role"))))
    # A wrapper of the whole page may be named for its menu, as in "has-nav".
    return (node.tag == "header" or bool(_FURNITURE.search(names))) and not node.css_first("h1, main")
