"""Words by language, kept in the TOML files of this folder, and the matchers made from them.

A word list is a list of phrases, or a table of such lists by language. Letter case and accents do not count. A phrase
matches whole words, except in scripts that are written without spaces; `*` at either end lets the word run on.
"""

import re
import tomllib
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

# The letters of scripts that part words with spaces. Thai, Chinese and Japanese do not, and Korean joins particles on.
_LETTER = "[a-zA-Zß-öø-ɏͰ-ԯա-ֆא-תء-يٮ-ۓऀ-ॣॱ-෿ა-ჿḀ-ỿ]"
# Written once for a whole list: a class of letters is slow to compile.
WORD_EDGE = f"(?!(?<={_LETTER}){_LETTER})"
_ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u064b-\u0655\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]")
# Not "ø": the Norwegian for "before" would become the English "for".
_PLAIN_LETTERS = {"ı": "i", "ł": "l", "đ": "d", "æ": "ae", "’": "'", "‘": "'", "‐": "-"}
_SPECIAL_LETTER = re.compile(f"[{''.join(_PLAIN_LETTERS)}]")
_LONGEST_PHRASE = 100

_Trie = dict[str, "_Trie"]


@cache
def load(name: str) -> dict[str, Any]:
    """The contents of `name`.toml in this folder, or of `package/name`.toml. It is shared, so do not change it."""
    package, _, file = name.rpartition("/")
    return tomllib.loads(files(package or __name__).joinpath(f"{file}.toml").read_text(encoding="utf-8"))


def fold(text: str) -> str:
    """Text as matchers see it: lower case, without accents, with single spaces."""
    if text.isascii():
        return " ".join(text.lower().split())
    return _folded_phrase(text) if len(text) <= _LONGEST_PHRASE else _folded(text)


def _folded(text: str) -> str:
    bare = _ACCENTS_AND_INVISIBLES.sub("", unicodedata.normalize("NFKD", text).casefold())
    plain = _SPECIAL_LETTER.sub(lambda letter: _PLAIN_LETTERS[letter[0]], bare)
    return " ".join(unicodedata.normalize("NFC", plain).split())


_folded_phrase = lru_cache(maxsize=8192)(_folded)


@cache
def phrases(name: str, *path: str) -> tuple[str, ...]:
    """Every phrase under `path` in a file, whatever its language."""
    entry = load(name)
    for key in path:
        entry = entry[key]
    return tuple(_flattened(entry))


def _flattened(entry: Any) -> list[str]:
    if isinstance(entry, str):
        return [entry]
    return [phrase for part in (entry.values() if isinstance(entry, dict) else entry) for phrase in _flattened(part)]


def compile_phrases(wanted: Iterable[str]) -> re.Pattern[str]:
    """A pattern, for folded text, that finds the longest of the phrases. Its cost barely grows with their number."""
    at_word_start: _Trie = {}
    anywhere: _Trie = {}
    for phrase in wanted:
        trie = anywhere if phrase.startswith("*") else at_word_start
        _add(trie, fold(phrase.strip("*")), r"[^\W\d_]*" if phrase.endswith("*") else "")
    tries = ((WORD_EDGE, at_word_start), ("", anywhere))
    choices = "|".join(start + _alternatives(trie) for start, trie in tries if trie)
    return re.compile(f"(?:{choices}){WORD_EDGE}" if choices else "(?!)")


def any_of(words: Iterable[str]) -> str:
    """The source of a pattern for the longest of the words, exactly as they are written."""
    trie: _Trie = {}
    for word in words:
        _add(trie, word, "")
    return _alternatives(trie)


def _add(trie: _Trie, word: str, ending: str) -> None:
    for character in word:
        trie = trie.setdefault(re.escape(character), {})
    trie[ending] = {}


def _alternatives(trie: _Trie) -> str:
    # Endings are leaves. They come last, so that a longer phrase is tried first.
    branches = [step + _alternatives(rest) for step, rest in sorted(trie.items(), key=lambda branch: not branch[1])]
    return f"(?:{'|'.join(branches)})" if len(branches) > 1 else "".join(branches)


@cache
def matcher(name: str, *path: str) -> re.Pattern[str]:
    """The pattern of one word list: `matcher("stock", "sold_out").search(fold(text))`."""
    return compile_phrases(phrases(name, *path))


def meanings(folded: str, name: str, *path: str) -> list[str]:
    """For a table of word lists, the key of each phrase in the text, in order and without repeats."""
    found = (meaning(match[0], name, *path) for match in matcher(name, *path).finditer(folded))
    return list(dict.fromkeys(key for key in found if key))


def meaning(folded: str, name: str, *path: str) -> str | None:
    """For a table of word lists, the key of the list that holds the whole of this text."""
    exact, stems = _keys_by_phrase(name, *path)
    if folded in exact:
        return exact[folded]
    if not matcher(name, *path).fullmatch(folded):
        return None
    return next((stems[folded[:end]] for end in range(len(folded), 0, -1) if folded[:end] in stems), None)


@cache
def _keys_by_phrase(name: str, *path: str) -> tuple[dict[str, str], dict[str, str]]:
    table = load(name)
    for key in path:
        table = table[key]
    pairs = [(phrase, key) for key, entry in table.items() for phrase in _flattened(entry)]
    exact = {fold(phrase.strip("*")): key for phrase, key in pairs}
    return exact, {fold(phrase.strip("*")): key for phrase, key in pairs if phrase.endswith("*")}
