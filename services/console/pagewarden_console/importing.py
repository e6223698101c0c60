"""Imports a file for a team."""

import asyncio
from collections.abc import Sequence

from pagewarden.importing import Imported, ImportPlan, plan_import, without_clashes
from pagewarden_console.desk import Desk, Done


async def planned(desk: Desk, raw: bytes, every: str | None, notify: Sequence[str]) -> ImportPlan:
    plan = await asyncio.to_thread(
        plan_import, raw, every=every or None, notify=notify, shortest=desk.settings.min_interval
    )
    return await without_clashes(plan, desk.definition)


async def carried_out(desk: Desk, plan: ImportPlan) -> ImportPlan:
    """The plan, with an error in place of each watch that was rejected."""
    outcomes = iter(await desk.put_all([entry.watch for entry in plan.watches if entry.watch]))

    def after(entry: Imported) -> Imported:
        outcome = next(outcomes) if entry.watch else None
        return entry if isinstance(outcome, Done | None) else Imported(source=entry.source, error=str(outcome))

    return ImportPlan(format=plan.format, watches=[after(entry) for entry in plan.watches])
