"""Finds the JSON in a script's text, whatever framework put it there."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

import orjson

# A script's literal is worth a try only where an assignment or a call hands it over.
_HANDOVER = re.compile(r"""[=(,:]\s{0,20}(?:(?=\[?\s{0,200}\{\s{0,200}["'])|JSON\.parse\(\s{0,20}(?=["']))""")
_LOOSE_ASSIGNMENT = re.compile(r"""window\.([\w$]{1,60})\s{0,5}=\s{0,5}(?=\{\s{0,200}'?\w{1,60}'?\s?:)""")
_RECEIVER = re.compile(r"([\w$]+)\W{0,6}$")
_STREAMED_CHUNK = re.compile(r"""\.push\(\[\d+,\s?(?=")""")
_STREAMED_ROW = re.compile(r"^(\w{1,6}):(?=[\[{])", re.M)
_STRING = re.compile(r""""(?:[^"\\]++|\\.)*+"|'(?:[^'\\]++|\\.)*+'""", re.S)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|(.))", re.S)
STATE_ATTRIBUTES = ("data-page", "data-props", "data-react-props", "data-state", "data-product", "data-product-json")
_MOST_FAILED_LITERALS = 20
_MOST_LOOSE_LITERALS = 3
_SHORTEST_BLOB = 30
_DEEPEST = 40
_DECODER = json.JSONDecoder(strict=False)


def streamed_chunk(text: str) -> str | None:
    """The piece of a stream that a script pushes, if it does."""
    opening = _STREAMED_CHUNK.search(text, 0, 100) if len(text) >= _SHORTEST_BLOB else None
    return _string_at(text, opening.end()) if opening else None


def literals_in(text: str, script_id: str | None = None) -> Iterator[tuple[str, Any]]:
    """The data in one script, each piece with its name."""
    if len(text) < _SHORTEST_BLOB:
        return
    whole = parsed_json(
        text.strip().removeprefix("<!--").removesuffix("-->").removeprefix("<![CDATA[").removesuffix("]]>")
    )
    if whole is not None:
        yield script_id or "script", _unflattened(whole)
        return
    yield from _json_literals(text)
    yield from _loose_literals(text)


def _loose_literals(text: str) -> Iterator[tuple[str, Any]]:
    """State written as JavaScript, with bare or single-quoted keys."""
    for assignment in islice(_LOOSE_ASSIGNMENT.finditer(text), _MOST_LOOSE_LITERALS):
        import chompjs

        with suppress(ValueError, RecursionError):
            yield assignment[1], chompjs.parse_js_object(text[assignment.end() :])


def _json_literals(text: str) -> Iterator[tuple[str, Any]]:
    position = failures = 0
    while failures < _MOST_FAILED_LITERALS and (handover := _HANDOVER.search(text, position)):
        start = position = handover.end()
        if text[start] in "\"'":
            value = parsed_json(_string_at(text, start))
        else:
            try:
                value, position = _DECODER.raw_decode(text, start)
            except (ValueError, RecursionError):
                value = None
        if value is None:
            failures += 1
        else:
            receiver = _RECEIVER.search(text[max(0, handover.start() - 60) : handover.start()])
            yield receiver[1] if receiver else "script", value


def parsed_json(text: str) -> Any:
    if not text.startswith(("{", "[")):
        return None
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        return None


def _string_at(text: str, start: int) -> str:
    """The value of the JavaScript string that starts here."""
    if not (literal := _STRING.match(text, start)):
        return ""
    try:
        return str(orjson.loads(literal[0]))
    except orjson.JSONDecodeError:
        return _ESCAPE.sub(lambda m: m[3] or chr(int(m[1] or m[2], 16)), literal[0][1:-1])


def streamed_rows(stream: str) -> Iterator[tuple[str, Any]]:
    """React's server components arrive as numbered rows of JSON, cut anywhere into pushed strings."""
    for line in stream.split("\n"):
        if (row := _STREAMED_ROW.match(line)) and (value := parsed_json(line[row.end() :])) is not None:
            yield "stream", value


def _unflattened(table: Any) -> Any:
    """Nuxt writes state as one table, in which objects hold the indexes of their values."""
    if not (isinstance(table, list) and table and isinstance(table[0], list) and table[0][1:] == [1]):
        return table
    taken: set[int] = set()

    def revive(index: Any, depth: int) -> Any:
        if type(index) is not int or not 0 <= index < len(table) or index in taken or depth > _DEEPEST:
            return None
        entry = table[index]
        if not isinstance(entry, dict | list):
            return entry
        # An object is placed once, so that shared or circular ones cannot multiply.
        taken.add(index)
        if isinstance(entry, dict):
            return {key: revive(inner, depth + 1) for key, inner in entry.items()}
        if len(entry) == 2 and isinstance(entry[0], str):
            return revive(entry[1], depth + 1)
        return [revive(inner, depth + 1) for inner in entry]

    return revive(0, 0) or table
