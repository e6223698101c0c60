"""Which lines came and went between two texts, and which of them are explained by what differs between two looks."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

_YEARS = r"(?:19|20)\d\d(?: ?[-–] ?\d{2,4})?\b"
_COPYRIGHT = re.compile(rf"(©[^\d.]{{0,40}}|\bcopyright (?:\(c\) )?){_YEARS}|\b{_YEARS}(?= ©)", re.I)
# Scripts that are written without spaces have a word to each character. An address has one to each step.
_WORD = re.compile(r"[\u0e00-\u0eff\u3000-\u9fff]|[^\s/?&=\u0e00-\u0eff\u3000-\u9fff]+")
_FIGURE = re.compile(r"\d+")
_ALIKE = 0.5
# Comparing words is quadratic, so a line is compared with a few others only, and a huge line only at its ends.
_MOST_TRIED = 5
_MOST_WORDS = 400
# The work grows with the pairs of equal words. After this many in one text, the remaining lines count as changed.
_MOST_PAIRS = 200_000


class Changes(NamedTuple):
    """Line numbers: in the old text of those that went, and in the new text of those that came."""

    gone: set[int]
    come: set[int]

    def __bool__(self) -> bool:
        return bool(self.gone or self.come)

    def without(self, other: "Changes") -> "Changes":
        return Changes(self.gone - other.gone, self.come - other.come)


class _Budget:
    pairs = _MOST_PAIRS


def without_copyright_year(line: str) -> str:
    is_suspect = "©" in line or "copyright" in line.lower()  # far quicker than the pattern
    return _COPYRIGHT.sub(r"\1", line) if is_suspect else line


def changes(old: Sequence[str], new: Sequence[str]) -> Changes:
    """The lines that one text has more often than the other, wherever they stand."""
    return Changes(_surplus(old, new), _surplus(new, old))


def _surplus(lines: Sequence[str], others: Sequence[str]) -> set[int]:
    """Of a line that is repeated, the copies that follow another line than they do in the other text go first."""
    extra = Counter(lines) - Counter(others)
    pairs = set(zip(["", *others], others, strict=False))
    numbers = [number for number, line in enumerate(lines) if line in extra]
    numbers.sort(key=lambda number: (lines[number - 1] if number else "", lines[number]) in pairs)
    return take(lines, numbers, extra)


def take(lines: Sequence[str], numbers: Iterable[int], stock: Counter[str]) -> set[int]:
    """Those of the numbered lines that `stock` has, each as often as it has it."""
    left, taken = stock.copy(), set()
    for number in numbers:
        if left[lines[number]] > 0:
            left[lines[number]] -= 1
            taken.add(number)
    return taken


def others(lines: Sequence[str], numbers: Collection[int]) -> list[str]:
    return [line for number, line in enumerate(lines) if number not in numbers]


def undone(old: Sequence[str], new: Sequence[str], found: Changes, undo: Changes) -> list[str]:
    """The new text as it would be without some of the changes that were found. A line returns to its old place."""
    lines: list[str] = []
    for (went, _), (came, shared) in zip(_gaps(old, found.gone), _gaps(new, found.come), strict=True):
        for gone, come in zip_longest(went, came):
            lines += [old[gone]] if gone in undo.gone else []
            lines += [] if come is None or come in undo.come else [new[come]]
        lines += shared
    return lines


def _gaps(lines: Sequence[str], changed: Collection[int]) -> Iterator[tuple[list[int], list[str]]]:
    """Each line that both texts have, after the numbers of the changed lines before it. The last gap has no line."""
    gap: list[int] = []
    for number, line in enumerate(lines):
        if number in changed:
            gap.append(number)
        else:
            yield gap, [line]
            gap = []
    yield gap, []


def unsteady_changes(
    old: Sequence[str], new: Sequence[str], first: Sequence[str], found: Changes, doubted: Collection[str]
) -> Changes:
    """The part of `found` that is noise, given the `first` of the two looks and the lines `doubted` from earlier ones.

    A line that differs between the looks explains one old line in its place. If the looks differ only in some of its
    words, it explains only an old line that has the other words, so that an edit beside a token still counts.
    """
    between = changes(first, new)
    unsteady = {first[n] for n in between.gone} | {new[n] for n in between.come} | set(doubted)
    steady = (set(old) & set(new) & set(first)) - unsteady
    olds, firsts = _by_place(old, found.gone, steady), _by_place(first, between.gone, steady)
    noise = Changes({number for number in found.gone if old[number] in unsteady}, set())
    budget = _Budget()
    for place, numbers in _by_place(new, found.come, steady).items():
        rivals, partners = olds[place], firsts[place]
        for position, number in reversed(list(enumerate(numbers))):
            if new[number] not in unsteady or budget.pairs < 0:
                continue
            end = min(len(rivals), position + _MOST_TRIED)
            near = sorted(rivals[max(0, end - 2 * _MOST_TRIED) : end], key=lambda n: n not in noise.gone)
            frames = ((each, _frame(first[each], new[number], budget)) for each in reversed(partners[-_MOST_TRIED:]))
            partner, frame = next((pair for pair in frames if pair[1]), (None, None))
            if partner is not None and frame and number in between.come:
                partners.remove(partner)
                if not (near := [each for each in near if _fits(old[each], frame)]):
                    continue
            noise.come.add(number)
            if near:
                aligned = rivals[min(position, len(rivals) - 1)]
                explained = near[0] if near[0] in noise.gone or aligned not in near else aligned
                rivals.remove(explained)
                noise.gone.add(explained)
    return noise


def unreplaced(old: Sequence[str], new: Sequence[str], found: Changes) -> set[str]:
    """The lines that went from a place to which fewer came."""
    steady = set(old) & set(new)
    went, came = _by_place(old, found.gone, steady), _by_place(new, found.come, steady)
    return {old[number] for place, numbers in went.items() if len(numbers) > len(came[place]) for number in numbers}


def _by_place(lines: Sequence[str], numbers: Collection[int], steady: Collection[str]) -> defaultdict[str, list[int]]:
    """The numbers, by the last steady line before each."""
    places, place = defaultdict[str, list[int]](list), ""
    for number, line in enumerate(lines):
        if number in numbers:
            places[place].append(number)
        elif line in steady:
            place = line
    return places


def _frame(one: str, other: str, budget: _Budget) -> list[str] | None:
    """The stretches of words that two looks at one line share, in order. None if they are two different lines."""
    ours, theirs = (["\n", *_WORD.findall(line), "\n"] for line in (one, other))
    if max(len(ours), len(theirs)) <= _MOST_WORDS:
        counts = Counter(theirs)
        budget.pairs -= sum(counts[word] for word in ours)
        blocks = SequenceMatcher(None, ours, theirs, autojunk=False).get_matching_blocks()
        runs = [ours[start : start + size] for start, _, size in blocks if size]
    else:
        runs = [_shared_start(ours, theirs), _shared_start(ours[::-1], theirs[::-1])[::-1]]
    is_alike = sum(map(len, runs)) - 2 >= _ALIKE * (max(len(ours), len(theirs)) - 2)
    is_alike = is_alike or _FIGURE.sub("0", one) == _FIGURE.sub("0", other)
    return [f" {' '.join(run)} " for run in runs] if is_alike else None


def _shared_start(ours: list[str], theirs: list[str]) -> list[str]:
    return ours[: next((n for n, pair in enumerate(zip(ours, theirs, strict=False)) if pair[0] != pair[1]), len(ours))]


def _fits(line: str, frame: list[str]) -> bool:
    words, position = " ".join([" \n", *_WORD.findall(line), "\n "]), 0
    for run in frame:
        if (position := words.find(run, position)) < 0:
            return False
        position += len(run) - 1
    return True
