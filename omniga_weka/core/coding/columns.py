"""Which columns of a training frame are features, and how each was written."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import numpy as np
import pandas as pd

from omniga_weka.core.coding.categories import MOST_SPELLED, hidden
from omniga_weka.core.coding.features import infer_column, is_date, is_text
from omniga_weka.core.coding.identifiers import (
    is_id_name,
    number_identifier,
    text_identifier,
    unnamed_index,
)
from omniga_weka.core.coding.notation import read_column, settle_numbers, shown_marks
from omniga_weka.core.coding.origin import Origin
from omniga_weka.core.coding.written import Source, Written
from omniga_weka.core.errors import InputError
from omniga_weka.core.layout import Notation
from omniga_weka.core.table import Column, Floats

DATE = "a date"
EMPTY = "empty"
_FEW_CODES = 10


def read_numbers(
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
        padded = any(x[0] == "0" != x for x in texts if x.isdigit())
        return not (padded or is_id_name(column.name))
    return not all(map(str.isdigit, texts)) and column.words.sum() <= len(texts) / 5


def with_bounds(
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


def choose_features(
    frame: pd.DataFrame, left_out: Mapping[str, str], kept: Sequence[str], *, screen: bool
) -> tuple[tuple[Column, ...], dict[str, str]]:
    """The feature columns, and the reason for each further column that is not one."""
    columns, found, index = [], {}, unnamed_index(list(frame.columns))
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        if name in left_out:
            continue
        column = Column(name) if dtype.kind in "iuf" else infer_column(name, frame[name])
        judged = screen and name not in kept
        if judged and (reason := _why_not_a_feature(column, frame[name], name == index)):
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


def _why_not_a_feature(column: Column, values: pd.Series, is_index: bool) -> str | None:
    if column.categories is not None:
        return text_identifier(column.name, values)
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(np.float64, na_value=np.nan)
        if not np.isnan(numbers).all():
            return number_identifier(column.name, numbers, is_index)
    if values.isna().all():
        return EMPTY
    # New rows come later than all training rows, so what a date teaches does not carry over.
    return DATE if is_date(values) else None
