"""Barcode numbers: EAN-8, UPC-A, EAN-13 (with ISBN-13) and GTIN-14."""

import re

from stdnum import ean

from pagewarden.values.number import plain_digits

_WRITTEN = re.compile(
    r"(?:(?:ean|upc|gtin|isbn|jan|barcode)(?:[- ]?(?:8|12|13|14|a)(?=[\s:]))?[\s:#]{0,3})?(\d[\d -]{6,20}\d)",
    re.I | re.A,
)
_LONGEST = 14
_UPC_LENGTH = 12
_PLACEHOLDER_RUN = "1234567"


def parse_gtin(value: object) -> str | None:
    """The digits of a barcode number whose check digit holds, or None. A label before them is allowed."""
    if isinstance(value, bool) or not isinstance(value, str | int):
        return None
    written = _WRITTEN.fullmatch(plain_digits(str(value)).strip())
    if not written:
        return None
    digits = re.sub("[ -]", "", written[1])
    if isinstance(value, int) and len(digits) == _UPC_LENGTH - 1:
        digits = digits.zfill(_UPC_LENGTH)  # a JSON number cannot keep its leading zero
    is_placeholder = len(set(digits[:-1])) == 1 or digits.lstrip("0").startswith(_PLACEHOLDER_RUN)
    return digits if ean.is_valid(digits) and not is_placeholder else None


def gtin_key(gtin: str) -> str:
    """Equal for one barcode in its 12, 13 and 14 digit forms."""
    return gtin.zfill(_LONGEST)
