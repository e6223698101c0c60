"""Whether the store can be read and written."""

import uuid

from pagewarden.errors import UnavailableError
from pagewarden.records.watch import Listed
from pagewarden.settings import SystemSettings
from pagewarden.store import Collection, open_store
from pagewarden.store.opening import embedded_file
from pagewarden_cli.diagnosis.finding import Finding
from pagewarden_cli.restoring import is_half_restored

_MONGO_REMEDY = (
    "see that MongoDB runs and can be reached from here, and that the user in PAGEWARDEN_MONGO_URL has the role "
    "readWrite on its database; a user defined in `admin` needs ?authSource=admin"
)
_EMBEDDED_REMEDY = "see that the disk has room; if the file is damaged, move it away and run `pagewarden restore`"


async def examine() -> list[Finding]:
    settings = SystemSettings.from_env()
    name = "MongoDB" if settings.mongo_url else f"the embedded store, {embedded_file(settings)},"
    try:
        async with open_store(settings) as store:
            watches = await Collection(store, Listed).count()
            await store.delete(Listed.collection, uuid.uuid4().hex)  # needs the right to write, and writes nothing
            if await is_half_restored(store):
                remedy = "run `pagewarden restore` or `migrate` again, with --replace"
                return [Finding("failed", f"{name} holds part of a restore that did not finish", remedy)]
    except UnavailableError as error:
        return [Finding("failed", str(error), _MONGO_REMEDY if settings.mongo_url else _EMBEDDED_REMEDY)]
    return [Finding("ok", f"{name} can be read and written, and holds {watches} watches")]
