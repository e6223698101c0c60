"""Views of a page, or of an inquiry into one, that are worked out when first asked for and freed with it."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class Viewed(Protocol):
    views: dict[object, Any]


Subject = TypeVar("Subject", bound=Viewed)
View = TypeVar("View")


def computed_once(compute: Callable[[Subject], View]) -> Callable[[Subject], View]:
    @wraps(compute)
    def view(subject: Subject) -> View:
        if view not in subject.views:
            subject.views[view] = compute(subject)
        known: View = subject.views[view]
        return known

    return view
