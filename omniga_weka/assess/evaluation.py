"""A fitted model's figures on labelled rows."""

from typing import Any

import numpy as np
import pandas as pd

from omniga_weka.assess.figures import assess
from omniga_weka.assess.intervals import intervals, resample_count
from omniga_weka.core.chance import beats_chance
from omniga_weka.core.errors import InputError
from omniga_weka.core.fitted import Fitted, column_of, fitted_of
from omniga_weka.core.model import Prediction
from omniga_weka.core.names import spell
from omniga_weka.core.notices import warn
from omniga_weka.core.scores import confusion_matrix
from omniga_weka.core.table import Ints, Table

_MOST_SUBGROUPS = 20
_FEW_GROUPS = 20


def evaluate(
    estimator: Any,
    X: Any,
    y: Any,
    sample_weight: Any = None,
    groups: Any = None,
    *,
    threshold: float | None = None,
    by: Any = None,
    resamples: int | None = None,
) -> dict[str, Any]:
    """What `omniga evaluate --json` prints, for rows that the estimator has not seen.

    Parameters
    ----------
    groups : array, column name or False, optional
        Rows that the bootstrap draws together. By default as in training, if `X` has that column.
    threshold : float, optional
        The probability from which a row is positive, in place of the model's own.
    by : array or column name, optional
        Each of its values gets figures of its own, under "subgroups".
    resamples : int, optional
        Of the bootstrap: by default 1,000, or 200 above 20,000 rows. 0 gives no intervals.
    """
    fitted = fitted_of(estimator).with_threshold(threshold)
    table, rows = fitted.labelled_rows(X, y, sample_weight, groups)
    resamples = resample_count(resamples, len(table))
    subgroups = {} if by is None else _subgroups(column_of(X, by), len(y), rows)
    prediction = fitted.predict(table.values)
    result = evaluation(fitted, table, prediction, resamples)
    if subgroups:
        result["subgroups"] = {}
    for name, own in subgroups.items():
        part = Prediction(prediction.probabilities[own], prediction.classes[own])
        result["subgroups"][name] = scored(table.take(own), part, fitted.seed, resamples)
    return result


def evaluation(
    fitted: Fitted, table: Table, prediction: Prediction, resamples: int | None = None
) -> dict[str, Any]:
    if seen := fitted.was_trained_on(table):
        warn("the model was trained on these rows, so the figures flatter it; see `omniga compare`")
    result = scored(table, prediction, fitted.seed, resamples)
    if result["resamples"] and (result["groups"] or _FEW_GROUPS) < _FEW_GROUPS:
        warn(
            f"the rows form only {result['groups']} groups, too few for reliable intervals; if"
            " rows are independent within them, use --no-group (in Python, groups=False)"
        )
    return result | {"training_rows": seen, "threshold": fitted.threshold}


def scored(
    table: Table, prediction: Prediction, seed: int, resamples: int | None = None
) -> dict[str, Any]:
    """The figures of any predictions of a table's rows."""
    schema, better, resamples = table.schema, None, resample_count(resamples, len(table))
    if table.classes.min() < table.classes.max():
        better = beats_chance(prediction.probabilities, table.classes, table.weights, table.groups)
    metrics = assess(table.classes, prediction, table.weights, schema.positive)
    return {
        "rows": len(table),
        "weighted": bool((table.weights != 1).any()),
        "groups": None if table.groups is None else len(np.unique(table.groups)),
        "labels": schema.labels,
        "positive": schema.labels[schema.positive],
        "better_than_chance": better,
        "metrics": metrics,
        "resamples": resamples,
        "intervals": intervals(table, prediction, metrics, resamples, seed),
        "confusion": confusion_matrix(table.classes, prediction, table.weights).tolist(),
    }


def _subgroups(by: Any, length: int, rows: Ints) -> dict[str, Ints]:
    """The places among `rows` of each value. Rows with none form a subgroup too."""
    if np.shape(by) != (length,):
        raise InputError(f"by has shape {np.shape(by)}, but X has {length} rows")
    codes, values = pd.factorize(pd.Series(by).iloc[rows], sort=True)
    if len(values) > _MOST_SUBGROUPS:
        raise InputError(
            f"that would give {len(values):,} subgroups, and the limit is {_MOST_SUBGROUPS};"
            " add a column that cuts the values into bands"
        )
    names = {**dict(enumerate(map(spell, values))), -1: "(missing)"}
    return {name: np.flatnonzero(codes == code) for code, name in names.items() if code in codes}
