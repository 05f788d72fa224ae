"""New rows, coded as the training rows were."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from omniga_weka.core.coding.categories import is_missing, places
from omniga_weka.core.coding.features import encode, is_text
from omniga_weka.core.coding.frames import UserFrame
from omniga_weka.core.coding.notation import read_as_trained, shown_marks
from omniga_weka.core.coding.numbers import MISSING
from omniga_weka.core.coding.written import Written, is_code
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Layout, Notation, is_numbered
from omniga_weka.core.names import find_columns, listing, loose, name_lines, spell
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Bools, Column, Floats, Schema

_FAR_SPANS = 5
_FAR_FACTOR = 20


def scoring_values(rows: UserFrame, schema: Schema, layout: Layout) -> Floats:
    """Code new rows: by column name when both they and the training rows had names."""
    frame = rows.frame
    if rows.named and (unread := rows.origin.left_out(frame.set_axis(rows.index))):
        frame = frame.assign(**unread)
    names = _feature_names(frame, rows.named, schema, layout)
    missing = (*layout.missing, *rows.origin.source.missing)
    frame = _as_trained(frame[names], rows, schema, layout, missing)
    values = encode(frame, schema.columns, missing)
    _warn_of_strange_rows(values, schema, layout)
    return values


def _feature_names(frame: pd.DataFrame, named: bool, schema: Schema, layout: Layout) -> list[str]:
    wanted = [column.name for column in schema.columns]
    if not (named and layout.named):
        by_place = dict(zip(layout.names, frame.columns, strict=False))
        return [by_place[name] for name in wanted]
    if layout.numbered:
        _refuse_other_columns(frame, schema, layout)
    found = find_columns(wanted, list(frame.columns))
    uses = Counter([*found, *{*layout.names, *layout.left_out}.difference(wanted)])
    for name, offered in zip(wanted, found, strict=True):
        # With both `k` and `K` in training, neither may stand in for the other.
        if name != offered and uses[offered] > 1:
            raise InputError(f"there is no column {name!r}")
    return found


def _refuse_other_columns(frame: pd.DataFrame, schema: Schema, layout: Layout) -> None:
    """Without names, only the class may come or go. Any other could have shifted the rest."""
    if absent := [
        name for name in layout.names if name not in frame and name not in layout.left_out
    ]:
        raise InputError(
            f"there is no column {listing(absent)}. Training's file had no names, so give all its"
            " columns in their places, even those that the model does not use"
        )
    for name in filter(is_numbered, frame.columns.difference(list(layout.names))):
        texts = list(map(spell, frame[name].dropna().unique()))
        found = zip(texts, places(texts, Column(name, schema.labels)), strict=True)
        strays = [text for text, at in found if at is None and not is_missing(text, layout.missing)]
        if strays or name != schema.target:
            raise InputError(
                f"the file has no names, and a column too many: the model has {len(layout.names)}"
                f" and the class, which {name!r} is not. Give the columns as in training"
            )


def _as_trained(
    frame: pd.DataFrame, rows: UserFrame, schema: Schema, layout: Layout, missing: tuple[str, ...]
) -> pd.DataFrame:
    """The features, with the model's reading in place of any other."""
    origin, trained, written = rows.origin, {}, []
    changes: dict[str, Any] = {}
    for name, dtype, column in zip(frame.columns, frame.dtypes, schema.columns, strict=True):
        notation = layout.notations.get(column.name, Notation())
        if column.categories is None:
            trained[name] = notation
        percent = notation.percent and not origin.by_model
        dates = notation.dates and dtype.kind in "iuf" and name in origin.cells
        was_text = name in origin.cells and origin.cells[name].dtype == object
        thousands = notation.decimal == "," and dtype.kind == "f"
        special = missing or percent or dates or was_text or thousands
        if column.categories is None and dtype.kind in "iuf" and not special:
            continue
        cells = origin.as_written(frame[name].set_axis(rows.index))
        if cells is None and not origin.by_model:
            _warn_of_lost_spelling(frame[name], column, notation)
        if cells is not None and (dates or (percent and origin.source.separator)):
            # A bare number in a file is no date, and in a text file no fraction either.
            cells = cells.map(spell, na_action="ignore")
        cells = frame[name] if cells is None else cells.reset_index(drop=True)
        if column.categories is not None:
            changes[name] = cells
        elif percent or is_text(cells):
            written.append(Written(cells.set_axis(cells.index + 1), "data row", missing))
        elif missing and dtype.kind in "iuf":
            changes[name] = cells.mask(is_code(cells.to_numpy(float, na_value=np.nan), missing))
    source = replace(origin.source, marks={**origin.source.marks, **shown_marks(written)})
    changes |= read_as_trained(written, trained, source, needed=trained)
    for name, mark in source.marks.items():
        if name in trained and trained[name].decimal not in (None, mark):
            _refuse_thousandths(name, changes.get(name, frame[name]), trained[name], mark)
    if not changes:
        return frame
    return pd.DataFrame({name: changes.get(str(name), cells) for name, cells in frame.items()})


