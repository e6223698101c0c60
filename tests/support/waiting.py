"""Waiting on a condition."""

import asyncio
import inspect
import time


async def until(condition, seconds=60):
    """Give the first true result of `condition`, which may be async; fail when none comes in time."""
    deadline = time.monotonic() + seconds
    while True:
        result = condition()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, f"never came true: {inspect.getsource(condition).strip()}"
        await asyncio.sleep(0.02)
