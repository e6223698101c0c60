"""How many tokens a text will cost, whichever model reads it."""

import re

# On the high side: some models spend a token on every digit, and on every letter outside ASCII.
_TOKEN = re.compile(r"[A-Za-z]{1,5}|[^ A-Za-z]")


def estimate(text: str) -> int:
    return len(_TOKEN.findall(text))
