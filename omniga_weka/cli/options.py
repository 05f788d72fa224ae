"""Options that several commands share. Each group reaches its command as one value."""

import re
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Any, TypeAlias

import click

from omniga_weka.core.metrics import METRICS
from omniga_weka.methods import METHODS

Command: TypeAlias = Callable[..., None]
Decorator: TypeAlias = Callable[[Command], Command]

FILE = click.Path(path_type=Path, readable=False)
COUNT = click.IntRange(min=1)
SHARE = click.FloatRange(0, 1, min_open=True)


@dataclass(frozen=True)
class Reading:
    encoding: str
    sheet: str | None
    separator: str | None
    decimal: str | None
    missing: tuple[str, ...] = ()
    skip_lines: tuple[int, ...] = ()


@dataclass(frozen=True)
class Roles:
    target: str | None = None
    positive: str | None = None
    ids: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    nominal: tuple[str, ...] = ()
    group: str | None = None
    drop: tuple[str, ...] = ()
    no_group: bool = False


@dataclass(frozen=True)
class MethodOptions:
    """None stands for the method's own default."""

    method: str = "omniga"
    metric: str | None = None
    protocol: str | None = None
    max_terms: int | None = None
    population: int | None = None
    generations: int | None = None
    time_limit: float | None = None
    settings: Path | None = None
    classname: str | None = None
    options: str | None = None
    permutations: int | None = None
    level: float | None = None
    seed: int | None = None
    jobs: int | None = None
    cache: Path | None = None
    scheduler: str | None = None
    sensitivity: float | None = None
    specificity: float | None = None
    threshold: float | None = None


@dataclass(frozen=True)
class Testing:
    """How labelled rows test a model."""

    target: str | None
    threshold: float | None
    group: str | None
    no_group: bool


def _group(name: str, kind: type, *options: Decorator) -> Decorator:
    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(**given: Any) -> None:
            values = {field.name: given.pop(field.name) for field in fields(kind)}
            command(**given, **{name: kind(**values)})

        decorated: Command = gathered
        for each in reversed(options):
            decorated = each(decorated)
        return decorated

    return decorate


def option(declaration: str, text: str, **details: Any) -> Decorator:
    """An option from words such as `--id ids COL`: its flags, Python name and placeholder."""
    words = declaration.split()
    metavar = words.pop() if words[-1].isupper() else None
    return click.option(*words, metavar=metavar, help=text, **details)


def _line_numbers(_context: click.Context, _option: click.Parameter, text: str) -> tuple[int, ...]:
    lines: list[int] = []
    for part in text.split(",") if text else ():
        ends = re.fullmatch(r" *([1-9]\d{0,6})(?:-([1-9]\d{0,6}))? *", part)
        if not ends or not (run := range(int(ends[1]), int(ends[2] or ends[1]) + 1)):
            raise click.BadParameter(f"{text!r} is not a list of lines, such as 2,3 or 1-6.")
        lines += run
    return tuple(lines)


def _method(context: click.Context, option: click.Parameter, name: str) -> str:
    """The table is read now, since a method may have joined it after this module's import."""
    offered = click.Choice([name for name, each in METHODS.items() if each.summary])
    return str(offered.convert(name, option, context))


as_json = option("--json as_json", "Print the result as JSON.", is_flag=True)
method = option(
    "--method NAME",
    " ".join(f"{name}: {each.summary}." for name, each in METHODS.items() if each.summary),
    callback=_method,
    default="omniga",
    show_default=True,
)
scoring_target = option("--target COL", "The class column, if training knew it by another name.")
threshold = option(
    "--threshold P", "Call a row positive from this probability of the positive class.", type=SHARE
)
copied_ids = option("--id ids COL", "A further column to copy to the output.", multiple=True)
table_output = option(
    "-o --output FILE", "A .csv or .arff file to write; by default CSV on stdout.", type=FILE
)
jobs = option("--jobs N", "Worker processes; by default one for each core.", type=int)

reading = _group(
    "reading",
    Reading,
    option("--encoding NAME", "The text encoding, if not UTF-8 (say, cp1252).", default="utf-8"),
    option("--sheet NAME", "The sheet of a workbook."),
    option("--separator CHAR", "The separator of a CSV file, where it is ambiguous."),
    option("--decimal CHAR", "The decimal mark of a CSV file, where it is ambiguous."),
    option("--missing CODE", "A further code for a missing value, such as -99.", multiple=True),
    option(
        "--skip-lines LINES",
        "Lines to ignore, such as further header lines: 2,3 or 1-6.",
        default="",
        callback=_line_numbers,
    ),
)

testing = _group(
    "testing",
    Testing,
    scoring_target,
    threshold,
    option("--group COL", "Resample rows that share a value together; by default as in training."),
    option("--no-group", "Take the rows as independent.", is_flag=True),
)

roles = _group(
    "roles",
    Roles,
    option("--target COL", "The class column; by default the last one."),
    option("--positive LABEL", "The positive class; by default yes, 1 or case, else the rarer."),
    option("--id ids COL", "Leave a column out, and copy it to predictions.", multiple=True),
    option("--drop COL", "Leave a column out, and do not copy it.", multiple=True),
    option("--keep COL", "Use a column although it looks like an ID or a date.", multiple=True),
    option("--nominal COL", "Read a column as categories, spelled as they are.", multiple=True),
    option("--group COL", "Keep rows that share a value, such as a subject, in one fold."),
    option("--no-group", "Do not keep repeating IDs or copied rows in one fold.", is_flag=True),
)

search = _group(
    "search",
    MethodOptions,
    method,
    option("--metric", "What to tune for; by default f1.", type=click.Choice(list(METRICS))),
    option("--sensitivity P", "Set the threshold to find this share of positives.", type=SHARE),
    option("--specificity P", "Set the threshold to clear this share of negatives.", type=SHARE),
    threshold,
    option(
        "--protocol",
        "cv (the default) blends trees, paper follows the paper, readable gives one small tree.",
        type=click.Choice(["cv", "paper", "readable"]),
    ),
    option(
        "--terms max_terms N", "For --protocol readable: the most terms; by default 10.", type=COUNT
    ),
    option("--population N", "Candidates in each generation.", type=COUNT),
    option("--generations N", "Generations to evolve.", type=click.IntRange(min=0)),
    option(
        "--time-limit SECONDS",
        "Finish in about this time, with the best model so far.",
        type=click.FloatRange(min=0, min_open=True),
    ),
    option("--settings FILE", "A TOML file of further settings for the method.", type=FILE),
    option("--classifier classname CLASS", "For --method weka: the class; by default J48."),
    option("--options TEXT", "For --method weka: its options, such as '-C 0.25 -M 2'."),
    option(
        "--permutations N",
        "For --method ccea: searches on shuffled labels, to test significance.",
        type=click.IntRange(min=0),
    ),
    option("--level P", "For --method ccea: that test's level; by default 0.05.", type=float),
    option("--seed N", "The random seed; by default 0.", type=click.IntRange(0, 2**32 - 1)),
    jobs,
    option("--cache DIR", "Keep trained nodes here, so that a stopped run resumes.", type=FILE),
    option("--scheduler ADDRESS", "Train on the workers of this Dask scheduler."),
)
