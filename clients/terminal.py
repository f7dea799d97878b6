"""Output for people. Users' text is printed as text: never as markup, and never with control characters."""

import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache

from ..schema.errors import HitpointError
from ..schema.text import one_line
from .service import Json, OnProgress


@contextmanager
def progress_display() -> Iterator[OnProgress]:
    """A live bar on a terminal. Elsewhere, a line for each stage that lasts. Either goes to standard error."""
    if not sys.stderr.isatty():
        started = time.monotonic()
        shown = {"Starting"}

        def log(stage: str, done: int, total: int) -> None:
            if stage not in shown and (stage.startswith("Starting the service") or time.monotonic() - started > 1):
                shown.add(stage)
                print(f"{stage}...", file=sys.stderr, flush=True)

        yield log
        return

    with ExitStack() as stack:
        # Only once there is progress to show, so that rich loads while the job runs.
        bar = cache(lambda: stack.enter_context(_bar()))
        yield lambda stage, done, total: bar()(stage, done, total)


@contextmanager
def _bar() -> Iterator[OnProgress]:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn

    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}"),
        BarColumn(20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
    )
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None, visible=False)

        def show(stage: str, done: int, total: int) -> None:
            # One more than there is, or the bar would take the end of a stage for the end of the job.
            bar.update(task, description=stage, completed=done, total=total + 1, visible=True)

        yield show


def say(*lines: str) -> None:
    for line in lines:
        print(printable(line))


def say_aside(*lines: str) -> None:
    """On standard error, so that a sheet or JSON on standard output stays whole."""
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def print_table(
    header: Sequence[str], rows: Iterable[Sequence[str]], *, right: Sequence[str] = (), if_empty: str = ""
) -> None:
    """The columns that `right` names are aligned for numbers. `if_empty` is said in place of a table with no rows."""
    from rich.cells import cell_len

    lines = [list(header), *([one_line(cell) for cell in row] for row in rows)]
    if if_empty and len(lines) == 1:
        return say(if_empty)
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if name in right else cell + pad for name, cell, pad in zip(header, line, pads, strict=True)
        )
        print("  ".join(cells).rstrip())


def print_fields(fields: Mapping[str, object]) -> None:
    width = max(map(len, fields))
    for name, value in fields.items():
        if value is not None:
            print(f"{name:<{width}}  {printable(str(value))}")


def print_error(error: HitpointError, source: str = "", lines: dict[str, int] | None = None) -> None:
    """Each fault, with its line in `source` where that is known."""
    for fault in error.faults:
        pointer = fault.field or ""
        while pointer and pointer not in (lines or {}):
            pointer = pointer.rpartition("/")[0]
        place = f"{source}:{lines[pointer]}: " if lines and pointer else ""
        field = f" at {fault.field}" if fault.field else ""
        say_aside(f"{place}{fault.code}{field}: {fault.message}")
        if fault.hint:
            say_aside(f"    {fault.hint}")
    if len(error.faults) > 1:
        print(f"{len(error.faults)} faults. Nothing was written.", file=sys.stderr)


def print_warnings(warnings: list[Json]) -> None:
    for warning in warnings:
        say(f"Warning{', ' + warning['cue'] if warning.get('cue') else ''}: {warning['text']}")


def shortened(text: str, size: int) -> str:
    text = one_line(text)
    return text if len(text) <= size else f"{text[: size - 3]}..."


def printable(text: str) -> str:
    """Spaces are kept as they are, so that a path can be copied."""
    return "".join(char if char.isprintable() or char in "\u00a0\u3000\u200d" else " " for char in text)
