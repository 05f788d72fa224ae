"""Everything that reaches the terminal. Users' text is never read as markup or control codes."""

import errno
import json
import logging
import math
import os
import re
import shutil
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TextIO

import click
from rich.console import Console
from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars
from rich.table import Table
from rich.text import Text

from omniga_weka.core.errors import ResourceError

if TYPE_CHECKING:
    from omniga_weka.core.model import Progress

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# A closed pipe, the same on Windows, a closed terminal and a closed descriptor.
_READER_GONE = (errno.EPIPE, errno.EINVAL, errno.EIO, errno.EBADF)


def printable(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text.expandtabs())


@contextmanager
def _dispensable(stream: TextIO) -> Iterator[None]:
    """A message that cannot be written must not cost the work. The stream is dropped instead."""
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and error.errno not in _READER_GONE:
            click.get_current_context().call_on_close(partial(_report_lost_output, error))


def _report_lost_output(error: OSError) -> None:
    raise ResourceError(f"Cannot write to stdout: {str(error.strerror).lower()}.")


def _write(stream: TextIO | None, text: str) -> None:
    if stream:  # None if the command was started with it closed.
        with _dispensable(stream):
            print(text, file=stream, flush=True)


def say(text: str = "") -> None:
    _write(sys.stdout, printable(text))


def complain(kind: str, message: object) -> None:
    line = " ".join(part.strip() for part in str(message).splitlines())
    _write(sys.stderr, printable(f"{kind}: {line}"))


def say_json(value: Any) -> None:
    def strict(item: Any) -> Any:
        if isinstance(item, Mapping):
            return {key: strict(each) for key, each in item.items()}
        if isinstance(item, list | tuple):
            return [strict(each) for each in item]
        return None if isinstance(item, float) and not math.isfinite(item) else item

    _write(sys.stdout, json.dumps(strict(value), indent=2))


def say_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(box=None, pad_edge=False)
    for at, name in enumerate(header):
        table.add_column(Text(printable(name)), justify="right" if at else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    on_screen = sys.stdout and sys.stdout.isatty()
    console = Console(width=shutil.get_terminal_size().columns if on_screen else 10_000)
    for line in console.render_lines(table, pad=False):
        say("".join(part.text for part in line))


def figure(value: float, sign: str = "") -> str:
    return "n/a" if math.isnan(value) else f"{value:{sign}z.3f}"


@contextmanager
def progress_bar(title: str) -> Iterator["Progress"]:
    """A bar on stderr, when that is a terminal."""
    columns = TextColumn(title), BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    bars = Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    task = bars.add_task(title, total=None)
    if shown := sys.stderr and sys.stderr.isatty():
        bars.start()
    try:
        yield lambda done, total: bars.update(task, completed=done, total=total)
    finally:
        if shown:
            with _dispensable(sys.stderr):
                bars.stop()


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
