"""Imports a file for a team."""

import asyncio
from collections.abc import Sequence

from pagewarden.importing import Imported, ImportPlan, plan_import, without_clashes
from pagewarden_console.desk import Desk


async def planned(desk: Desk, raw: bytes, every: str | None, notify: Sequence[str], *, replace: bool) -> ImportPlan:
    plan = await asyncio.to_thread(
        plan_import, raw, every=every or None, notify=notify, shortest=desk.settings.min_interval
    )
    return plan if replace else await without_clashes(plan, desk.definition)


async def carried_out(desk: Desk, plan: ImportPlan) -> ImportPlan:
    """The plan, with an error in place of each watch that was rejected."""
    errors = iter(await desk.put_all([entry.watch for entry in plan.watches if entry.watch]))

    def after(entry: Imported) -> Imported:
        error = next(errors) if entry.watch else None
        return Imported(source=entry.source, error=error) if error else entry

    return ImportPlan(format=plan.format, watches=[after(entry) for entry in plan.watches])
