"""What a check asks of MongoDB, from its own profiler."""

import time
from collections import Counter
from pathlib import Path
from typing import Any

from pymongo import MongoClient

from benchmarks.speed.sites import Sites
from benchmarks.speed.whole import running
from tests.support.servers import local_mongo

_ROUNDS = 5
# These are looked at or renewed by the clock, however many checks there are.
_BY_THE_CLOCK = ("audit_intents", "channels", "clock_marks", "known_channels", "leads", "sign_ins")


async def operations(folder: Path, sites: Sites) -> dict[str, Any]:
    with local_mongo(folder / "mongo") as server, MongoClient[dict[str, Any]](server.url) as client:
        database = client["bench"]
        database.create_collection("system.profile", capped=True, size=64 * 2**20)
        async with running(folder / "system", sites, every="10s", mongo_url=f"{server.url}/bench") as run:
            await run.until_checked(2 * len(sites.urls))
            database.command("profile", 2)
            before, started = run.checks.total(), time.monotonic()
            await run.until_checked(before + _ROUNDS * len(sites.urls))
            database.command("profile", 0)
            checks, seconds = run.checks.total() - before, time.monotonic() - started
        profile = [entry for entry in database["system.profile"].find() if not entry["ns"].endswith("$cmd")]
    others = Counter(_named(entry) for entry in profile if not _is_by_the_clock(entry))
    return {
        "for_each_check": {name: round(count / checks, 2) for name, count in others.most_common()},
        "total_for_each_check": round(others.total() / checks, 1),
        "by_the_clock_each_second": round((len(profile) - others.total()) / seconds),
        "scans_without_an_index": sum("COLLSCAN" in entry.get("planSummary", "") for entry in profile),
        "most_documents_examined_beyond_those_used": max(
            entry.get("docsExamined", 0) - max(1, entry.get("nreturned", 0)) for entry in profile
        ),
    }


def _is_by_the_clock(entry: dict[str, Any]) -> bool:
    is_a_poll = {"due", "indexed"} & entry["command"].get("filter", {}).keys()
    return bool(is_a_poll) or entry["ns"].partition(".")[2] in _BY_THE_CLOCK


def _named(entry: dict[str, Any]) -> str:
    return f"{entry['ns'].partition('.')[2]} {entry['op']}"
