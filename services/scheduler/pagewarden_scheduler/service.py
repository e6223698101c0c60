"""The scheduler on the bus."""

from functools import partial

from pydantic import TypeAdapter

from pagewarden.contracts.messages import Finished
from pagewarden.platform.bus.backlog import measure_backlogs, revive_skipped_jobs
from pagewarden.platform.bus.queries import Queries
from pagewarden.platform.bus.runtime import Runtime
from pagewarden.platform.bus.vouchers import Vouchers
from pagewarden.platform.settings import Settings
from pagewarden.records.audit import AuditTrail
from pagewarden_scheduler.answers import Answers
from pagewarden_scheduler.dispatch import Dispatcher
from pagewarden_scheduler.indexing import index_watches
from pagewarden_scheduler.intake import Intake
from pagewarden_scheduler.ordering import Ordering
from pagewarden_scheduler.reconciler import Reconciler
from pagewarden_scheduler.repeats import Repeats
from pagewarden_scheduler.undelivered import DeliveryReviews

_POLL = 0.25


async def install(runtime: Runtime, settings: Settings) -> None:
    store, publisher, system = runtime.store, runtime.publisher, settings.system
    dispatcher = Dispatcher(store, publisher, system)
    dispatcher.run_soon = runtime.repeat("dispatch", dispatcher.dispatch_due, every=_POLL).wake
    intake = Intake(store, publisher, system, dispatcher.wake)
    repeats, answers = Repeats(store), Answers(store, publisher)
    runtime.repeat("expire message ids", repeats.expire, every=600)
    runtime.consume_raw("requests", Ordering(publisher.jetstream, intake, repeats).handle, intake.give_up, workers=1)
    runtime.consume("finished", TypeAdapter(Finished), dispatcher.finish, workers=8)
    runtime.answer("pagewarden.query.>", Queries(answers.handle, answers.refuse))
    runtime.repeat("index watches", partial(index_watches, store), every=5)
    reconciler = Reconciler(store, publisher, system, settings.fetch.host_delay.total_seconds(), dispatcher.wake)
    runtime.repeat("reconcile lists", reconciler.reconcile_due, every=0.5)
    reviews = DeliveryReviews(store)
    runtime.repeat("review deliveries", reviews.review_due, every=1)
    runtime.repeat("follow channels", reviews.follow_channels, every=3)
    runtime.repeat("tidy the audit trail", partial(AuditTrail(store).tidy, system.audit_retention), every=10)
    runtime.repeat("expire vouchers", Vouchers(store).expire, every=3600)
    # Here, because a scheduler always runs, while the services behind some queues may be scaled to zero.
    runtime.repeat("measure backlogs", lambda: measure_backlogs(publisher.jetstream), every=10)
    runtime.repeat("revive skipped jobs", lambda: revive_skipped_jobs(publisher.jetstream), every=10)
