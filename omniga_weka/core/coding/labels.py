"""The class column: which labels there are, and which one is positive."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types
from sklearn.utils.validation import column_or_1d

from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import MAX_CLASSES
from omniga_weka.core.names import listing, match, spell
from omniga_weka.core.table import Ints

_LABEL_KINDS = ("string", "boolean", "integer", "floating", "mixed-integer-float")
_AFFIRMATIVE = r"yes|y|true|t|1|\+1?|cases?|(.* )?pos(itive)?|present|ja|oui|s[ií]"
_NEGATIVE = r"no|n|false|f|0|-1?|controls?|ctr?l|(.* )?neg(ative)?|absent|nein|non"
_UNAFFECTED = r"healthy|well|normal|benign|none|controls?"


class LabelError(InputError):
    """A column cannot be the class, often because another was meant."""


def as_labels(y: Any) -> pd.Series:
    """`y` as a Series that is named and numbered from 0."""
    if y is None:
        raise InputError("fit requires y to be passed, but the target y is None")
    if isinstance(y, pd.DataFrame) and y.shape[1] == 1:
        y = y.iloc[:, 0]
    if isinstance(y, list | tuple) and np.ndim(y) == 1:
        y = pd.Series(y)  # NumPy would turn a NaN beside text into the label "nan"
    if not isinstance(y, pd.Series | pd.Categorical):
        y = column_or_1d(y, warn=True)
    labels: pd.Series = pd.Series(y).reset_index(drop=True)
    return labels.rename("class" if labels.name is None else str(labels.name))


def find_labels(y: pd.Series) -> tuple[NDArray[Any], tuple[str, ...], Ints]:
    """scikit-learn's sorted classes, the labels in Weka's order, and each row's label index."""
    codes, found = pd.factorize(y, sort=True)  # a Categorical sorts in its declared order
    values = np.asarray(found)
    if types.infer_dtype(values) not in _LABEL_KINDS:
        raise InputError(
            f"Unknown label type in class column {y.name!r}: labels must be all text, all whole "
            "numbers or all booleans"
        )
    if values.dtype == object and not isinstance(values[0], str):
        values = np.array(values.tolist())
    if not isinstance(y.dtype, pd.CategoricalDtype) and _is_continuous(values, len(y)):
        raise LabelError(
            f"class column {y.name!r} is numeric and continuous ({len(values)} values, such as "
            f"{listing(values[:3])}), so it would have to be cut into classes"
        )
    if len(values) == 1:
        raise LabelError(f"class column {y.name!r} holds only one class, {listing(values)}")
    if len(values) > MAX_CLASSES:
        raise LabelError(
            f"class column {y.name!r} holds {len(values):,} labels, and the limit is {MAX_CLASSES}"
        )
    return np.sort(values), tuple(map(spell, values)), codes.astype(np.int64)


def _is_continuous(values: NDArray[Any], rows: int) -> bool:
    numbers = pd.to_numeric(pd.Series(values), errors="coerce").to_numpy(dtype=np.float64)
    if np.isnan(numbers).any():
        return False
    fractional = (np.isinf(numbers) | (numbers != np.floor(numbers))).any()
    if fractional and (values.dtype.kind == "f" or len(values) > 10):
        return True
    return len(values) > max(20, rows / 5)


def label_indices(y: pd.Series, labels: Sequence[str]) -> Ints:
    """Each row's place among a trained model's labels, or -1 for no label."""
    codes, found = pd.factorize(y)
    places = match(map(spell, found), labels)
    if None in places:
        unknown = places.index(None)
        raise InputError(
            f"the label {spell(found[unknown])!r} in data row {np.argmax(codes == unknown) + 1} "
            f"is not one of the model's: {listing(labels)}"
        )
    return np.array([*places, -1], dtype=np.int64)[codes]


def _affirms(label: str, other: str) -> bool:
    """Whether `label` says that the thing is there, and `other` that it is not."""
    label, other = (re.sub(r"[\s_]+", " ", each.strip().lower()) for each in (label, other))
    return bool(
        (re.fullmatch(_AFFIRMATIVE, label) and re.fullmatch(_NEGATIVE, other))
        or re.fullmatch(rf"(no|non|not|un)[ -]?{re.escape(label)}", other)
        or (re.fullmatch(_UNAFFECTED, other) and not re.fullmatch(_UNAFFECTED, label))
    )


def choose_positive(wanted: object, labels: Sequence[str], classes: Ints) -> int:
    """The wanted label, or else the affirmative one of two, or else the one with fewest rows."""
    if wanted is None:
        if len(labels) == 2 and _affirms(*labels) != _affirms(*reversed(labels)):
            return 0 if _affirms(*labels) else 1
        counts = np.bincount(classes)
        return max(np.flatnonzero(counts == counts.min()).tolist(), key=lambda at: labels[at])
    (place,) = match([spell(wanted)], labels)
    if place is None:
        raise InputError(
            f"the positive class {spell(wanted)!r} is not among the labels {listing(labels)}"
        )
    return place
