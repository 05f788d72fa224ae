"""`omniga evaluate`."""

from pathlib import Path
from typing import Any

from omniga_weka import evaluate, load
from omniga_weka.cli.inputs import naming, read_labelled
from omniga_weka.cli.options import Reading
from omniga_weka.cli.terminal import figure, say, say_json, say_table
from omniga_weka.core.metrics import METRICS
from omniga_weka.core.names import spell
from omniga_weka.core.table import Schema


def run(model: Path, data: Path, target: str | None, reading: Reading, as_json: bool) -> None:
    estimator = load(model)
    rows = read_labelled(estimator, data, target, reading)
    with naming(data):
        result = evaluate(estimator, *rows)
    if as_json:
        say_json(result)
    else:
        say_evaluation(result, estimator.schema_)


def scope_of_metrics(schema: Schema) -> str:
    if len(schema.labels) == 2:
        return f"Positive class: {schema.labels[schema.positive]}"
    return "F1, precision and AUC are means over all classes"


def say_evaluation(result: dict[str, Any], schema: Schema) -> None:
    kind = "weighted rows" if result["weighted"] else "rows"
    say(f"Scored {result['rows']:,} {kind}. {scope_of_metrics(schema)}\n")
    metrics = result["metrics"].items()
    say_table(["Metric", "Value"], ([METRICS[name].title, figure(x)] for name, x in metrics))
    say()
    counts = zip(schema.labels, result["confusion"], strict=True)
    say_table(
        ["Actual \\ predicted", *schema.labels],
        ([label, *(spell(round(count, 2)) for count in row)] for label, row in counts),
    )
    if result["better_than_chance"] is False:
        say("\nOn these rows the model is no better than chance: its AUC is not clearly above 0.5.")
