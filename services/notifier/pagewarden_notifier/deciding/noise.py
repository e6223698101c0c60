"""Tells an edit of a page's text or links from noise, and moves the alerts' baselines past the noise.

The conditions then see the real text beside a baseline that differs from it only by the edit.
"""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from pydantic import JsonValue

from pagewarden.contracts.conditions import tests_in
from pagewarden.contracts.ignore_patterns import matching_lines
from pagewarden.contracts.messages import Sighting
from pagewarden.contracts.reading import Reading, TextNotes, line_key
from pagewarden.contracts.watch import Watch
from pagewarden.errors import PageError
from pagewarden.records.state import Noise, WatchState
from pagewarden_notifier.deciding.lines import (
    Changes,
    changes,
    others,
    take,
    undone,
    unreplaced,
    unsteady_changes,
    without_copyright_year,
)

_FIELDS = {"page": ("text", "links"), "article": ("text",)}
_MOST_UNSTEADY = 500
# A line that has differed between two looks must hold for one more check each time that it has, up to this many.
_LONGEST_WAIT = 8
_MOST_PASSED_OVER = 20
_LONGEST_PASSED_OVER = 300


class Sifted(NamedTuple):
    state: WatchState
    # Something has changed, and only a second look can tell whether it is noise.
    needs_second_look: bool = False


def sifted(watch: Watch, state: WatchState, sighting: Sighting, first: Reading | None) -> Sifted:
    """The state to decide from. `first` is the earlier look, if this is the check's second."""
    reading, needs_second_look = sighting.reading, False
    tested = {test.field for alert in watch.alerts for test in tests_in(alert.when) if test.is_change}
    noise = {name: each for name, each in state.noise.items() if name in state.known}
    for name in _FIELDS.get(reading.entity or "", ()):
        field = reading.fields.get(name)
        if field is None or (new := _lines(field.value)) is None or (name in watch.fields and not field.text_notes):
            continue
        known = state.known.get(name)
        if known is None or name not in tested or (last := _lines(known.value)) is None:
            noise[name] = Noise(notes=field.text_notes)
            continue
        memory = noise.get(name, Noise())
        if _is_only_read_anew(state.last, sighting) and memory.settled is None:
            last = new
        if _is_reformatted(memory.notes, last, field.text_notes, new):
            last, memory = new, Noise()
        old, other = memory.settled or last, _lines(first.values.get(name)) if first else None
        if old == new and other in (None, new):
            before = new
            noise[name] = Noise(notes=field.text_notes, unsteady=memory.unsteady, passed_over=memory.passed_over)
        else:
            comparison = _Comparison(memory, old, new, field.text_notes, watch.keep)
            needs_second_look |= first is None and comparison.is_unexplained
            before, noise[name] = comparison.outcome(new if other is None else other)
        baseline: JsonValue = "\n".join(before) if isinstance(field.value, str) else [*before]
        state = _rebased(state, name, known.value, field.value if before == new else baseline)
    return Sifted(state.model_copy(update={"noise": noise}), needs_second_look)


def _lines(value: JsonValue) -> list[str] | None:
    if isinstance(value, list):
        return [str(each) for each in value]
    return value.split("\n") if isinstance(value, str) else None


def _is_only_read_anew(last: Sighting | None, now: Sighting) -> bool:
    """The same bytes have been read by another release."""
    old, new = last.memo if last else None, now.memo
    return bool(old and new and old.body_digest == new.body_digest and old.engine != new.engine)


def _is_reformatted(then: TextNotes | None, old: list[str], now: TextNotes | None, new: list[str]) -> bool:
    """The same XML has been read by release 0.1, which leaves no notes, and by a later one."""
    notes, released = (now, old) if now else (then, new)
    return bool(notes and not (then and now) and notes.as_html == line_key("\n".join(released)))


def _rebased(state: WatchState, name: str, known: JsonValue, value: JsonValue) -> WatchState:
    """A baseline that is not the known value holds a change that is still to be told, and stays."""
    alerts = dict(state.alerts)
    for title, alert in state.alerts.items():
        if (old := alert.baselines.get(name)) and old.value == known:
            baselines = alert.baselines | {name: old.model_copy(update={"value": value})}
            alerts[title] = alert.model_copy(update={"baselines": baselines})
    return state.model_copy(update={"alerts": alerts})


