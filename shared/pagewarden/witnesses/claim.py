"""What witnesses say, and what is made of it."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from pagewarden.outcome import Outcome
from pagewarden.page.data import Origin
from pagewarden.page.nodes import contains

# Dates are ISO 8601 text.
Value = str | bool | int | Decimal | list["Value"] | dict[str, "Value | None"]

# A claim this strong may ship alone, and disputes other values. A weaker one can only corroborate.
SURE = 0.5
# A witness cannot choose between its own claims when their strengths are closer than this.
CLOSE = 0.1


@dataclass(frozen=True, slots=True)
class Claim:
    witness: str
    value: Value
    origin: Origin
    snippet: str
    strength: float = 1
    # For an amount: the mark or code that came with it.
    mark: str | None = None
    # Why this is not the field's value, as a former price is not. Such a claim never counts, but explains.
    dismissed: str | None = None

    def reads_same_node(self, other: "Claim") -> bool:
        mine, theirs = self.origin.shown_in, other.origin.shown_in
        return mine is not None and theirs is not None and (contains(mine, theirs) or contains(theirs, mine))


@dataclass
class Candidate:
    """One value, with every claim of it, strongest first."""

    claims: list[Claim]

    @property
    def best(self) -> Claim:
        """The claim whose spelling ships."""
        return next((claim for claim in self.claims if claim.witness == "declared"), self.claims[0])

    @property
    def value(self) -> Value:
        return self.best.value

    def strength(self, witness: str) -> float:
        return next((claim.strength for claim in self.claims if claim.witness == witness), 0)

    @property
    def witnesses(self) -> list[str]:
        """Witnesses that read the same node are one witness."""
        counted: dict[str, Claim] = {}
        for claim in (self.best, *self.claims):
            if claim.witness not in counted and not any(map(claim.reads_same_node, counted.values())):
                counted[claim.witness] = claim
        return list(counted)


class Ruling(NamedTuple):
    winner: Candidate
    reason: str
    # The losers may yet be right, so an alert on this value deserves a second look.
    disputed: bool = False


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    winner: Candidate | None = None
    reason: str = ""
    disputed: bool = False
    # Every claim that did not win, with the reason.
    losers: list[tuple[Claim, str]] = field(default_factory=list)

    @property
    def value(self) -> Value | None:
        return self.winner.value if self.winner else None
