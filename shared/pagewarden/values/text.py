"""Text as a value: tidy to show, and comparable however it was typed."""

import html
import re
import unicodedata

from pagewarden.values.vocabulary import fold

# Joiners stay: Persian, the Indic scripts and emoji need them.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_ENTITY = re.compile(r"&(?:#\d{1,7}|#[xX][0-9a-fA-F]{1,6}|[a-zA-Z]{2,8}\d{0,2});")
_TAG = re.compile(r"</?(?:a|b|br|div|em|font|h[1-6]|i|li|p|small|span|strong|su[bp]|u|ul)(?:\s[^<>]{0,300})?/?>", re.I)
_WORD = re.compile(r"[^\W_]+")


def clean_text(text: str) -> str:
    """One line with single spaces and no invisible characters."""
    is_printable = text.isprintable()  # so its only white space is the plain one
    text = unicodedata.normalize("NFC", text if is_printable else _INVISIBLE.sub("", text))
    return text.strip() if is_printable and "  " not in text else " ".join(text.split())


def declared_text(value: object) -> str | None:
    """A string or whole number from JSON. Templates often leave entities in it, escaped once or twice, and tags."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    text = str(value)
    for _ in range(2):
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return clean_text(_TAG.sub(" ", text)) or None


def words(text: str) -> list[str]:
    """The words of a text, without case, accents or punctuation."""
    return _WORD.findall(fold(text))


def text_key(text: str) -> str:
    """Equal for texts that differ only in case, accents, spacing or punctuation."""
    return "".join(words(text))
