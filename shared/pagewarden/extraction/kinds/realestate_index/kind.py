"""The realestate_index kind."""

from functools import partial

from pagewarden.extraction.fields import Kind
from pagewarden.extraction.kinds.realestate.price import objection_to
from pagewarden.extraction.kinds.realestate_index.details import details
from pagewarden.extraction.lists.index_kind import items_field, list_could_beat, recognise_list

KIND = Kind(
    name="realestate_index",
    fields=(items_field("realestate", objection_to, details),),
    recognise=partial(recognise_list, "realestate"),
    could_beat=list_could_beat,
    single_item=False,
)
