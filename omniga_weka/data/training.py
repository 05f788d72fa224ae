"""From the user's `X` and `y` to a validated Table."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.data.categories import MOST_SPELLED, hidden, is_missing_code
from omniga_weka.data.errors import InputError
from omniga_weka.data.features import encode, infer_column, is_date, is_text
from omniga_weka.data.frames import as_rows
from omniga_weka.data.identifiers import is_id_name, number_identifier, text_identifier
from omniga_weka.data.labels import (
    LabelError,
    as_labels,
    choose_positive,
    find_labels,
    label_indices,
)
from omniga_weka.data.layout import Layout, Notation, fingerprint
from omniga_weka.data.names import find_columns, spell
from omniga_weka.data.notation import read_column, settle_numbers, shown_marks
from omniga_weka.data.notices import warn
from omniga_weka.data.origin import Origin
from omniga_weka.data.table import Column, Floats, Ints, Schema, Table
from omniga_weka.data.written import Source, Written

_DATE = "a date"
_EMPTY = "empty"
_DROPPED = "dropped"
_FEW_CODES = 10


@dataclass(frozen=True, eq=False)
class Training:
    """`classes` is scikit-learn's `classes_`; `notes` tell what was left out unasked."""

    table: Table
    layout: Layout
    classes: NDArray[Any]
    notes: tuple[str, ...]


def prepare(
    X: Any,
    y: Any,
    weights: Any = None,
    groups: Any = None,
    *,
    positive: object = None,
    ids: Iterable[str] = (),
    keep: Iterable[str] = (),
    drop: Iterable[str] = (),
) -> Training:
    rows = as_rows(X)
    frame, names = rows.frame, tuple(rows.frame.columns)
    y = as_labels(rows.labels if y is None else y)
    weights = _weights(rows.weights if weights is None else weights, len(frame))
    _check_length("y", y, len(frame))

    left_out = dict.fromkeys(find_columns(ids, names), "named as an ID")
    left_out |= dict.fromkeys(find_columns(drop, names), _DROPPED)
    kept = find_columns(keep, names)
    if isinstance(groups, str):
        groups = frame[find_columns(groups, names)[0]]
    if (group_name := getattr(groups, "name", None)) in names and group_name not in kept:
        left_out[group_name] = "the group"

    target = str(y.name)
    if target in names and target not in (*kept, *left_out) and _same_values(frame[target], y):
        raise InputError(f"X holds the class column {target!r}; drop it, since it is the answer")
    while target in names:  # `X.age > 50` is still named `age`, and Weka needs distinct names.
        target += " (class)"

    used = y.notna().to_numpy() & (weights > 0)
    if not used.any():
        raise LabelError(f"class column {y.name!r} holds no label")
    frame = frame if used.all() else frame[used]
    classes, labels, indices = find_labels(y[used])
    frame, notations = _read_numbers(frame, left_out, rows.origin)
    columns, found = _features(frame, left_out, kept, screen=rows.named)
    schema = Schema(columns, target, labels, choose_positive(positive, labels, indices))
    values = encode(frame[[column.name for column in columns]], columns)
    table = Table(schema, values, indices, weights[used], _groups(groups, used))

    notes = [f"left out column {name!r}: {reason}" for name, reason in found.items()]
    if unlabelled := y.isna().sum():
        notes.append(f"left out {unlabelled} of {len(y)} rows: no label in {y.name!r}")
    left_out |= found
    layout = Layout(
        names,
        rows.named,
        left_out,
        ids=tuple(
            name for name in names if left_out.get(name) not in (None, _DATE, _EMPTY, _DROPPED)
        ),
        class_counts=tuple(np.bincount(indices).tolist()),
        fingerprint=fingerprint(values),
        notations=_with_bounds(notations, frame, columns, values),
        missing=rows.origin.source.missing,
    )
    return Training(table, layout, classes, tuple(notes))


def labelled_table(
    schema: Schema, values: Floats, y: Any, weights: Any = None, missing: Sequence[str] = ()
) -> Table:
    """Coded new rows with their true labels, less those that have no label or no weight."""
    y = as_labels(y)
    _check_length("y", y, len(values))
    if missing:
        y = y.mask(y.isin([x for x in y.dropna().unique() if is_missing_code(spell(x), missing)]))
    table = Table(schema, values, label_indices(y, schema.labels), _weights(weights, len(y)))
    used = np.flatnonzero((table.classes >= 0) & (table.weights > 0))
    if not len(used):
        raise LabelError(f"class column {y.name!r} holds no label")
    if len(used) < len(y):
        warn(f"left out {len(y) - len(used)} of {len(y)} rows: no label, or weight zero")
    return table.take(used)


