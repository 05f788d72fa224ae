"""Decide what each column of a DataFrame is, and code its values as Weka does."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd
from pandas.api import types

from omniga_weka.core.coding.categories import is_missing, places
from omniga_weka.core.errors import InputError
from omniga_weka.core.names import listing, spell, tidy
from omniga_weka.core.notices import warn
from omniga_weka.core.table import Column, Floats

_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
_DATES = ("datetime64", "datetime", "date")


def is_date(values: pd.Series) -> bool:
    return values.dtype.kind in "MO" and types.infer_dtype(values) in _DATES


def is_text(values: pd.Series) -> bool:
    """Whether the cells have to be read before they are numbers."""
    return values.dtype.kind not in "iufbcmM" and not is_date(values)


def infer_column(name: str, values: pd.Series) -> Column:
    """Categoricals keep their declared order; other text is sorted, so row order has no say."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        return Column(name, tuple(dict.fromkeys(map(spell, values.cat.categories))) or None)
    if values.dtype.kind in "iufmM" or values.isna().all() or is_date(values):
        return Column(name)
    kind = types.infer_dtype(values)
    if kind == "boolean":
        return Column(name, ("False", "True"))
    if kind in _NUMBERS or kind == "complex":
        return Column(name)
    for value in values.dropna() if kind != "string" else ():
        if not np.isscalar(value):
            raise TypeError(
                f"column {name!r} holds a {type(value).__name__}, but every value of the X "
                "argument must be a string or a number"
            )
    return Column(name, tuple(sorted(set(map(spell, values.dropna().unique())))))


def _numbers(name: str, values: pd.Series) -> Floats:
    if is_date(values):
        values = pd.to_datetime(values, utc=True) - pd.Timestamp(0, tz="UTC")
    if values.dtype.kind == "m":
        values = pd.to_timedelta(values).dt.total_seconds() / 86_400
    if values.dtype.kind == "c":
        raise InputError(f"Complex data not supported, in column {name!r}")
    return np.asarray(values.to_numpy(dtype=np.float64, na_value=np.nan))


def _category_indices(column: Column, values: pd.Series, missing: Collection[str]) -> Floats:
    codes, found = pd.factorize(values)
    texts = list(map(spell, found))
    known = places(texts, column)
    indices = np.array([*known, None], dtype=np.float64)[codes]
    new = [
        at is None and not is_missing(tidy(x), missing) for x, at in zip(texts, known, strict=True)
    ]
    if (unseen := np.array([*new, False])[codes]).any():
        warn(
            f"column {column.name!r} has values that training never saw, which count as missing in "
            f"{unseen.sum()} of {len(values)} rows: {listing(values[unseen].unique())}"
        )
    return indices


def encode(frame: pd.DataFrame, columns: Sequence[Column], missing: Collection[str] = ()) -> Floats:
    """The matrix of a frame that holds `columns` in order. Dates become days since 1970, UTC."""
    plain = np.array(
        [
            column.categories is None and isinstance(dtype, np.dtype) and dtype.kind in "iufb"
            for column, dtype in zip(columns, frame.dtypes, strict=True)
        ]
    )
    if plain.all():
        matrix = np.array(frame, dtype=np.float64, order="C")
    else:
        matrix = np.empty(frame.shape)
        matrix[:, plain] = frame.loc[:, plain].to_numpy(dtype=np.float64)
    for at in np.flatnonzero(~plain).tolist():
        column, values = columns[at], frame.iloc[:, at]
        matrix[:, at] = (
            _numbers(column.name, values)
            if column.categories is None
            else _category_indices(column, values, missing)
        )
    if (infinite := np.isinf(matrix)).any():
        row, at = np.argwhere(infinite)[0]
        raise InputError(
            f"column {columns[at].name!r} holds infinity in data row {frame.index[row] + 1}; "
            "correct or empty that cell"
        )
    return matrix
