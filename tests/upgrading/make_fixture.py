"""Has a release make the store and the backup that later ones must open.

With that release's packages first on PYTHONPATH: python -m tests.upgrading.make_fixture tests/upgrading/format_N
"""

import asyncio
import gzip
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.support.site import Site
from tests.support.system import System, joined
from tests.upgrading.pages import FIRST, LAST

WATCHES = {
    "learned": ({"field": "price", "op": "below", "value": 50}, {"kind": "product"}),
    "taught": (
        {"field": "delivery", "op": "changed"},
        {"kind": "custom", "fields": {"delivery": {"type": "text"}}, "examples": {"delivery": "3 days"}},
    ),
    "list": ({"field": "items", "op": "new_items"}, {"kind": "product_index"}),
    "page": ({"field": "text", "op": "changed"}, {"kind": "page"}),
}


async def fire_every_alert(system, site):
    async with joined(system.nats_url, "acme") as team:
        for name, (when, more) in WATCHES.items():
            site.pages[f"/{name}"] = FIRST[name]
            alerts = [{"name": "wanted", "when": when}]
            await team.put(id=name, url=f"{site.url}/{name}", alerts=alerts, notify=[f"{site.url}/hook"], **more)
            site.pages[f"/{name}"] = LAST[name]
            await team.checked_after("check", {"id": name})
        assert [event["watch"] for event in team.seen("alert")] == list(WATCHES)


def make(target, folder):
    with Site() as site, System(folder, team="acme") as system:
        site.pages["/hook"] = 503  # so that the deliveries stay in the store
        system.start("up")
        asyncio.run(fire_every_alert(system, site))
        system.json("channel", "set", "desk", stdin="json://hooks.example/desk")
        system.json("secret", "set", "member", stdin="not-a-real-secret")
        system.json("quota", "10")
        (target / "token.txt").write_text(system.json("token", "create")["token"] + "\n")
        system.json("backup", target / "backup.jsonl.gz", "--replace")
    with closing(sqlite3.connect(folder / "home" / "pagewarden.db")) as database:
        database.execute("VACUUM INTO ?", [str(folder / "whole.db")])
    (target / "pagewarden.db.gz").write_bytes(gzip.compress((folder / "whole.db").read_bytes()))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(sys.argv[1]), Path(scratch))