def _read_numbers(
    frame: pd.DataFrame, left_out: Mapping[str, str], origin: Origin
) -> tuple[pd.DataFrame, dict[str, Notation]]:
    """Read the text that is really measurements, which one `<0.5` must not turn into categories."""
    written = []
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if dtype.kind in "iuf" or dtype == "category" or name in left_out or name in origin.texts:
            continue
        if is_text(frame[name]) and (texts := infer_column(name, frame[name]).categories):
            column = Written(frame[name].set_axis(frame.index + 1), "data row")
            if len(texts) > _FEW_CODES and _are_measurements(column):
                written.append(column)
    source = Source(marks=shown_marks(written))
    notations = {column.name: settle_numbers(column, source) for column in written}
    if written:
        frame = frame.copy(deep=False)
        for column in written:
            frame[column.name] = read_column(column, notations[column.name])
    return frame, {**origin.notations, **notations}


def _are_measurements(column: Written) -> bool:
    """Whole numbers may be codes, such as postcodes, unless as text they would be left out."""
    if not column.mostly_numbers:
        return False
    texts = list(filter(None, column.texts))
    if column.marks or column.ambiguous.any():
        return True
    if len(texts) >= 0.9 * (column.is_numeric | column.words)[column.codes].sum():
        return not is_id_name(column.name) and not any(
            x[0] == "0" != x for x in texts if x.isdigit()
        )
    return not all(map(str.isdigit, texts)) and column.words.sum() <= len(texts) / 5


def _with_bounds(
    notations: Mapping[str, Notation],
    frame: pd.DataFrame,
    columns: Sequence[Column],
    values: Floats,
) -> dict[str, Notation]:
    dates = {
        name for name, dtype in frame.dtypes.items() if dtype.kind in "MO" and is_date(frame[name])
    }
    extremes = zip(np.fmin.reduce(values).tolist(), np.fmax.reduce(values).tolist(), strict=True)
    return {
        column.name: replace(
            notations.get(column.name, Notation()),
            dates=column.name in dates,
            bounds=None if np.isnan(low) else _rounded_outwards(low, high),
        )
        for column, (low, high) in zip(columns, extremes, strict=True)
        if column.categories is None
    }


def _rounded_outwards(low: float, high: float) -> tuple[float, float]:
    """To two digits of their distance, so that the bounds are not some row's exact values."""
    step = Decimal(1).scaleb((Decimal(high) - Decimal(low) or Decimal(high)).adjusted() - 1)
    lower = (Decimal(repr(low)) / step).to_integral_value(ROUND_FLOOR) * step
    upper = (Decimal(repr(high)) / step).to_integral_value(ROUND_CEILING) * step
    limit = float(np.finfo(np.float64).max)
    return max(float(lower), -limit), min(float(upper), limit)


def _features(
    frame: pd.DataFrame, left_out: Mapping[str, str], kept: Sequence[str], *, screen: bool
) -> tuple[tuple[Column, ...], dict[str, str]]:
    """The feature columns, and the reason for each further column that is not one."""
    columns, found = [], {}
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if name in left_out:
            continue
        column = Column(name) if dtype.kind in "iuf" else infer_column(name, frame[name])
        if screen and name not in kept and (reason := _why_not_a_feature(column, frame[name])):
            found[name] = reason
        elif (
            len(column.categories or ()) > MOST_SPELLED and dtype != "category" and name not in kept
        ):
            # No rule catches every ID, and this many spellings may be people.
            columns.append(hidden(name, column.categories or ()))
        else:
            columns.append(column)
    if not columns:
        reasons = [f"{name!r} is {reason}" for name, reason in {**left_out, **found}.items()]
        raise InputError(
            f"no column is left to learn from: {'; '.join(reasons[:5])}. "
            "To use one all the same, name it in --keep (in Python, fit's keep)"
        )
    return tuple(columns), found


def _why_not_a_feature(column: Column, values: pd.Series) -> str | None:
    if column.categories is not None:
        return text_identifier(column.name, values.nunique(), values.count())
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        return _EMPTY if np.isnan(numbers).all() else number_identifier(column.name, numbers)
    if values.isna().all():
        return _EMPTY
    # New rows come later than all training rows, so what a date teaches does not carry over.
    return _DATE if is_date(values) else None


def _same_values(one: pd.Series, other: pd.Series) -> bool:
    return one.astype(object).equals(other.astype(object))


def _check_length(name: str, values: Any, rows: int) -> None:
    if np.shape(values) != (rows,):
        raise InputError(f"{name} has shape {np.shape(values)}, but X has {rows} rows")


def _weights(given: Any, rows: int) -> Floats:
    weights = np.array(1.0 if given is None else given, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    _check_length("sample_weight", weights, rows)
    if (wrong := np.flatnonzero(~np.isfinite(weights) | (weights < 0))).size:
        raise InputError(
            f"data row {wrong[0] + 1} has weight {weights[wrong[0]]}; "
            "weights must be finite and not negative"
        )
    if not weights.any():
        raise InputError("every row's weight is zero")
    return weights


def _groups(given: Any, used: NDArray[np.bool_]) -> Ints | None:
    if given is None:
        return None
    _check_length("groups", given, len(used))
    codes, _ = pd.factorize(pd.Series(given)[used])
    if (codes < 0).any():
        raise InputError(f"data row {np.flatnonzero(used)[codes < 0][0] + 1} has no group")
    return codes.astype(np.int64)
