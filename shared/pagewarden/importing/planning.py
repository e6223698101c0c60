"""From a file's bytes to a plan."""

import time
from collections.abc import Sequence
from datetime import timedelta

from pagewarden.errors import InvalidInputError
from pagewarden.importing.plan import Imported, ImportPlan
from pagewarden.watches.files import watches_in
from pagewarden.watches.validation import checked_watch

MAX_IMPORT_BYTES = 512 * 2**20


def plan_import(
    raw: bytes, *, every: str | None = None, notify: Sequence[str] = (), shortest: timedelta = timedelta(0)
) -> ImportPlan:
    entries = []
    for number, given in enumerate(watches_in(raw), start=1):
        try:
            watch = checked_watch({"every": every, "notify": list(notify)} | given, time.time(), shortest)
            entries.append(Imported(source=f"watch {number}", watch=watch.as_written()))
        except InvalidInputError as error:
            entries.append(Imported(source=f"watch {number}", error=str(error)))
    return ImportPlan(format="Pagewarden", watches=entries)
