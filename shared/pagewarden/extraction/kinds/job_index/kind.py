"""The job_index kind."""

from functools import partial

from pagewarden.extraction.fields import Kind
from pagewarden.extraction.kinds.job.pay import objection_to
from pagewarden.extraction.kinds.job_index.details import details
from pagewarden.extraction.lists.index_kind import items_field, list_could_beat, recognise_list

KIND = Kind(
    name="job_index",
    fields=(items_field("job", objection_to, details),),
    recognise=partial(recognise_list, "job"),
    could_beat=list_could_beat,
    single_item=False,
)
