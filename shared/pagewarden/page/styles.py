"""The few rules of a page's own style sheets that strike text through or hide it."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from selectolax.lexbor import LexborNode, SelectolaxError

_COMMENT = re.compile(r"/\*.*?(?:\*/|\Z)", re.S)
_STRIKES = re.compile(r"line-through")
_HIDES = re.compile(r"display\s*:\s*none")
_SHOWS = re.compile(r"display\s*:\s*(?!none)\w")
_CONDITION = re.compile(r"@(?:media|container)[^{}]{0,500}\{")
_END_OF_CONDITION = re.compile(r"\}\s*\}|\Z")
_COMBINATOR = re.compile(r"[\s>+~]+")
_NAME = re.compile(r"[.#](?:[\w-]|\\.)+")
_ARGUMENTS = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")
_PASSING_STATE = re.compile(r"::|:(?:before|after|hover|focus|active|empty)")
_LONGEST_RULE = 4000
_MOST_RULES_FOR_A_NAME = 50

Rules = dict[str, list[str]]


class Styles:
    """Rules are filed under the class or id that their subject must have, so a node is tried against very few."""

    def __init__(self, css: str) -> None:
        self._css = _COMMENT.sub("", css) if "/*" in css else css

    def strikes(self, node: LexborNode, names: list[str]) -> bool:
        """`names` are the node's classes and id as selectors write them."""
        return _applies(self._striking, node, names)

    def hides(self, node: LexborNode, names: list[str]) -> bool:
        """Whether the node is hidden on every screen: a rule that shows it on some is enough to keep it."""
        return _applies(self._hiding, node, names) and not _applies(self._showing, node, names)

    @cached_property
    def _striking(self) -> Rules:
        return self._rules(_STRIKES, conditional=True)

    @cached_property
    def _hiding(self) -> Rules:
        return self._rules(_HIDES, conditional=False)

    @cached_property
    def _showing(self) -> Rules:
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

    def _rules(self, declaration: re.Pattern[str], *, conditional: bool) -> Rules:
        rules: Rules = {}
        for match in declaration.finditer(self._css):
            if conditional or bisect_right(self._condition_edges, match.start()) % 2 == 0:
                for selector in self._selectors_at(match.start()):
                    subject = _COMBINATOR.split(_ARGUMENTS.sub("", selector))[-1]
                    if (name := _NAME.search(subject)) and not _PASSING_STATE.search(selector):
                        rules.setdefault(name[0].replace("\\", ""), []).append(selector)
        return rules

    def _selectors_at(self, position: int) -> Iterator[str]:
        floor = max(0, position - _LONGEST_RULE)
        opening = self._css.rfind("{", floor, position)
        if opening >= 0:
            start = max(floor - 1, *(self._css.rfind(mark, floor, opening) for mark in "{};")) + 1
            yield from (selector.strip() for selector in self._css[start:opening].split(","))


def _applies(rules: Rules, node: LexborNode, names: list[str]) -> bool:
    return any(
        selector == name or _matches(node, selector)
        for name in names
        if name in rules
        for selector in rules[name][:_MOST_RULES_FOR_A_NAME]
    )


def _matches(node: LexborNode, selector: str) -> bool:
    try:
        first = node.css_first(selector)
    except SelectolaxError:
        return False
    return first is not None and first.mem_id == node.mem_id
