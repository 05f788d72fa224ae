"""`omniga evaluate`."""

from pathlib import Path
from typing import Any

import pandas as pd

from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import METRIC_NAMES, Reading
from omniga_weka.cli.terminal import figure, say, say_json, say_table
from omniga_weka.data.assessment import assess
from omniga_weka.data.chance import beats_chance
from omniga_weka.data.leaks import has_digest
from omniga_weka.data.metrics import confusion_matrix
from omniga_weka.data.names import spell
from omniga_weka.data.notices import warn
from omniga_weka.data.table import Floats, Schema
from omniga_weka.estimators.base import TableClassifier
from omniga_weka.estimators.storage import load


def run(model: Path, data: Path, target: str | None, reading: Reading, as_json: bool) -> None:
    estimator = load(model)
    rows = read_labelled(estimator, data, target, reading)
    with naming(data):
        result = evaluation(estimator, *rows)
    if as_json:
        say_json(result)
    else:
        say_evaluation(result, estimator.schema_)


def evaluation(
    estimator: TableClassifier, X: pd.DataFrame, y: pd.Series, weights: Floats | None = None
) -> dict[str, Any]:
    schema, table = estimator.schema_, estimator._labelled(X, y, weights)
    if seen := has_digest(table.values, estimator.layout_.fingerprint):
        warn("the model was trained on these rows, so the figures flatter it; see `omniga compare`")
    prediction = estimator._predict_values(table.values)
    better = None
    if table.classes.min() < table.classes.max():
        better = beats_chance(prediction.probabilities, table.classes, table.weights, table.groups)
    return {
        "rows": len(table),
        "weighted": weights is not None,
        "training_rows": seen,
        "labels": schema.labels,
        "positive": schema.labels[schema.positive],
        "better_than_chance": better,
        "metrics": assess(table.classes, prediction, table.weights, schema.positive),
        "confusion": confusion_matrix(table.classes, prediction, table.weights).tolist(),
    }


def scope_of_metrics(schema: Schema) -> str:
    if len(schema.labels) == 2:
        return f"Positive class: {schema.labels[schema.positive]}"
    return "F1, precision and AUC are means over all classes"


def say_evaluation(result: dict[str, Any], schema: Schema) -> None:
    kind = "weighted rows" if result["weighted"] else "rows"
    say(f"Scored {result['rows']:,} {kind}. {scope_of_metrics(schema)}\n")
    metrics = result["metrics"].items()
    say_table(["Metric", "Value"], ([METRIC_NAMES[name], figure(x)] for name, x in metrics))
    say()
    counts = zip(schema.labels, result["confusion"], strict=True)
    say_table(
        ["Actual \\ predicted", *schema.labels],
        ([label, *(spell(round(count, 2)) for count in row)] for label, row in counts),
    )
    if result["better_than_chance"] is False:
        say("\nOn these rows the model is no better than chance: its AUC is not clearly above 0.5.")
