"""Weka's gain ratio of each feature."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from omniga_weka.core.coding.training import prepare
from omniga_weka.engine.pool import call
from omniga_weka.weka import learning


def gain_ratios(X: Any, y: Any = None, *, keep: Iterable[str] = ()) -> "pd.Series[float]":
    """The merits by which OmniGA keeps the best features of a wide table, by column name.

    `X`, `y` and `keep` are read as a classifier's `fit` reads them. Merits that have seen the
    test rows' labels must not choose the features of a model that those rows then test.
    """
    training = prepare(X, y, keep=keep).announced()
    names = [column.name for column in training.table.schema.columns]
    return pd.Series(call(learning.gain_ratios, training.table), index=names, name="gain_ratio")
