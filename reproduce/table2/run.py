"""Runs the chosen datasets, smallest first, and prints each row as it is finished."""

import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn, TimeRemainingColumn

from omniga_weka import InputError
from reproduce.download import UnavailableError
from reproduce.table2 import extras
from reproduce.table2.datasets import Dataset
from reproduce.table2.experiment import Setup, Trial, table2_record
from reproduce.table2.paper import ENTRIES, KEPT_FEATURES, Entry
from reproduce.table2.results import (
    RECORDED,
    read_recorded,
    write_extra_rows,
    write_extras,
    write_results,
)
from reproduce.table2.summary import (
    Summary,
    duration,
    footnotes,
    introduction,
    spread_of,
    terminal_heading,
    terminal_row,
)
from reproduce.table2.variations import VARIATIONS

_WIDTH = 80


def _cells(rows: int, features: int) -> int:
    """What the learners see."""
    return rows * min(features, KEPT_FEATURES)


@dataclass
class Run:
    setup: Setup
    load: Callable[[Entry], Dataset]
    splits: int
    out: Path | None
    summaries: list[Summary] = field(default_factory=list)
    absent: dict[str, str] = field(default_factory=dict)
    _datasets: list[Dataset] = field(default_factory=list)

    def table(self, entries: Sequence[Entry], skipped: Mapping[str, str]) -> None:
        """`skipped` gives the reason for each set that keeps its row without being tried."""
        click.echo(f"OmniGA, Table 2. {introduction(self.setup.name, self.splits)}\n")
        click.echo(terminal_heading())
        by_size = sorted(entries, key=lambda entry: entry.rows)
        large = []
        try:
            for entry in by_size:
                dataset = self._load(entry)
                if dataset and entry.is_large:
                    large.append(dataset)
                elif dataset:
                    self._add_row(dataset)
            self.absent.update(skipped)
            # Before the large sets, which can take hours.
            self._show_absent()
            if self.absent:
                self._save()
            for dataset in large:
                click.echo(self._estimate(dataset.entry), err=True)
                self._add_row(dataset)
        finally:
            if self.summaries:
                notes = footnotes(self.summaries)
                lines = (textwrap.fill(note, _WIDTH, subsequent_indent="  ") for note in notes)
                click.echo("\n".join(["", *lines, "", *spread_of(self.summaries)]).rstrip())

    def also(self, names: Sequence[str]) -> None:
        """The further tables of `extras.EXTRAS`, for the sets that `table` has run."""
        rows = []
        for dataset, name, seed in product(
            self._datasets, extras.variations_for(names), range(self.splits)
        ):
            with self._trial(dataset, seed, f"{dataset.entry.name} ({name})") as trial:
                place = {"dataset": dataset.entry.name, "variation": name}
                rows += [place | row for row in VARIATIONS[name](trial)]
            if self.out and rows:
                write_extra_rows(self.out, rows)
        heading = introduction(self.setup.name, self.splits)
        text = extras.markdown(names, self.summaries, rows)
        if self.out:
            write_extras(self.out, f"{heading}\n\n{text}")
        click.echo(f"\n{text}")

    def _load(self, entry: Entry) -> Dataset | None:
        try:
            return self.load(entry)
        except UnavailableError as error:
            self.absent[entry.key] = f"not available: {error}"
            return None

    def _add_row(self, dataset: Dataset) -> None:
        records = []
        for seed in range(self.splits):
            with self._trial(dataset, seed, dataset.entry.name) as trial:
                records.append(table2_record(trial))
        self._datasets.append(dataset)
        self.summaries.append(Summary(dataset.entry, records))
        click.echo(terminal_row(self.summaries[-1].cells()))
        self._save()

    @contextmanager
    def _trial(self, dataset: Dataset, seed: int, title: str) -> Iterator[Trial]:
        """One split, with a progress bar for as long as it is in use."""
        console = Console(stderr=True)
        text = TextColumn("{task.description}", markup=False)
        columns = (text, BarColumn(), TimeElapsedColumn(), TimeRemainingColumn())
        with Progress(
            *columns, console=console, transient=True, disable=not console.is_terminal
        ) as bar:
            where = f"{title}, split {seed + 1} of {self.splits}"
            task = bar.add_task(where, total=None)

            def progress(model: str, done: int, total: int | None) -> None:
                bar.update(task, description=f"{where}: {model:<6}", completed=done, total=total)

            try:
                yield Trial.on_split(dataset, seed, self.setup, progress)
            except InputError as error:
                raise InputError(f"{title}: {error}") from error

    def _show_absent(self) -> None:
        for key, reason in self.absent.items():
            # A reason can quote a file's own text.
            click.echo(f"{ENTRIES[key].name:<6}{''.join(filter(str.isprintable, reason))}")

    def _estimate(self, entry: Entry) -> str:
        """Scales the time of the finished or recorded set that is nearest in cell count."""
        known = [record for summary in self.summaries for record in summary.records]
        recorded = read_recorded(RECORDED).values() if RECORDED.exists() else ()
        known += [record for record in recorded if record["settings"] == self.setup.name]
        timings = [
            (_cells(int(r["train_rows"]) + int(r["test_rows"]), int(r["features"])), r["seconds"])
            for r in known
        ]
        size = _cells(entry.rows, entry.features)
        start = f"{entry.name} has {entry.rows:,} rows"
        if not timings:
            return f"{start}: expect minutes with --quick, and hours without."
        cells, seconds = min(timings, key=lambda pair: (abs(pair[0] - size), -float(pair[1])))
        estimate = duration(self.splits * float(seconds) * size / cells)
        return f"{start}: expect roughly {estimate}. Ctrl-C keeps the rows so far."

    def _save(self) -> None:
        if self.out and self.summaries:
            write_results(self.out, self.summaries, self.absent, self.setup)
