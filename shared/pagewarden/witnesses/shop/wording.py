"""The role that the words before or after an amount give it."""

import re
from functools import cache

from pagewarden.values.stock import is_buy_control
from pagewarden.vocabulary import fold, matcher, meaning

_MOST_WORDS_BETWEEN = 3
_SIGN = re.compile(r"(?:^|[^\w%)] ?|\s)([-−–+])$")
_TIMES = re.compile(r"\d ?[x×](?: de| of| sans frais)?$")
_TIMES_AFTER = re.compile(r"[x×] ?\d")
_MULTIBUY = re.compile(r"\b(?:[2-9]|\d\d)\+? (?:for|fur|pour|por|voor|or more)$|\d ?(?:kg|g|l|ml|m) ?=$")
_BREAK = re.compile(r"[%!|]|\. ")


def role_before(words: str, *, follows_amount: bool) -> str | None:
    """`words` are folded. `follows_amount`: a dash here joins a range, and is no minus sign."""
    if is_buy_control(words):
        return "price"
    if (sign := _SIGN.search(words)) and (words == sign[1] or sign[1] in "+−") and not follows_amount:
        return "charge" if sign[1] == "+" else "saving"
    if _TIMES.search(words):
        return "instalment"
    if _MULTIBUY.search(words.rstrip(": ")):
        return "conditional"
    roles = [
        meaning(phrase[0], "price_roles", "before")
        for phrase in matcher("price_roles", "before").finditer(words)
        if len((rest := words[phrase.end() :]).split()) <= _MOST_WORDS_BETWEEN and not _BREAK.search(rest[1:])
    ]
    is_saving_stated = roles[-1:] == ["saving"] and words[-1].isdigit()
    if is_saving_stated or (roles[-1:] == ["charge"] and _is_free_badge(words)):
        return None
    if roles and roles[-1] == "current":
        return "conditional" if "conditional" in roles else "current"
    return next((role for role in reversed(roles) if role != "price"), "price" if roles else None)


def _is_free_badge(words: str) -> bool:
    """Free delivery just before an amount, with no "over" or "from" in between, is a badge and not its label."""
    last = words.split()[-1]
    ends_there = matcher("price_roles", "before", "charge").fullmatch(last) or matcher("price_roles", "free").match(
        last
    )
    return bool(ends_there and matcher("price_roles", "free").search(words))


@cache
def _per(units: str) -> re.Pattern[str]:
    per, unit = (matcher("price_roles", "unit", key).pattern for key in ("per", units))
    return re.compile(rf"(?:/|{per}) ?(?:\d[\d.,]* ?)?(?:{unit})")


def role_after(written: str, *, leads_on: bool) -> str | None:
    """`leads_on`: these words run up to the next amount, and so may be its label."""
    words = fold(written).lstrip("*( ")
    if _per("measures").match(words):
        return "unit"
    if _per("pieces").match(words) or words.startswith("each"):
        return "piece"
    if _TIMES_AFTER.match(words):
        return "instalment"
    phrase = matcher("price_roles", "after").match(words)
    if not phrase:
        return None
    role = meaning(phrase[0], "price_roles", "after")
    is_next_label = leads_on and (words.endswith(":") or matcher("price_roles", "before").match(words))
    if role == "charge" and words[phrase.end() :].strip(" ).*!"):
        return None
    return None if is_next_label and (role != "net" or words.endswith(":")) and role != "instalment" else role
