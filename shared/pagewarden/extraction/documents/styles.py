"""The few rules of a page's own style sheets that strike text through or hide it."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from selectolax.lexbor import LexborNode, SelectolaxError

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_STRIKES = re.compile(r"line-through")
_HIDES = re.compile(r"display\s*:\s*none")
_SHOWS = re.compile(r"display\s*:\s*(?!none)\w")
_CONDITION = re.compile(r"@(?:media|container)[^{}]{0,500}\{")
_END_OF_CONDITION = re.compile(r"\}\s*\}|\Z")
_COMBINATOR = re.compile(r"[\s>+~]+")
_NAME = re.compile(r"[.#](?:[\w-]++|\\.)++")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PASSING_STATE = re.compile(r"::|:(?:before|after|hover|focus|active|empty)")
_LONGEST_RULE = 4000
_MOST_RULES_FOR_A_NAME = 50


class _Rules:
    """Each is filed under the classes and ids that it mentions, and taken apart only if a node has one of them."""

    def __init__(self, selector_lists: Iterable[str]) -> None:
        self._mentioning: dict[str, list[str]] = {}
        self._about: dict[str, list[str]] = {}
        for selectors in selector_lists:
            for name in set(_NAME.findall(selectors)):
                self._mentioning.setdefault(name.replace("\\", ""), []).append(selectors)

    def mention(self, names: list[str]) -> bool:
        return not self._mentioning.keys().isdisjoint(names)

    def apply_to(self, node: LexborNode, names: list[str]) -> bool:
        return self.mention(names) and any(
            selector == name or _matches(node, selector) for name in names for selector in self._selectors(name)
        )

    def _selectors(self, name: str) -> list[str]:
        """Those whose subject must have this class or id."""
        if name not in self._about:
            listed = (each.strip() for selectors in self._mentioning.get(name, ()) for each in selectors.split(","))
            about = (each for each in listed if name in each.replace("\\", "") and _subject(each) == name)
            self._about[name] = list(islice(about, _MOST_RULES_FOR_A_NAME))
        return self._about[name]


class Styles:
    def __init__(self, css: str) -> None:
        self._css = _COMMENT.sub("", css) if "/*" in css else css

    def mention(self, names: list[str]) -> bool:
        """Whether a rule that strikes or hides has one of these: a node's classes and id, as selectors write them."""
        return self._striking.mention(names) or self._hiding.mention(names)

    def strikes(self, node: LexborNode, names: list[str]) -> bool:
        return self._striking.apply_to(node, names)

    def hides(self, node: LexborNode, names: list[str]) -> bool:
        """Whether the node is hidden on every screen: a rule that shows it on some is enough to keep it."""
        return self._hiding.apply_to(node, names) and not self._showing.apply_to(node, names)

    @cached_property
    def _striking(self) -> _Rules:
        return self._rules(_STRIKES, conditional=True)

    @cached_property
    def _hiding(self) -> _Rules:
        return self._rules(_HIDES, conditional=False)

    @cached_property
    def _showing(self) -> _Rules:
        return self._rules(_SHOWS, conditional=True)

    @cached_property
    def _condition_edges(self) -> list[int]:
        """Where each media query starts and ends; an odd number of edges before a place puts it inside one."""
        edges = [0]
        while (start := _CONDITION.search(self._css, edges[-1])) and (
            end := _END_OF_CONDITION.search(self._css, start.end())
        ):
            edges += [start.start(), end.end()]
        return edges[1:]

    def _rules(self, declaration: re.Pattern[str], *, conditional: bool) -> _Rules:
        places = [match.start() for match in declaration.finditer(self._css)]
        wanted = (at for at in places if conditional or bisect_right(self._condition_edges, at) % 2 == 0)
        return _Rules(map(self._selectors_at, wanted))

    def _selectors_at(self, position: int) -> str:
        css, floor = self._css, max(0, position - _LONGEST_RULE)
        if (opening := css.rfind("{", floor, position)) < 0:
            return ""
        start = max(floor, css.rfind("}", floor, opening) + 1)
        return css[start:opening].rpartition("{")[2].rpartition(";")[2]


def _subject(selector: str) -> str | None:
    name = _NAME.search(_COMBINATOR.split(_ARGUMENTS.sub("", selector))[-1])
    return name[0].replace("\\", "") if name and not _PASSING_STATE.search(selector) else None


def _matches(node: LexborNode, selector: str) -> bool:
    try:
        first = node.css_first(selector)
    except SelectolaxError:
        return False
    return first is not None and first.mem_id == node.mem_id
