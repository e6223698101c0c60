"""One reading of one page as one kind: what finders, checks and rules are given."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from pagewarden.page import Page
from pagewarden.request import ReadRequest
from pagewarden.witnesses.claim import Claim, Verdict

if TYPE_CHECKING:
    from pagewarden.kinds.definition import Field, Finder, Kind


@dataclass
class Inquiry:
    page: Page
    request: ReadRequest
    kind: "Kind"
    # Gathers a field's claims and arbitrates. Whoever has more witnesses, or cheaper ones, passes its own.
    settle: Callable[["Inquiry", "Field"], Verdict]
    # The claims that each field was arbitrated on, so that a check can set one against the others.
    heard: dict[str, list[Claim]] = field(default_factory=dict)
    views: dict[object, Any] = field(default_factory=dict)
    found: dict[tuple["Finder", str], list[Claim]] = field(default_factory=dict)
    verdicts: dict[str, Verdict] = field(default_factory=dict)

    def claims(self, find: "Finder", wanted: "Field") -> list[Claim]:
        """Each finder searches once."""
        if (key := (find, wanted.name)) not in self.found:
            self.found[key] = list(find(self, wanted))
        return self.found[key]

    def verdict(self, name: str) -> Verdict:
        """One of the kind's fields, settled on first use: so one field may lean on another, in any order."""
        if name not in self.verdicts:
            self.verdicts[name] = self.settle(self, next(each for each in self.kind.fields if each.name == name))
        return self.verdicts[name]
