"""Whatever a user passes as `X`, as one DataFrame with text for column names."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from omniga_weka.core.coding.origin import Origin, origin_of
from omniga_weka.core.errors import InputError
from omniga_weka.core.limits import check_size
from omniga_weka.core.names import listing
from omniga_weka.core.table import Floats


@dataclass(frozen=True, eq=False)
class UserFrame:
    """`named` tells the user's column names from ours. `Instances` bring labels and weights.

    `frame` is numbered from 0, and `index` is the one that it came with.
    """

    frame: pd.DataFrame
    named: bool
    index: pd.Index
    origin: Origin
    labels: pd.Series | None = None
    weights: Floats | None = None


def as_frame(data: Any) -> UserFrame:
    if any(
        (kind.__module__, kind.__name__) == ("weka.core.dataset", "Instances")
        for kind in type(data).__mro__
    ):
        return _from_instances(data.jobject)
    if hasattr(data, "columns") and not isinstance(data, pd.DataFrame):  # Polars, for one
        data = pd.DataFrame({name: np.asarray(data[name]) for name in data.columns})
    frame = data if isinstance(data, pd.DataFrame) else _from_array(data)
    check_size(*frame.shape)
    if 0 in frame.shape:
        raise InputError(f"the data has {len(frame)} rows and {frame.shape[1]} feature columns")
    named = any(isinstance(name, str) for name in frame.columns)
    names = pd.Index([str(name) if named else f"x{at}" for at, name in enumerate(frame.columns)])
    if names.has_duplicates:
        raise InputError(f"more than one column is named {listing(names[names.duplicated()])}")
    plain = frame.set_axis(names, axis=1).reset_index(drop=True)
    plain.attrs = {}
    return UserFrame(plain, named, frame.index, origin_of(frame))


def _from_array(data: Any) -> pd.DataFrame:
    if sparse.issparse(data):
        matrix: Any = data
        check_size(matrix.shape[0], matrix.shape[-1])
        data = matrix.toarray()
    elif isinstance(data, list | tuple) and np.asarray(data).dtype.kind == "U":
        data = np.array(data, dtype=object)  # NumPy would turn a NaN beside text into "nan"
    array = check_array(data, dtype=None, ensure_all_finite=False)
    frame = pd.DataFrame(array, copy=False)
    if array.dtype.kind in "OU":
        # An array has one type for all columns, so each column's own has to be recovered.
        for name, column in frame.items():
            if pd.to_numeric(column, errors="coerce").count() == column.count():
                frame[name] = pd.to_numeric(column)
    return frame


def _from_instances(instances: Any) -> UserFrame:
    """Read python-weka-wrapper3's data through the JVM that its user has started."""
    check_size(instances.numInstances(), instances.numAttributes())
    columns: dict[str, Any] = {}
    for index in range(instances.numAttributes()):
        attribute = instances.attribute(index)
        name = str(attribute.name())
        values = np.array(instances.attributeToDoubleArray(index), dtype=np.float64)
        if attribute.isRelationValued():
            raise InputError(f"attribute {name!r} is relational; flatten or remove it")
        if attribute.isDate():
            columns[name] = pd.to_datetime(values, unit="ms")
        elif attribute.isNumeric():
            columns[name] = values
        else:
            declared = [str(attribute.value(at)) for at in range(attribute.numValues())]
            codes = np.nan_to_num(values, nan=-1).astype(np.int64)
            text = pd.Categorical.from_codes(codes, pd.Index(declared))
            columns[name] = text if attribute.isNominal() else text.astype(object)
    frame = pd.DataFrame(columns)
    labels = (
        frame.pop(str(instances.classAttribute().name())) if instances.classIndex() >= 0 else None
    )
    weights = np.array([instances.instance(row).weight() for row in range(len(frame))])
    return replace(as_frame(frame), labels=labels, weights=weights)
