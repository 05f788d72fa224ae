"""Everything that reaches the terminal. Users' text is never read as markup or control codes."""

import json
import logging
import math
import re
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from omniga_weka.core.model import Progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.expandtabs())


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def complain(kind: str, message: object) -> None:
    line = " ".join(part.strip() for part in str(message).splitlines())
    print(printable(f"{kind}: {line}"), file=sys.stderr, flush=True)


def say_json(value: Any) -> None:
    def strict(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: strict(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return [strict(each) for each in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    print(json.dumps(strict(value), indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for at, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else 10_000
    Console(width=width).print(table)


def figure(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{value:{sign}.3f}"


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """A bar on stderr, when that is a terminal."""
    columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Bars(
        *columns,
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as bars:
        task = bars.add_task(title, total=None)
        yield lambda done, total: bars.update(task, completed=done, total=total)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each distinct warning, raised or logged, once and on one line."""
    seen: set[str] = set()

    def show(message: object, *_: object, **__: object) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            complain("Warning", message)

    class Handler(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            show(record.getMessage())

    logger, handler = logging.getLogger("omniga_weka"), Handler(logging.WARNING)
    logger.addHandler(handler)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = show
            yield
    finally:
        logger.removeHandler(handler)
