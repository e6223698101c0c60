"""What a check asks of MongoDB, from its own profiler."""

from collections import Counter
from pathlib import Path
from typing import Any

from pymongo import MongoClient

from benchmarks.speed.sites import Sites
from benchmarks.speed.whole import running
from tests.support.servers import local_mongo

_ROUNDS = 5


async def operations(folder: Path, sites: Sites) -> dict[str, Any]:
    with local_mongo(folder / "mongo") as server, MongoClient[dict[str, Any]](server.url) as client:
        database = client["bench"]
        database.create_collection("system.profile", capped=True, size=64 * 2**20)
        async with running(folder / "system", sites, every="10s", mongo_url=f"{server.url}/bench") as run:
            await run.until_checked(2 * len(sites.urls))
            database.command("profile", 2)
            before = run.checks.total()
            await run.until_checked(before + _ROUNDS * len(sites.urls))
            database.command("profile", 0)
            checks = run.checks.total() - before
        profile = [entry for entry in database["system.profile"].find() if not entry["ns"].endswith("$cmd")]
    polls = [entry for entry in profile if "due" in entry["command"].get("filter", {})]
    others = Counter(_named(entry) for entry in profile if entry not in polls)
    return {
        "for_each_check": {name: round(count / checks, 2) for name, count in others.most_common()},
        "total_for_each_check": round(others.total() / checks, 1),
        "plans": sorted({f"{_named(entry)}: {entry['planSummary']}" for entry in profile if "planSummary" in entry}),
        "most_documents_examined_beyond_those_used": max(
            entry.get("docsExamined", 0) - max(1, entry.get("nreturned", 0)) for entry in profile
        ),
    }


def _named(entry: dict[str, Any]) -> str:
    return f"{entry['ns'].partition('.')[2]} {entry['op']}"
