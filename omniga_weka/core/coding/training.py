"""From the user's `X` and `y` to a validated Table."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from omniga_weka.core.coding.categories import is_missing_code
from omniga_weka.core.coding.columns import DATE, EMPTY, choose_features, read_numbers, with_bounds
from omniga_weka.core.coding.features import encode
from omniga_weka.core.coding.frames import as_frame
from omniga_weka.core.coding.identifiers import repeating_id
from omniga_weka.core.coding.labels import (
    LabelError,
    as_labels,
    choose_positive,
    find_labels,
    label_indices,
)
from omniga_weka.core.coding.leaks import copied_rows, digest, give_away_columns, group_numbers
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Layout
from omniga_weka.core.names import find_columns, listing, spell
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Floats, Ints, Schema, Table

_DROPPED = "dropped"


@dataclass(frozen=True, eq=False)
class Training:
    """`classes` is scikit-learn's `classes_`; `notes` tell what was left out unasked."""

    table: Table
    layout: Layout
    classes: NDArray[Any]
    notes: tuple[str, ...]

    def announced(self) -> "Training":
        for note in self.notes:
            warn(note)
        return self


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
    """Choose and code the features, with the arguments of a classifier's `fit`."""
    rows = as_frame(X)
    frame, names = rows.frame, tuple(rows.frame.columns)
    y = as_labels(rows.labels if y is None else y)
    weights = _weights(rows.weights if weights is None else weights, len(frame))
    _check_length("y", y, len(frame))

    left_out = dict.fromkeys(find_columns(ids, names), "named as an ID")
    left_out |= dict.fromkeys(find_columns(drop, names), _DROPPED)
    kept = find_columns(keep, names)
    if isinstance(groups, str):
        groups = frame[find_columns(groups, names)[0]]
    group = name if (name := getattr(groups, "name", None)) in names else None
    declared = find_columns(ids, names)
    if group and group not in kept:
        left_out[group] = "the group"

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
    frame, notations = read_numbers(frame, left_out, rows.origin)
    columns, found = choose_features(frame, left_out, kept, screen=rows.named)
    schema = Schema(columns, target, labels, choose_positive(positive, labels, indices))
    values = encode(frame[[column.name for column in columns]], columns)
    table, copies = Table(schema, values, indices, weights[used]), None
    if groups is None:
        suspects = [name for name in found if found[name] not in (DATE, EMPTY)]
        if group := repeating_id(frame, [*declared, *suspects], declared):
            found[group] = "an ID that repeats, so it is the group"
            table = replace(table, groups=group_numbers(frame[group]))
        else:
            table = replace(table, groups=(copies := copied_rows(table)))
    elif groups is not False:
        table = replace(table, groups=_given_groups(groups, used))
    if give_aways := [name for name in give_away_columns(table) if name not in kept and rows.named]:
        warn(
            f"{listing(give_aways, 3)} alone gives the class away. If that is not known before the"
            " class is, leave it out with --drop; if it names a person or sample, use --group"
        )

    notes = [f"left out column {name!r}: {reason}" for name, reason in found.items()]
    if copies is not None:
        notes.append(f"{len(copies) - copies.max() - 1} rows copy others, and stay in their folds")
    if unlabelled := y.isna().sum():
        notes.append(f"left out {unlabelled} of {len(y)} rows: no label in {y.name!r}")
    left_out |= found
    layout = Layout(
        names,
        rows.named,
        left_out,
        ids=tuple(
            name for name in names if left_out.get(name) not in (None, DATE, EMPTY, _DROPPED)
        ),
        class_counts=tuple(np.bincount(indices).tolist()),
        fingerprint=digest(values),
        notations=with_bounds(notations, frame, columns, values),
        missing=rows.origin.source.missing,
        group=group,
        copies_grouped=copies is not None,
    )
    return Training(table, layout, classes, tuple(notes))


def labelled_table(
    schema: Schema, values: Floats, y: Any, weights: Any, missing: Sequence[str], groups: Any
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
    if groups is None:
        return table.take(used)
    _check_length("groups", groups, len(values))
    return replace(table.take(used), groups=group_numbers(pd.Series(groups).iloc[used]))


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


def _given_groups(given: Any, used: NDArray[np.bool_]) -> Ints:
    _check_length("groups", given, len(used))
    if (absent := np.flatnonzero(pd.Series(given).isna().to_numpy() & used)).size:
        raise InputError(f"data row {absent[0] + 1} has no group")
    return group_numbers(pd.Series(given)[used])
