"""How alike two names are, and whether two addresses are one page."""

import re
from functools import lru_cache
from urllib.parse import SplitResult, unquote, urlsplit

from pagewarden.values.vocabulary import fold

# Scripts that are written without spaces are compared a character at a time.
_TOKEN = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]|[^\W_\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")
_LONGEST_NAME = 400


@lru_cache(maxsize=4096)
def _tokens(name: str) -> frozenset[str]:
    return frozenset(_TOKEN.findall(fold(name)))


def tokens(name: str) -> frozenset[str]:
    return _tokens(name[:_LONGEST_NAME])


def likeness(one: str, other: str) -> float:
    """1 for the same words, 0 for none in common."""
    first, second = tokens(one), tokens(other)
    return 2 * len(first & second) / (len(first) + len(second)) if first and second else 0


def coverage(part: str, whole: str) -> float:
    """The share of the words of `part` that `whole` has too."""
    wanted = tokens(part)
    return len(wanted & tokens(whole)) / len(wanted) if wanted else 0


@lru_cache(maxsize=8192)
def plain_key(key: str) -> str:
    """`salePrice`, `sale_price` and `Sale price` are all `saleprice`."""
    return re.sub(r"[\W_]+", "", key).lower()


def split_url(url: str) -> SplitResult:
    """A malformed address has no parts."""
    try:
        return urlsplit(url.strip())
    except ValueError:
        return urlsplit("")


def path_steps(url: str) -> list[str]:
    return [step for step in unquote(split_url(url).path).lower().split("/") if step]


def same_path(one: str, other: str) -> bool:
    """Shops put one item under several categories and languages, so only the end of the path has to agree."""
    first, second = path_steps(one), path_steps(other)
    shared = min(len(first), len(second), 2)
    return first[-shared:] == second[-shared:] if shared else first == second
