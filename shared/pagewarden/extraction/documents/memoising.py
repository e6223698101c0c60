"""Views of a page, or of a context, that are worked out when first asked for and freed with it."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, TypeVar, cast

View = TypeVar("View", bound=Callable[..., Any])


def computed_once(compute: View) -> View:
    """Keeps each result in the `views` of the first argument. The others must be hashable, or nodes."""

    def of_subject(subject: Any) -> Any:
        if compute not in subject.views:
            subject.views[compute] = compute(subject)
        return subject.views[compute]

    def of_part(subject: Any, *more: Any) -> Any:
        key = (compute, *[getattr(each, "mem_id", each) for each in more])
        if key not in subject.views:
            subject.views[key] = compute(subject, *more)
        return subject.views[key]

    return cast(View, wraps(compute)(of_subject if len(signature(compute).parameters) == 1 else of_part))
