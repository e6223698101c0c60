"""Tables on a terminal, JSON in a pipe."""

import json
import re
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

# Escape sequences in a page's text would otherwise steer the terminal.
_CONTROLS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Advance(Protocol):
    def __call__(self, steps: int = 1) -> None: ...


def wants_json(arguments: Namespace) -> bool:
    return bool(arguments.json or not sys.stdout.isatty())


def print_json(data: Any, *, one_line: bool = False) -> None:
    text = json.dumps(data, ensure_ascii=False, indent=2 if sys.stdout.isatty() and not one_line else None)
    # U+2028, U+2029 and U+0085 end a line for many readers of JSON Lines.
    text = re.sub(r"[\x7f-\x9f\u2028\u2029]", lambda match: f"\\u{ord(match[0]):04x}", text)
    sys.stdout.buffer.write(text.encode(errors="replace") + b"\n")
    sys.stdout.buffer.flush()


def shown(value: Any) -> str:
    if value is None:
        return "—"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return "\n".join(map(shown, value)) or "(none)"
    if isinstance(value, dict):
        return ", ".join(f"{shown(key)}: {shown(inner)}" for key, inner in value.items() if inner is not None)
    return _CONTROLS.sub(" ", str(value))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(shown(name)), overflow="fold") for name in columns), box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*(Text(shown(cell)) for cell in row))
    Console().print(table)


def print_records(arguments: Namespace, records: Sequence[Mapping[str, Any]], empty: str) -> None:
    """Records that all have the same keys; `empty` is what a person sees when there are none."""
    if wants_json(arguments):
        print_json(records)
    elif records:
        print_table([key.replace("_", " ") for key in records[0]], (list(record.values()) for record in records))
    else:
        print(empty)


def report(arguments: Namespace, data: Mapping[str, Any], sentence: str) -> None:
    if wants_json(arguments):
        print_json(data)
    else:
        print(shown(sentence))


@contextmanager
def progress(label: str, total: int | None, *, even_on_a_terminal: bool = False) -> Iterator[Advance]:
    """A bar on standard error, when a person is watching that and is not already seeing the results."""
    if not sys.stderr.isatty() or (sys.stdout.isatty() and not even_on_a_terminal):
        yield lambda steps=1: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps=1: bar.advance(task, steps)
