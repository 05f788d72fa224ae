"""A fitted model's figures on labelled rows."""

from typing import Any

from omniga_weka.assess.estimates import assess
from omniga_weka.core.chance import beats_chance
from omniga_weka.core.fitted import Fitted, fitted_of
from omniga_weka.core.model import Prediction
from omniga_weka.core.notices import warn
from omniga_weka.core.scores import confusion_matrix
from omniga_weka.core.table import Table


def evaluate(estimator: Any, X: Any, y: Any, sample_weight: Any = None) -> dict[str, Any]:
    """What `omniga evaluate --json` prints, for rows that the estimator has not seen."""
    fitted = fitted_of(estimator)
    table = fitted.labelled(X, y, sample_weight)
    return evaluation(fitted, table, fitted.predict(table.values))


def evaluation(fitted: Fitted, table: Table, prediction: Prediction) -> dict[str, Any]:
    if seen := fitted.was_trained_on(table):
        warn("the model was trained on these rows, so the figures flatter it; see `omniga compare`")
    schema, better = fitted.schema, None
    if table.classes.min() < table.classes.max():
        better = beats_chance(prediction.probabilities, table.classes, table.weights, table.groups)
    return {
        "rows": len(table),
        "weighted": bool((table.weights != 1).any()),
        "training_rows": seen,
        "labels": schema.labels,
        "positive": schema.labels[schema.positive],
        "better_than_chance": better,
        "metrics": assess(table.classes, prediction, table.weights, schema.positive),
        "confusion": confusion_matrix(table.classes, prediction, table.weights).tolist(),
    }
