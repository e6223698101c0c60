"""An alert in plain words. All of it is plain text, whatever the page wrote."""

from collections import Counter
from collections.abc import Mapping

from pydantic import JsonValue

from pagewarden.events import ListChange
from pagewarden.records.state import Known
from pagewarden.watches.conditions import Test, split_field, tests_in
from pagewarden_notifier.deciding.edges import Step
from pagewarden_notifier.deciding.evaluation import Facts
from pagewarden_notifier.deciding.states import holds_for_any

_SHORT = 120
_ITEMS_NAMED = 10
_DIFF_LINES = 60
_DIFF_WIDTH = 300
_STATES = {"not_equals": "not", "equals": "", "contains": "containing"}


def shortened(text: str, most: int = _SHORT) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def spoken(value: JsonValue, currency: str | None = None) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return f"{len(value)} item{'' if len(value) == 1 else 's'}"
    if isinstance(value, dict):
        said = [spoken(inner) for name, inner in value.items() if inner is not None and name != "url"]
        return " ".join([", ".join(said), str(value.get("url") or "")]).strip()
    if isinstance(value, float) and currency and round(value, 2) == value:
        return f"{value:.2f} {currency}"
    return shortened(f"{value} {currency or ''}")


def is_long_text(value: JsonValue) -> bool:
    return isinstance(value, str) and (len(value) > _SHORT or "\n" in value)


def summary(step: Step, facts: Facts, previous: Mapping[str, Known]) -> str:
    """What makes the condition true; of a negation, the values that it tests."""
    reasons = step.verdict.changes + step.verdict.states
    sentences = [_reason(test, step, facts, previous) for test in reasons] or [
        f"{_label(name)} is {spoken(known.value, known.currency)}"
        for test in tests_in(step.alert.when)
        if (known := facts.fields.get(name := facts.name_of(test)))
    ]
    lines = ["; ".join(dict.fromkeys(sentences))]
    for change in step.verdict.items.values():
        lines += _bullets("+", change.added) + _bullets("-", change.removed)
    for test in step.verdict.states:
        lines += _bullets("·", _matching_records(test, facts))
    return "\n".join(lines)


def text_diff(old: str, new: str) -> str:
    """The lines that went and came, each cut down to the part around its change. Linear, unlike difflib."""
    before, after = old.splitlines(), new.splitlines()
    removed, added = _missing_from(after, before), _missing_from(before, after)
    if len(removed) != len(added):
        lines = [f"- {shortened(line, _DIFF_WIDTH)}" for line in removed[: _DIFF_LINES // 2]]
        lines += [f"+ {shortened(line, _DIFF_WIDTH)}" for line in added[: _DIFF_LINES // 2]]
    else:
        pairs = list(zip(removed, added, strict=True))[: _DIFF_LINES // 2]
        lines = [line for went, came in pairs for line in (f"- {_excerpt(went, came)}", f"+ {_excerpt(came, went)}")]
    more = len(removed) + len(added) - len(lines)
    return "\n".join([*lines, f"… and {more} more lines"] if more else lines) or "(the same lines in another order)"


def _missing_from(lines: list[str], candidates: list[str]) -> list[str]:
    available, missing = Counter(lines), []
    for line in candidates:
        available[line] -= 1
        if available[line] < 0:
            missing.append(line)
    return missing


def _excerpt(line: str, counterpart: str) -> str:
    shared = next((at for at, (a, b) in enumerate(zip(line, counterpart, strict=False)) if a != b), None)
    start = (min(len(line), len(counterpart)) if shared is None else shared) - _DIFF_WIDTH // 4
    if start <= 0 or max(len(line), len(counterpart)) <= _DIFF_WIDTH:
        return shortened(line, _DIFF_WIDTH)
    return "…" + shortened(line[start:], _DIFF_WIDTH)


def _reason(test: Test, step: Step, facts: Facts, previous: Mapping[str, Known]) -> str:
    name, label = facts.name_of(test), _label(test.field)
    new, old = facts.fields[name], previous.get(name)
    assert new
    now, was = spoken(new.value, new.currency), old and spoken(old.value, old.currency)
    if test.is_change:
        if change := step.verdict.items.get(name):
            return f"{label}: {_counts(change)}"
        if is_long_text(new.value) or (old and is_long_text(old.value)):
            return f"{label} changed"
        verb = {"dropped_by": "dropped", "rose_by": "rose", "new_low": "fell to a new low,"}.get(test.op, "changed")
        return f"{label} {verb} from {was} to {now}"
    rule = f"{_STATES.get(test.op, test.op)} {spoken(test.value)}".strip()
    if test.op == "contains":
        return f"{label} contains “{spoken(test.value)}”"
    if name != test.field:
        return f"{_label(name)}: one has {_label(test.field.rpartition('.')[2])} {rule}"
    since = f" (was {was})" if was and was != now else ""
    return f"{label} is {now}{since}" if test.op == "equals" else f"{label} is {now}, {rule}{since}"


def _matching_records(test: Test, facts: Facts) -> list[JsonValue]:
    name, inner = split_field(test.field, facts.fields)
    known = facts.fields[name]
    if not (inner and known and isinstance(known.value, list)):
        return []
    return [record for record in known.value if holds_for_any(test.op, [record], inner, test.value)]


def _counts(change: ListChange) -> str:
    counts = ((len(change.added), "new"), (len(change.removed), "removed"))
    return ", ".join(f"{count} {what}" for count, what in counts if count)


def _bullets(mark: str, items: list[JsonValue]) -> list[str]:
    more = [f"{mark} and {len(items) - _ITEMS_NAMED} more"] if len(items) > _ITEMS_NAMED else []
    return [f"{mark} {spoken(item)}" for item in items[:_ITEMS_NAMED]] + more


def _label(name: str) -> str:
    return name.replace("_", " ")
