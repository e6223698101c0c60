"""The table of kinds. When two are equally sure of a page, the earlier one is chosen."""

from pagewarden.kinds.custom import CUSTOM
from pagewarden.kinds.definition import Kind
from pagewarden.kinds.product import PRODUCT
from pagewarden.request import KindName

KINDS: dict[KindName, Kind] = {kind.name: kind for kind in (PRODUCT, CUSTOM)}