class _Comparison:
    """The lines as they were last told, and as they are now."""

    def __init__(
        self, memory: Noise, old: list[str], new: list[str], notes: TextNotes | None, keep: Sequence[str]
    ) -> None:
        self._memory, self._notes, self._shown_old, self._shown_new = memory, notes, old, new
        self._wanted = set[str]()
        with suppress(PageError):  # a pattern that is too slow fails the reading, which says so
            self._wanted = matching_lines([*{*old} ^ {*new}], keep)
        self._old, self._new = self._keys(old), self._keys(new)
        self._found = changes(self._old, self._new)
        otherwise = self._found_otherwise()
        self._open = self._found.without(otherwise)
        is_grouped_alike = notes and memory.notes and notes.grouping == memory.notes.grouping
        # Nobody can tell which copy of a repeated line has left the main text, so the order of those says nothing.
        unplaced = {self._old[n] for n in otherwise.gone} | {self._new[n] for n in otherwise.come}
        was, now = (
            [line for line in others(lines, numbers) if line not in unplaced]
            for lines, numbers in zip((self._old, self._new), self._found, strict=True)
        )
        self._has_moved = was != now and not is_grouped_alike

    @property
    def is_unexplained(self) -> bool:
        return bool(self._open) or self._has_moved

    def outcome(self, first_look: list[str]) -> tuple[list[str], Noise]:
        """The new lines without the edit, if there was one, and what to remember."""
        memory, old, new, first = self._memory, self._old, self._new, self._keys(first_look)
        between = changes(first, new)
        differing = {first[n] for n in between.gone} | {new[n] for n in between.come}
        changed = {old[n] for n in self._open.gone} | {new[n] for n in self._open.come}
        doubted = {line for line in changed - differing - self._wanted if line_key(line) in memory.unsteady}
        # Only a line that both looks have, or one that both lack with nothing unsteady in its place, can settle.
        able = {*new, *unreplaced(old, new, self._open)} if differing & changed else doubted
        held = sorted(map(line_key, doubted & able))
        held_for = (memory.held_for if held == memory.held else 0) + 1 if held else 0
        unsteady = dict(memory.unsteady)
        if held and held_for > min(_LONGEST_WAIT, max(unsteady[key] for key in held)):
            unsteady = {key: count for key, count in unsteady.items() if key not in held}
            doubted, held, held_for = {line for line in doubted if line_key(line) in unsteady}, [], 0
        for key in map(line_key, sorted(differing)):
            unsteady[key] = unsteady.pop(key, 0) + 1

        noise = unsteady_changes(old, new, first, self._open, doubted)
        noise = noise.without(Changes(self._wanted_in(old), self._wanted_in(new)))
        edit = self._open.without(noise)
        before = undone(self._shown_old, self._shown_new, self._found, edit)
        if self._has_moved and others(first, between.gone) == others(new, between.come):
            before = self._shown_old  # values have changed places, and both looks say so
        settled = undone(self._shown_old, self._shown_new, self._found, noise)
        passed = [line[:_LONGEST_PASSED_OVER] for line in sorted({*self._shown_old} ^ {*before})]
        return before, Noise(
            settled=None if settled == self._shown_new else settled,
            notes=self._notes,
            unsteady=dict(list(unsteady.items())[-_MOST_UNSTEADY:]),
            held=held,
            held_for=held_for,
            passed_over=list(dict.fromkeys([*passed, *memory.passed_over]))[:_MOST_PASSED_OVER],
        )

    def _keys(self, lines: list[str]) -> list[str]:
        return [line if line in self._wanted else without_copyright_year(line) for line in lines]

    def _wanted_in(self, lines: list[str]) -> set[int]:
        return {number for number, line in enumerate(lines) if line in self._wanted}

    def _aside(self, notes: TextNotes | None) -> list[str]:
        if notes is None or not notes.more_aside:
            return notes.aside if notes else []
        lines = {line_key(line): line for line in (*self._shown_old, *self._shown_new)}
        return [*notes.aside, *(lines[key] for key in notes.more_aside if key in lines)]

    def _found_otherwise(self) -> Changes:
        """Lines that stayed on the page, and only entered or left what is taken for its main text."""
        then, now, (gone, come) = self._memory.notes, self._notes, self._found
        was_aside, is_aside = (Counter(self._keys(self._aside(each))) for each in (then, now))
        moved = Changes(take(self._old, gone, is_aside - was_aside), take(self._new, come, was_aside - is_aside))
        # A reading without notes is by release 0.1, which did not read concealed lines.
        if now and not then:
            moved.come.update(_concealed(self._shown_new, come, now))
        if then and not now:
            moved.gone.update(_concealed(self._shown_old, gone, then))
        return moved


def _concealed(lines: list[str], numbers: set[int], notes: TextNotes) -> set[int]:
    keys = set(notes.concealed)
    return {number for number in numbers if line_key(lines[number]) in keys}