def _warn_of_lost_spelling(values: pd.Series, column: Column, trained: Notation) -> None:
    """Values that a reader without the model may have changed, and whose cells are gone."""
    known, doubt = column.categories or (), ""
    if values.dtype.kind in "iuf" and len(set(map(loose, known))) < len(known):
        doubt = "holds numbers, and the model has categories that are one number, as 01 and 1 are"
    elif known and values.dtype != "category" and values.isna().any():
        if lost := [x for x in known if x in MISSING and len(x) > 1 and x not in set(values)]:
            doubt = f"has missing values, which may be the model's category {listing(lost, 1)}"
    elif trained.decimal == "," and trained.bounds and values.dtype.kind == "f":
        fractions = values[values % 1 > 0].abs()
        if len(fractions) and fractions.between(1, min(999.999, trained.bounds[1] / 500)).all():
            doubt = f"has {fractions.iloc[0]:.3f}, which training's file would mean as thousands"
    if doubt:
        warn(f"column {column.name!r} {doubt}; to be sure, use read_data(path, model=model)")


def _refuse_thousandths(name: str, values: Any, trained: Notation, mark: str) -> None:
    """A plain 2.4 where training took 1.294 for 1294 shows that training misread its file."""
    low, high = trained.bounds or (0, 0)
    if low >= 1000 and values.dtype.kind == "f":
        small = np.asarray((values > 0) & (values < min(low / 2, high / 100)))
        if small.any():
            raise InputError(
                f"column {name!r} has values such as {listing(np.asarray(values)[small][:1])},"
                f" where training took {mark!r} for a mark of thousands. Correct the cell, or"
                f" train again with --decimal {mark}"
            )


@np.errstate(over="ignore", invalid="ignore")
def _warn_of_strange_rows(values: Floats, schema: Schema, layout: Layout) -> None:
    notations = [layout.notations.get(column.name, Notation()) for column in schema.columns]
    bounds = [
        (np.nan, np.nan) if each.dates or not each.bounds else each.bounds for each in notations
    ]
    low, high = np.array(bounds).T
    span = np.where(high > low, high - low, np.where(high != 0, np.abs(high), np.nan))
    # A unit that is too large shrinks values towards 0, which is never many spans away.
    floor = np.where(low > span / _FAR_FACTOR, low / _FAR_FACTOR, -np.inf)
    far = (values > high + _FAR_SPANS * span) | (values < np.fmax(low - _FAR_SPANS * span, floor))
    for at in np.flatnonzero(far.any(axis=0))[:10]:
        warn(
            f"column {schema.columns[at].name!r} is far outside training's range of about"
            f" {low[at]:g} to {high[at]:g} in {_name_rows(far[:, at])}:"
            f" {listing(values[far[:, at], at][:3])}; check its unit"
        )
    if (empty := np.asarray(np.isnan(values).all(axis=1))).any():
        warn(f"no feature is known in {_name_rows(empty)}, so the prediction there is a guess")


def _name_rows(among: Bools) -> str:
    return name_lines("data row", (np.flatnonzero(among) + 1).tolist(), limit=5)
