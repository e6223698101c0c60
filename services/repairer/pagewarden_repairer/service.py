"""The repairer on the bus."""

from typing import Annotated

from pydantic import Field, TypeAdapter

from pagewarden.bus.runtime import Runtime
from pagewarden.messages import Comparison, Message, RepairJob
from pagewarden.routing import Router
from pagewarden.settings import FetchSettings
from pagewarden_repairer.stage import RepairStage
from pagewarden_repairer.strategies import Strategies

_INCOMING: TypeAdapter[RepairJob | Comparison] = TypeAdapter(
    Annotated[RepairJob | Comparison, Field(discriminator="type")]
)
_WORKERS = 4


async def install(runtime: Runtime) -> None:
    store, settings = runtime.store, runtime.settings
    stage = RepairStage(store, Router(store, settings, FetchSettings.from_env()))
    strategies = Strategies(store, settings)

    async def handle(job: RepairJob | Comparison) -> Message:
        return await (stage.handle(job) if isinstance(job, RepairJob) else strategies.handle(job))

    runtime.consume("repair", _INCOMING, handle, workers=_WORKERS)
    runtime.repeat("expire strategies", strategies.expire, every=3600)
