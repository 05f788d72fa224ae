"""`omniga export`."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import Reading
from omniga_weka.cli.terminal import progress_bar, say
from omniga_weka.data.names import find_columns
from omniga_weka.data.notices import warn
from omniga_weka.data.table import Table
from omniga_weka.estimators.base import TableClassifier
from omniga_weka.estimators.storage import load
from omniga_weka.files.weka_export import check_training_data, export_nodes, no_rows


def run(
    model: Path,
    folder: Path,
    data: Path | None,
    target: str | None,
    group: str | None,
    reading: Reading,
) -> None:
    estimator = load(model)
    table = no_rows(estimator.schema_)
    if data:
        table = _training_table(estimator, data, target, group, reading)
    with progress_bar("Exporting"):
        count = export_nodes(estimator.model_, table, estimator.seed_, folder)
    say(f"Wrote {count} Weka node{'s' * (count > 1)} to {folder}; see README.txt there")
    search = getattr(estimator, "search_", {})
    if data:
        say("Each was trained again and gave the same scores. The folder holds your rows.")
    elif search.get("holds_rows") or getattr(estimator.model_, "holds_rows", False):
        warn(f"this learner needs its training rows, so whoever gets {folder} can read them")


def _training_table(
    estimator: TableClassifier, data: Path, target: str | None, group: str | None, reading: Reading
) -> Table:
    left_out = estimator.layout_.left_out
    group = group or next((name for name in left_out if left_out[name] == "the group"), None)
    X, y, weights = read_labelled(estimator, data, target, reading, [group] if group else [])
    with naming(data):
        table = estimator._labelled(X, y, weights)
        check_training_data(table, estimator.layout_)
        if group is None:
            return table
        (name,) = find_columns(group, list(X.columns))
    used = y.notna().to_numpy() & (True if weights is None else weights > 0)
    return replace(table, groups=pd.factorize(X[name][used])[0].astype(np.int64))
