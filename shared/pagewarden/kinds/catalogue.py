"""The table of kinds. When two are equally sure of a page, the earlier one is chosen."""

from pagewarden.kinds.article import ARTICLE
from pagewarden.kinds.custom import CUSTOM
from pagewarden.kinds.definition import Kind
from pagewarden.kinds.indexes import INDEXES
from pagewarden.kinds.job import JOB
from pagewarden.kinds.main_text import PAGE
from pagewarden.kinds.product import PRODUCT
from pagewarden.kinds.realestate import REALESTATE
from pagewarden.request import KindName

KINDS: dict[KindName, Kind] = {kind.name: kind for kind in (PRODUCT, REALESTATE, JOB, ARTICLE, *INDEXES, PAGE, CUSTOM)}
