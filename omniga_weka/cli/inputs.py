"""Data files as the commands need them, and the account of what was read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from omniga_weka import TableClassifier
from omniga_weka.cli.options import Reading, Roles, Testing
from omniga_weka.cli.terminal import complain, say
from omniga_weka.core.coding.labels import LabelError
from omniga_weka.core.coding.training import Training, prepare
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import find_columns, listing, match, spell
from omniga_weka.core.table import Floats, Ints
from omniga_weka.io.tables import DataFile, read_data


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name before a complaint about its content."""
    try:
        yield
    except InputError as error:
        hint = "; --target names another column" if isinstance(error, LabelError) else ""
        raise InputError(f"{path}: {error}{hint}") from error


def read(path: Path, reading: Reading, **options: Any) -> DataFile:
    data = read_data(path, **options, **asdict(reading))
    for note in data.notes:
        complain("Note", f"{path}: {note}")
    return data


def read_labelled(
    estimator: TableClassifier,
    path: Path,
    target: str | None,
    reading: Reading,
    groups: Collection[str] = (),
) -> tuple[pd.DataFrame, pd.Series, Floats | None]:
    """Features, labels and weights of rows to evaluate a model on."""
    target = target or estimator.schema_.target
    data = read(path, reading, model=estimator, label_columns=[target, *groups])
    (place,) = match([target], list(data.frame.columns))
    if place is None:
        raise InputError(f"{path}: there is no class column {target!r}; name it with --target")
    labels = data.frame.pop(data.frame.columns[place])
    return data.frame, labels, data.weights


def read_test_rows(
    estimator: TableClassifier,
    path: Path,
    testing: Testing,
    reading: Reading,
    by: str | None = None,
) -> tuple[Any, ...]:
    """`read_labelled`, and the groups: the first arguments of `evaluate`."""
    groups = _groups(testing)
    named = [name for name in (groups, by) if isinstance(name, str)]
    features = [column.name for column in estimator.schema_.columns]
    # A feature is read as in training, and any other column as the text that it is.
    others = [name for name, at in zip(named, match(named, features), strict=True) if at is None]
    return *read_labelled(estimator, path, testing.target, reading, others), groups


def _groups(given: Roles | Testing) -> str | bool | None:
    if given.group and given.no_group:
        raise InputError("give --group or --no-group, not both")
    return False if given.no_group else given.group


def read_training(
    path: Path, reading: Reading, roles: Roles, least_class_rows: int = 2
) -> tuple[Training, dict[str, Any], Ints]:
    """The training table, its summary for `say_summary` or JSON, and the file's rows in it."""
    grouping = _groups(roles)
    group = [] if roles.group is None else [roles.group]
    spelled = [name for name in (*roles.ids, *roles.drop, *roles.nominal) if name not in group]
    data = read(path, reading, text_columns=spelled, label_columns=[roles.target or -1, *group])
    frame, names = data.frame, list(data.frame.columns)
    with naming(path):
        if not names or frame.empty:
            raise InputError("the file holds no rows of data")
        (target,) = find_columns(roles.target or names[-1], names)
        if target in find_columns([*roles.ids, *roles.drop, *group], names):
            raise InputError(f"{target!r} is the class column; name another with --target")
        for name in find_columns(roles.nominal, names):
            frame[name] = frame[name].astype("category")
        frame[target] = _plain_numbers(frame[target])
        training = prepare(
            frame.drop(columns=target),
            frame[target],
            data.weights,
            grouping,
            positive=roles.positive,
            ids=roles.ids,
            keep=roles.keep,
            drop=roles.drop,
        )
        _require_class_rows(training, least_class_rows)
    unlabelled = int(frame[target].isna().sum())
    rows_left_out = {"no label": unlabelled}
    rows_left_out["weight zero"] = len(frame) - len(training.table) - unlabelled
    groups = training.table.groups
    used = frame[target].notna() & (True if data.weights is None else data.weights > 0)
    summary = {
        "file": str(path),
        "rows_read": len(frame),
        "rows_left_out": {reason: count for reason, count in rows_left_out.items() if count},
        **training.layout.summary(training.table.schema),
        "missing_values": int(np.isnan(training.table.values).sum()),
        "weighted": data.weights is not None,
        "groups": None if groups is None else len(np.unique(groups)),
        "notes": list(data.notes),
    }
    return training, summary, np.flatnonzero(used)


def _plain_numbers(labels: pd.Series) -> pd.Series:
    """Labels read as text, as the numbers that they are unless that changes a spelling like 01."""
    if labels.dtype.kind != "O" or isinstance(labels.dtype, pd.CategoricalDtype):
        return labels
    texts = pd.Series(labels.dropna().unique(), dtype=object)
    if not texts.str.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.0+)?").all():
        return labels
    return pd.to_numeric(labels).astype("Int64")


def _require_class_rows(training: Training, least: int) -> None:
    schema = training.table.schema
    counts = zip(schema.labels, training.layout.class_counts, strict=True)
    if rare := [label for label, count in counts if count < least]:
        few = "only one row" if least == 2 else f"fewer than {least} rows"
        raise LabelError(
            f"class column {schema.target!r} has {few} of {listing(rare, 5)}, too few to learn from"
        )


def say_summary(summary: dict[str, Any]) -> None:
    def some(items: list[str], limit: int = 12) -> str:
        more = f" and {len(items) - limit:,} more" if len(items) > limit else ""
        return ", ".join(items[:limit]) + more

    counts = [f"{spell(label)} ({count:,})" for label, count in summary["classes"].items()]
    nominal = [f"{name} ({len(values)} values)" for name, values in summary["nominal"].items()]
    lines = [
        ("Class", f"{summary['target']}: {some(counts, 30)}"),
        ("Positive", summary["positive"] if len(counts) == 2 else ""),
        ("Numeric", some(summary["numeric"])),
        ("Nominal", some(nominal)),
    ]
    if missing := summary.get("missing_values"):
        lines.append(("Missing", f"{missing:,} values"))
    if summary.get("weighted"):
        lines.append(("Weights", "the file's row weights are used"))
    if groups := summary.get("groups"):
        lines.append(("Groups", f"{groups:,} by {summary['grouped_by']}, none split between folds"))
    for reason, count in summary.get("rows_left_out", {}).items():
        lines.append(("Left out", f"{count:,} rows: {reason}"))
    if hidden := summary["hidden"]:
        lines.append(("Hidden", f"the spellings of {some(hidden)}; --nominal would store them"))
    lines += [("Left out", f"{name}: {why}") for name, why in summary["columns_left_out"].items()]
    if "file" in summary:
        say(f"Read {summary['rows_read']:,} rows from {summary['file']}")
    for title, text in lines:
        if text:
            say(f"  {title:<9} {text}")
